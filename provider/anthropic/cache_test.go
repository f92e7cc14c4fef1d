package anthropic

import (
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

func TestCacheMarks(t *testing.T) {
	// L stands for a long text. In want, | ends a block and * is a mark.
	long := strings.Repeat("x", worthMarking)
	grow := strings.NewReplacer("L", long).Replace
	for name, c := range map[string]struct {
		messages, prefix string
		purpose          mirror.Purpose
		want             string
	}{
		"short": {
			`{"role":"system","content":"S"},{"role":"user","content":"Q task"}`, "Q", "", "S|Q task|",
		},
		"long question":      {`{"role":"user","content":"L task"}`, "L", "", "L*| task|"},
		"asked as it is":     {`{"role":"user","content":"L"}`, "L", "", "L*|"},
		"a vote of one call": {`{"role":"user","content":"L task"}`, "", "", "L task|"},
		"long system prompt": {
			`{"role":"system","content":"L"},{"role":"user","content":"Q task"}`, "Q", "", "L*|Q task|",
		},
		"long history": {
			`{"role":"user","content":"L"},{"role":"assistant","content":"A"},{"role":"user","content":"Q task"}`, "Q",
			"", "L|A|Q*| task|",
		},
		"long tool result": {
			`{"role":"user","content":"Q"},{"role":"assistant","content":"A"},
				{"role":"tool","tool_call_id":"1","content":"L"}`,
			"Q", "", "Q|A|L|*|",
		},
		"reflection": {`{"role":"user","content":"L replies L"}`, "L", mirror.PurposeReflect, "L*| replies L|"},
		"the caller's own": {
			`{"role":"system","content":[{"type":"text","text":"S","cache_control":{}}]},
				{"role":"user","content":"L task"}`,
			"L", "", "S*|L task|",
		},
	} {
		req := parse(t, `"messages":[`+grow(c.messages)+"]")
		req.Prefix = grow(c.prefix)
		req.Purpose = c.purpose
		tr, err := translate("m", req)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, b := range tr.blocks() {
			got.WriteString(strings.ReplaceAll(b.Text, long, "L"))
			if b.CacheControl != nil {
				got.WriteString("*")
			}
			got.WriteString("|")
		}
		if got.String() != c.want {
			t.Errorf("%s: sent %s, want %s", name, &got, c.want)
		}
	}
}
