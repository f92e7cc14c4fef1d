package provider_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/openai"
)

var longText = strings.Repeat("x", 4000)

// cacheRequest returns a request in whose texts L stands for a long one.
func cacheRequest(system, user, prefix string) mirror.Request {
	grow := strings.NewReplacer("L", longText).Replace
	req := mirror.Request{Prefix: grow(prefix)}
	req.Messages = []mirror.Message{{Role: "system", Content: grow(system)}, {Role: "user", Content: grow(user)}}
	return req
}

// marks describes a request's prompt, in which | ends a part, * is OpenAI's mark and
// ^ is Anthropic's. The cache's mode follows it.
func marks(sent map[string]any) string {
	body, _ := json.Marshal(sent)
	var shown strings.Builder
	for _, content := range gjson.GetBytes(body, "messages.#.content").Array() {
		for _, part := range content.Array() {
			shown.WriteString(cmp.Or(part.Str, part.Get("text").Str, part.Get("type").Str))
			if part.Get("prompt_cache_breakpoint.mode").Str == "explicit" {
				shown.WriteString("*")
			}
			if part.Get("cache_control.type").Str == "ephemeral" {
				shown.WriteString("^")
			}
			shown.WriteString("|")
		}
	}
	return strings.ReplaceAll(shown.String(), longText, "L") + gjson.GetBytes(body, "prompt_cache_options.mode").Str
}

func TestWhatRepeatsIsMarkedForTheCache(t *testing.T) {
	reflection := cacheRequest("S", "L replies", "L")
	reflection.Purpose = mirror.PurposeReflect
	scan := cacheRequest("S", "Q task", "Q")
	scan.Attachments = []mirror.Attachment{attachment("image/png")}
	managed := cacheRequest("L", "Q", "")
	managed.Extra = fields[json.RawMessage](t, `"prompt_cache_options":{"mode":"implicit"}`)

	for name, c := range map[string]struct {
		model string
		req   mirror.Request
		want  string
	}{
		"short":                  {"openai/m", cacheRequest("S", "Q task", "Q"), "S|Q task|"},
		"one call for each row":  {"openai/m", cacheRequest("L", "Q task", ""), "L*|Q task|explicit"},
		"nothing repeats":        {"azure/m", cacheRequest("S", "L task", ""), "S|L task|explicit"},
		"a vote":                 {"openai/m", cacheRequest("L", "L task", "L"), "L*|L*| task|"},
		"asked as it is":         {"openai/m", cacheRequest("S", "L", "L"), "S|L*|"},
		"a reflection":           {"openai/m", reflection, "S|L*| replies|explicit"},
		"an image":               {"openai/m", scan, "S|image_url|Q*| task|"},
		"the caller's own":       {"openai/m", managed, "L|Q|implicit"},
		"Claude on OpenRouter":   {"openrouter/anthropic/m", cacheRequest("L", "L task", "L"), "L^|L^| task|"},
		"another on OpenRouter":  {"openrouter/qwen/m", cacheRequest("L", "L task", "L"), "L|L task|"},
		"a cache that finds all": {"deepseek/m", cacheRequest("L", "L task", "L"), "L|L task|"},
	} {
		server := serve(t, openAI.says("18"))
		vendor, model, _ := strings.Cut(c.model, "/")
		m, err := openai.New(openai.Config{Vendor: vendor, Model: model, BaseURL: server.URL, Key: testKey})
		if err != nil {
			t.Fatal(err)
		}
		mustComplete(t, m, c.req)
		if got := marks(server.seen()[0]); got != c.want {
			t.Errorf("%s: sent %s, want %s", name, got, c.want)
		}
	}
}

func TestRefusedCacheMarksAreDroppedOnce(t *testing.T) {
	refusal := answer{status: 400, body: openAI.failure("", "prompt_cache_breakpoint is not supported on this model")}
	server := serve(t, refusal, openAI.says("18"))
	m := server.model(t, "openai")
	for range 2 {
		if got := mustComplete(t, m, cacheRequest("L", "Q", "")); len(got.Warnings) > 0 {
			t.Errorf("warnings = %q", got.Warnings)
		}
	}
	if seen := server.seen(); len(seen) != 3 || marks(seen[2]) != "L|Q|" {
		t.Errorf("%d requests, of which the last was %s", len(seen), marks(seen[len(seen)-1]))
	}
}
