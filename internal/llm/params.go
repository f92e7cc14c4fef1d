package llm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// inertFields of a request change how it is billed, cached or logged, and never its reply.
var inertFields = []string{
	"service_tier", "user", "safety_identifier", "metadata", "store",
	"prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "cache_control",
}

// IsInert reports whether the field of a request by that name cannot change the reply.
func IsInert(name string) bool { return slices.Contains(inertFields, name) }

// WithoutInert returns the fields that may change a reply, or nil if there are none.
// Only they tell one stored reply, or one profile, from another.
func WithoutInert[V any](fields map[string]V) map[string]V {
	return selectFields(fields, func(name string) bool { return !IsInert(name) })
}

// OnlyInert returns the fields that cannot change a reply, or nil if there are none.
func OnlyInert[V any](fields map[string]V) map[string]V { return selectFields(fields, IsInert) }

func selectFields[V any](fields map[string]V, keep func(name string) bool) map[string]V {
	kept := maps.Clone(fields)
	maps.DeleteFunc(kept, func(name string, _ V) bool { return !keep(name) })
	if len(kept) == 0 {
		return nil
	}
	return kept
}

// ownFields are those that a vote sets itself, each with what to do instead.
var ownFields = map[string]string{
	"model":                 "use the setting model",
	"messages":              "use the settings template and system",
	"system":                "use the setting system",
	"n":                     "use the setting samples",
	"seed":                  "use the setting seed",
	"temperature":           "use the setting temperature",
	"max_tokens":            "use the setting max-tokens",
	"max_completion_tokens": "use the setting max-tokens",
	"response_format":       "use the setting schema",
	"logprobs":              "use the method direct",
	"top_logprobs":          "use the method direct",
	"tools":                 "give them with the question",
	"tool_choice":           "give it with the question",
	"stream":                "leave it out",
	"stream_options":        "leave it out",
}

// CheckParams refuses the user's fields of a request unless each can be sent.
func CheckParams(params map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		next, own := ownFields[strings.ReplaceAll(strings.ToLower(name), "-", "_")]
		_, err := json.Marshal(params[name])
		switch {
		case own:
			return Refuse("param", "cannot set %s, which mirror sets itself; %s", name, next)
		case name == "" || strings.ContainsAny(name, " \t\r\n"):
			return Refuse("param", "has the key %.40q, which is no field's name; write KEY=VALUE", name)
		case err != nil:
			return Refuse("param", "has a value for %.40s that is not JSON: %v", name, err)
		}
	}
	return nil
}

// WithParams returns a copy of c with the user's checked fields, and the names of
// those that it took. A field that c has already stays.
func WithParams(c Conversation, params map[string]any) (_ Conversation, taken []string) {
	if len(params) == 0 {
		return c, nil
	}
	extra := map[string]json.RawMessage{}
	maps.Copy(extra, c.Extra)
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if extra[name] == nil {
			extra[name], _ = json.Marshal(params[name])
			taken = append(taken, name)
		}
	}
	c.Extra = extra
	return c, taken
}
