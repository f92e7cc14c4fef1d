package anthropic

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// parse reads the fields of a request in OpenAI's form.
func parse(t *testing.T, fields string) (req mirror.Request) {
	t.Helper()
	body := `{"messages":[{"role":"user","content":"Q"}],` + fields + `}`
	if err := json.Unmarshal([]byte(body), &req.Extra); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(req.Extra["messages"], &req.Messages); err != nil {
		t.Fatal(err)
	}
	return req
}

func TestTranslate(t *testing.T) {
	const (
		offered = `"tools":[{"type":"function","function":{"name":"now"}}]`
		tools   = `"tools":[{"name":"now","input_schema":{"type":"object"}}]`
	)
	for name, c := range map[string]struct{ in, want, ignored string }{
		"instructions move to the front": {
			in: `"messages":[{"role":"system","content":"A"},{"role":"user","content":"B"},
				{"role":"assistant","content":""},
				{"role":"developer","content":[{"type":"text","text":"C","cache_control":{"type":"ephemeral"}}]},
				{"role":"user","content":"D"}]`,
			want: `"system":[{"type":"text","text":"A"},
				{"type":"text","text":"C","cache_control":{"type":"ephemeral"}}],
				"messages":[{"role":"user","content":[{"type":"text","text":"B"},{"type":"text","text":"D"}]}]`,
		},
		"images and files": {
			in: `"messages":[{"role":"user","name":"x","content":[{"type":"text","text":" "},
				{"type":"image_url","image_url":{"url":"https://h.example/a.png","detail":"low"}},
				{"type":"image_url","image_url":{"url":"data:image/JPG;name=a;base64,AAAA","detail":"high"}},
				{"type":"file","file":{"file_data":"data:application/pdf;base64,BBBB"}}]}]`,
			want: `"messages":[{"role":"user",
				"content":[{"type":"image","source":{"type":"url","url":"https://h.example/a.png"}},
				{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"AAAA"}},
				{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"BBBB"}}]}]`,
			ignored: "detail name",
		},
		"tool results share a turn": {
			in: `"messages":[{"role":"assistant","content":null,
				"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{\"a\":1}"}},
				{"id":"2","function":{"name":"g"}}]},
				{"role":"tool","tool_call_id":"1","name":"f","content":"R"},
				{"role":"tool","tool_call_id":"2","content":""},{"role":"user","content":"Q"}]`,
			want: `"messages":[{"role":"assistant",
				"content":[{"type":"tool_use","id":"1","name":"f","input":{"a":1}},
				{"type":"tool_use","id":"2","name":"g","input":{}}]},
				{"role":"user","content":[{"type":"tool_result","tool_use_id":"1",
				"content":[{"type":"text","text":"R"}]},
				{"type":"tool_result","tool_use_id":"2"},{"type":"text","text":"Q"}]}]`,
		},
		"arguments as an object": {
			in: `"messages":[{"role":"assistant",
				"tool_calls":[{"id":"1","function":{"name":"f","arguments":{"a":1}}}]}]`,
			want: `"messages":[{"role":"assistant",
				"content":[{"type":"tool_use","id":"1","name":"f","input":{"a":1}}]}]`,
		},
		"no tool": {
			in:   offered + `,"tool_choice":"none","parallel_tool_calls":false`,
			want: tools + `,"tool_choice":{"type":"none"}`,
		},
		"some tool": {in: offered + `,"tool_choice":"required"`, want: tools + `,"tool_choice":{"type":"any"}`},
		"named tool": {
			in:   offered + `,"tool_choice":{"type":"function","function":{"name":"now"}}`,
			want: tools + `,"tool_choice":{"type":"tool","name":"now"}`,
		},
		"one tool": {
			in:   offered + `,"parallel_tool_calls":false`,
			want: tools + `,"tool_choice":{"type":"auto","disable_parallel_tool_use":true}`,
		},
		"choice of none": {in: `"tools":[],"tool_choice":"auto","max_completion_tokens":5`, want: `"max_tokens":5`},
		"one stop":       {in: `"stop":"END"`, want: `"stop_sequences":["END"]`},
		"blank stop":     {in: `"stop":["\n","END"]`, want: `"stop_sequences":["END"]`, ignored: `stop "\n"`},
		"any JSON": {
			in:   `"response_format":{"type":"json_object"}`,
			want: `"system":[{"type":"text","text":"` + jsonOnly + `"}]`,
		},
		"passed on": {
			in:   `"thinking":{"type":"adaptive"},"user":"u"`,
			want: `"thinking":{"type":"adaptive"},"metadata":{"user_id":"u"}`,
		},
		"no such setting": {
			in:      `"top_p":0.9,"seed":1,"reasoning_effort":"none","logprobs":null,"response_format":{"type":"text"}`,
			want:    `"model":"m"`,
			ignored: "reasoning_effort top_p",
		},
		"schema and effort": {
			in: `"reasoning_effort":"low","response_format":{"type":"json_schema",
				"json_schema":{"name":"n","schema":{"type":"object"}}}`,
			want: `"output_config":{"effort":"low","format":{"type":"json_schema","schema":{"type":"object"}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr, err := translate("m", parse(t, c.in))
			if err != nil {
				t.Fatal(err)
			}
			body, warnings, _ := tr.encode(nil)
			var got, want map[string]any
			const plain = `{"model":"m","max_tokens":16384,
				"messages":[{"role":"user","content":[{"type":"text","text":"Q"}]}],`
			err = errors.Join(json.Unmarshal(body, &got), json.Unmarshal([]byte(plain+c.want+"}"), &want))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			const opening = "m refuses the setting "
			const ending = ", so it was left out; stop giving it, or use another model"
			ignored := strings.NewReplacer(opening, "", ending, "").Replace(strings.Join(warnings, " "))
			if ignored != c.ignored {
				t.Errorf("warned of %q, want %q", ignored, c.ignored)
			}
		})
	}
}

func TestUntranslatable(t *testing.T) {
	for says, in := range map[string]string{
		`part of type "input_audio"`: `"messages":[{"role":"user","content":[{"type":"input_audio"}]}]`,
		"a web address or a data": `"messages":[{"role":"user",
			"content":[{"type":"image_url","image_url":{"url":"cat.png"}}]}]`,
		`role "function"`:            `"messages":[{"role":"function","content":"R"}]`,
		"no tool_call_id":            `"messages":[{"role":"tool","content":"R"}]`,
		"not a JSON object":          `"messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":"{"}}]}]`,
		"not a function":             `"tools":[{"type":"custom"}]`,
		"tool_choice cannot be sent": `"tool_choice":"always"`,
		"stop cannot be sent":        `"stop":7`,
		`type "grammar"`:             `"response_format":{"type":"grammar"}`,
	} {
		_, err := translate("m", parse(t, in))
		e, ok := errors.AsType[*provider.Error](err)
		if !ok || e.Status != http.StatusBadRequest || e.Retryable || !strings.Contains(e.Message, says) {
			t.Errorf("error = %v, want a 400 that says %q", err, says)
		}
	}
}

func TestOlderModel(t *testing.T) {
	var last string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		last = string(body)
		for _, field := range []string{"effort", "format"} {
			if strings.Contains(last, `"`+field+`"`) {
				http.Error(w, `{"error":{"message":"This model has no `+field+`."}}`, http.StatusBadRequest)
				return
			}
		}
		_, _ = io.WriteString(w, `{"type":"message","stop_reason":"end_turn"}`)
	}))
	defer server.Close()
	m, _ := New(Config{Model: "m", BaseURL: server.URL})
	const schema = `"response_format":{"type":"json_schema","json_schema":{"schema":{"minimum":1}}}`
	reply, err := m.Complete(t.Context(), parse(t, `"reasoning_effort":"low",`+schema))
	if err != nil || len(reply.Warnings) != 2 || !strings.Contains(last, `JSON Schema:\n{\"minimum\":1}`) {
		t.Errorf("error %v and warnings %q after sending %s", err, reply.Warnings, last)
	}
}
