package record

import (
	"maps"
	"testing"
)

func TestLeaves(t *testing.T) {
	for value, want := range map[string]map[string]string{
		`{"a/b":{"~":1},"e":{},"l":[1,2],"o":[{"n":null},3]}`: {
			"/a~1b/~0": "1",
			"/e":       "{}",
			"/l":       "[1,2]",
			"/o/0/n":   "null",
			"/o/1":     "3",
		},
		`{"id":9007199254740993}`: {"/id": "9007199254740993"},
		`"x"`:                     {"": `"x"`},
		`{`:                       nil,
		`1/3`:                     nil,
	} {
		if got := Leaves(value); !maps.Equal(got, want) {
			t.Errorf("Leaves(%s) = %v, want %v", value, got, want)
		}
	}
}
