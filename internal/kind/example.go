package kind

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/record"
)

// AllowsKnown returns a test of whether a text is a known answer of a format.
// A known record may lack fields.
func AllowsKnown(f answer.Format) func(question, known string) bool {
	f.Schema = record.Partial(f.Schema)
	reader := Of(f, nil).Reader()
	return func(question, known string) bool {
		_, err := reader.Known(question, known)
		return err == nil
	}
}

// AsReply returns a known answer as the kind's prompts ask a model to write it.
func AsReply(k Kind, known string) string {
	var labels []string
	if !k.Traits().Set || json.Unmarshal([]byte(known), &labels) != nil {
		return known
	}
	if slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(label, ",") }) {
		return known
	}
	return cmp.Or(strings.Join(labels, ", "), "none")
}
