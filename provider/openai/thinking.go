package openai

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model/vendors"
	"github.com/mirror/mirror/provider/internal/wire"
)

// stopThinking turns thinking off, unless the user has set it or the model cannot.
func (d *draft) stopThinking() {
	off := d.traits.NoThinking
	if slices.Contains(d.req.Params, off.Name) || slices.Contains(d.req.Params, fieldEffort) {
		return
	}
	refused := func(r *wire.Refusal) bool { return r.Blames(off.Name) || r.Blames(off.Aliases...) }
	if !d.has("cannot stop thinking", refused) {
		d.fields[off.Name] = json.RawMessage(off.Value)
	}
}

// setThinking turns thinking off where the service takes the request in no other way.
func (d *draft) setThinking() {
	if d.fields[fieldThinking] == nil && !d.logprobs && !d.req.Brief && d.has(fieldThinking, blames(fieldThinking)) {
		d.fields[fieldThinking] = false
		d.warn("thinks only when streaming, so thinking was turned off; if you need it, use another model")
	}
	if d.req.Extra["tools"] != nil {
		d.setThinkingWithTools()
	}
}

func (d *draft) setThinkingWithTools() {
	off := vendors.NoEffort
	refused := func(r *wire.Refusal) bool { return r.Blames(fieldEffort) && r.Says("tools") }
	if d.vendor == "deepseek" {
		off = d.traits.NoThinking
		refused = blames("reasoning_content", "tool_choice")
	}

	// The quirk names all that bears on the refusal, or one caller would decide for all.
	lacksThoughts := slices.ContainsFunc(d.req.Messages, func(m mirror.Message) bool {
		return m.Extra["tool_calls"] != nil && m.Extra["reasoning_content"] == nil
	})
	extra := d.req.Extra
	kind := slices.Concat(extra[fieldEffort], extra["tool_choice"], strconv.AppendBool(nil, lacksThoughts))

	d.toolsUnthinking = d.has(wire.ValueQuirk("tools", kind), refused)
	if d.toolsUnthinking {
		d.fields[off.Name] = json.RawMessage(off.Value)
		next := fmt.Sprintf("send %s: %s, or use another model", off.Name, off.Value)
		d.warn("refuses these tools while it reasons, so reasoning was turned off; " + next)
	}
}
