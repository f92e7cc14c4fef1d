package task

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/mirror/mirror/internal/llm"
)

// params is the type of the user's own fields of a request. Each key is a setting
// of its own, so a flag wins over a file only for the keys that it gives.
func params() Type {
	return Type{
		Flag:    "stringArray",
		Want:    "a mapping of fields to their values",
		list:    true,
		mapping: true,
		typed:   true,
		fields:  func(s *Spec) []any { return []any{&s.Vote.Params} },
		parse:   parseParams,
		decode:  func(s *Spec, value []byte) error { return json.Unmarshal(value, &s.Vote.Params) },
		check:   func(s *Spec) error { return llm.CheckParams(s.Vote.Params) },
		merge:   func(to, from *Spec) { to.Vote.Params = joined(to.Vote.Params, from.Vote.Params) },
	}
}

// parseParams reads each KEY=VALUE. A value is JSON if it is valid as that, and otherwise text.
func parseParams(s *Spec, texts []string) error {
	s.Vote.Params = map[string]any{}
	for _, text := range texts {
		name, given, ok := strings.Cut(text, "=")
		given = strings.TrimSpace(given)
		if !ok || given == "" {
			return fmt.Errorf("must be KEY=VALUE, as in reasoning_effort=low, not %.40q", text)
		}

		var value any
		if json.Unmarshal([]byte(given), &value) != nil {
			if strings.ContainsAny(given[:1], "{[") {
				return fmt.Errorf("has %.60s, which is not valid JSON; "+
					"put its texts in double quotes, and the whole in single ones", text)
			}
			value = given
		}
		s.Vote.Params[strings.TrimSpace(name)] = value
	}
	return nil
}

// joined returns the entries of two maps. Those of the second win.
func joined(first, second map[string]any) map[string]any {
	if len(first) == 0 {
		return second
	}
	all := maps.Clone(first)
	maps.Copy(all, second)
	return all
}

// takeInertParams gives a second task those fields of the first that change no
// reply, such as service_tier, where it is silent on them.
func (s *Spec) takeInertParams(first *Spec) {
	s.Vote.Params = joined(llm.OnlyInert(first.Vote.Params), s.Vote.Params)
}
