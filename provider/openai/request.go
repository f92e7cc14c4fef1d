package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/internal/wire"
)

// The fields that services differ on.
const (
	fieldTemperature   = "temperature"
	fieldSeed          = "seed"
	fieldFormat        = "response_format"
	fieldCap           = "max_tokens"
	fieldCompletionCap = "max_completion_tokens"
	fieldThinking      = "enable_thinking"
	fieldEffort        = "reasoning_effort"
	fieldLogprobs      = "logprobs"
	fieldTop           = "top_logprobs"
	fieldRouting       = "provider"
)

// A draft is the body of one attempt, given the quirks known so far.
type draft struct {
	*Model
	req      mirror.Request
	quirks   []string
	fields   map[string]any
	warnings []string
	risks    []risk // in the order in which to suspect them

	logprobs        bool // they were asked for
	toolsUnthinking bool // thinking was turned off for the sake of tools
}

// A risk is a quirk that the service may yet show, and how a refusal shows it.
type risk struct {
	quirk string
	shows func(*wire.Refusal) bool
}

// has reports whether the service has a quirk. If it is not known to, a refusal
// that shows the quirk leads to another draft.
func (d *draft) has(quirk string, shows func(*wire.Refusal) bool) bool {
	if slices.Contains(d.quirks, quirk) {
		return true
	}
	d.risks = append(d.risks, risk{quirk, shows})
	return false
}

func blames(names ...string) func(*wire.Refusal) bool {
	return func(r *wire.Refusal) bool { return r.Blames(names...) }
}

// suspects returns the quirks that could explain a refusal.
func (d *draft) suspects(r *wire.Refusal) (quirks []string) {
	for _, risk := range d.risks {
		if risk.shows(r) {
			quirks = append(quirks, risk.quirk)
		}
	}
	return quirks
}

func (d *draft) warn(warning string) { d.warnings = append(d.warnings, d.name+" "+warning) }

func (m *Model) draft(req mirror.Request, quirks []string) *draft {
	d := &draft{Model: m, req: req, quirks: quirks, fields: make(map[string]any, len(req.Extra)+6)}
	for name, value := range req.Extra {
		d.fields[name] = value
	}
	for _, name := range []string{"n", "stream", "stream_options", fieldSeed} {
		delete(d.fields, name) // a call is for one whole reply, with a seed of its own
	}

	d.setLogprobs()
	d.setSampling()
	d.setFormat()
	d.setCap()
	d.setThinking()
	d.setCache()
	d.setRouting()
	d.fields["model"] = m.name
	d.fields["messages"] = messages(d.req.Messages)
	return d
}

// setLogprobs asks for the likeliest reply and its log-probabilities. Of a
// service that refuses them, it asks for a reply like any other, with no thinking.
func (d *draft) setLogprobs() {
	if d.req.Logprobs == 0 {
		if d.req.Brief {
			d.stopThinking()
		}
		return
	}

	const fewest = 5
	top := cmp.Or(d.traits.TopLogprobs, 20)
	if top > fewest && d.has(fieldTop, blames(fieldTop)) {
		top = fewest
	}
	refused := blames(fieldLogprobs, fieldTop)
	if !d.traits.NoThinking.LastResort || d.has("logprobs while thinking", refused) {
		d.stopThinking()
	}
	if d.has(fieldLogprobs, refused) || slices.Contains(d.quirks, noRoute) {
		return
	}

	d.logprobs = true
	d.fields[fieldLogprobs] = true
	d.fields[fieldTop] = top
	d.req.Temperature = new(0.0)
	d.req.AnyTemperature = true
	d.req.MaxTokens = min(d.req.Logprobs, cmp.Or(d.req.MaxTokens, d.req.Logprobs))
}

// noRoute is the quirk of a model for which OpenRouter has no service that gives log-probabilities.
const noRoute = "no route"

// setRouting keeps OpenRouter to the services that give log-probabilities. It then
// demands every other field of them too, so those that can be spared may have to go.
func (d *draft) setRouting() {
	if d.vendor != "openrouter" || !d.logprobs {
		return
	}
	var routing map[string]any
	_ = json.Unmarshal(d.req.Extra[fieldRouting], &routing) // the user's own, if they gave any
	if routing == nil {
		routing = map[string]any{}
	}
	routing["require_parameters"] = true
	d.fields[fieldRouting] = routing

	unrouted := func(r *wire.Refusal) bool { return r.Says("no endpoints found") && !r.Says("image") }
	if d.has("route with few fields", unrouted) {
		delete(d.fields, fieldSeed)
		if off := d.traits.NoThinking.Name; d.req.Extra[off] == nil {
			delete(d.fields, off)
		}
	}
	d.risks = append(d.risks, risk{noRoute, unrouted})
}

func (d *draft) setSampling() {
	if t := d.req.Temperature; t != nil {
		quirk := fieldTemperature + "=" + strconv.FormatFloat(*t, 'g', -1, 64)
		if !d.has(quirk, blames(fieldTemperature)) {
			d.fields[fieldTemperature] = *t
		} else if !d.req.AnyTemperature {
			d.warnings = append(d.warnings, wire.Dropped(d.name, fieldTemperature))
		}
	}
	if !d.has(fieldSeed, blames(fieldSeed)) { // without one, the service draws its own
		d.fields[fieldSeed] = d.req.Seed
	}
}

func (d *draft) setCap() {
	if d.req.MaxTokens == 0 {
		return
	}
	usual := cmp.Or(d.traits.CapField, fieldCap)

	// A cap that is merely too high must not be sent under another name, which
	// some servers would ignore.
	unknown := func(r *wire.Refusal) bool {
		return r.Blames(usual) && r.Says("unsupported", "not supported", "unrecognized", "unknown", "not permitted")
	}
	switch {
	case !d.has(usual, unknown):
		d.fields[usual] = d.req.MaxTokens
	case usual == fieldCap:
		d.fields[fieldCompletionCap] = d.req.MaxTokens
	default:
		d.fields[fieldCap] = d.req.MaxTokens
	}
}

// messages returns a list that encodes as the given one does. Most messages have
// no further fields, and as bare structs they skip a second pass and its copies.
func messages(list []mirror.Message) []any {
	type plain struct {
		Role    string `json:"role"`
		Content any    `json:"content"`
	}
	out := make([]any, len(list))
	for i, m := range list {
		switch {
		case len(m.Extra) > 0:
			out[i] = m
		case m.Parts != nil:
			out[i] = plain{m.Role, m.Parts}
		default:
			out[i] = plain{m.Role, m.Content}
		}
	}
	return out
}
