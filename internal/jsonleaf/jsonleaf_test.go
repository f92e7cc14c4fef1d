package jsonleaf_test

import (
	"maps"
	"testing"

	"github.com/mirror/mirror/internal/jsonleaf"
)

func TestFields(t *testing.T) {
	for value, want := range map[string]map[string]string{
		`{"a/b":{"~":1},"e":{},"l":[1,2],"o":[{"n":null},3]}`: {"/a~1b/~0": "1", "/e": "{}", "/l": "[1,2]", "/o/0/n": "null", "/o/1": "3"},
		`{"id":9007199254740993}`:                             {"/id": "9007199254740993"},
		`"x"`:                                                 {"": `"x"`},
		`{`:                                                   nil,
		`1/3`:                                                 nil,
	} {
		if got := jsonleaf.Fields(value); !maps.Equal(got, want) {
			t.Errorf("Fields(%s) = %v, want %v", value, got, want)
		}
	}
}
