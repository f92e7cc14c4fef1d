package local

import (
	"encoding/json"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/reflection"
)

func TestOnlyOurReflectionsGetTheGrammar(t *testing.T) {
	for _, c := range []struct {
		purpose       mirror.Purpose
		prompt, field string
		want          bool
	}{
		{mirror.PurposeReflect, "Compare. " + reflection.Form, "top_k", true},
		{mirror.PurposeReflect, "Compare. " + reflection.Form, "tools", false},
		{mirror.PurposeReflect, "Compare, in your own words.", "top_k", false},
		{mirror.PurposeSample, reflection.Form, "top_k", false},
	} {
		req := mirror.Request{Purpose: c.purpose}
		req.Messages, req.Extra = []mirror.Message{{Content: c.prompt}}, map[string]json.RawMessage{c.field: []byte("1")}
		if got := enforceForm(req).Extra; (got["grammar"] != nil) != c.want || got[c.field] == nil || len(req.Extra) != 1 {
			t.Errorf("%+v: sent %s, and left the request with %s", c, got, req.Extra)
		}
	}
}
