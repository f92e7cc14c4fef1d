package local

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/reflection"
)

// enforceForm holds a reflection to the form that its prompt asks for. A prompt
// that asks for another is left free, as is a request with tools, beside which
// llama-server takes no grammar.
func enforceForm(req mirror.Request) mirror.Request {
	if req.Purpose != mirror.PurposeReflect || len(req.Messages) == 0 || req.Extra["tools"] != nil {
		return req
	}
	if prompt := req.Messages[len(req.Messages)-1].Content; strings.HasSuffix(prompt, reflection.Form) {
		extra := map[string]json.RawMessage{}
		maps.Copy(extra, req.Extra)
		extra["grammar"], _ = json.Marshal(reflection.Grammar(prompt, !req.Dissent))
		req.Extra = extra
	}
	return req
}
