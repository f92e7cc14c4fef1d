package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model/vendors"
	"github.com/mirror/mirror/provider/internal/wire"
)

// decode reads a 2xx response, which may yet hold an error. Thinking that a
// service sends in a field of its own is never read for an answer.
func (m *Model) decode(resp *wire.Response, sent *draft) (mirror.Reply, error) {
	if !json.Valid(resp.Body) {
		return mirror.Reply{}, m.endpoint.Garbled(resp.Body)
	}
	body := gjson.Parse(strings.ToValidUTF8(string(resp.Body), "\uFFFD"))
	choice := body.Get("choices.0")
	message := choice.Get("message")
	reason := choice.Get("finish_reason").Str
	failure := choice.Get("error")
	text, readable := textOf(message.Get("content"))
	switch {
	case body.Get("error").Type != gjson.Null:
		return mirror.Reply{}, m.endpoint.Refusal(resp)
	case !choice.IsObject(), message.Type != gjson.Null && !message.IsObject(), !readable:
		return mirror.Reply{}, m.endpoint.Garbled(resp.Body)
	case failure.Type != gjson.Null:
		resp.Body = []byte(failure.Raw)
		return mirror.Reply{}, m.endpoint.Refusal(resp)
	case reason == "error", reason == "insufficient_system_resource":
		resp.Body = []byte("the reply ended with " + reason) // the service's fault, not the model's
		return mirror.Reply{}, m.endpoint.Refusal(resp)
	}

	reply := mirror.Reply{
		Text:       text,
		ToolCalls:  toolCallsOf(message),
		Unfinished: wire.Unfinished(reason),
		Served:     body.Get("model").Str,
		Warnings:   sent.warnings,
	}
	if refusal := message.Get("refusal").Str; refusal != "" {
		reply.Text = cmp.Or(reply.Text, refusal)
		reply.Unfinished = "refusal"
	}

	// From here on, what has another form than usual is taken to be absent.
	if sent.logprobs {
		var tokens []mirror.Token
		if json.Unmarshal([]byte(choice.Get("logprobs.content").Raw), &tokens) == nil {
			reply.Logprobs = tokens[:min(len(tokens), sent.req.Logprobs)]
		}
		reply.Reasoning = message.Get("reasoning").Str
		vendors.VouchForCertainty(m.vendor, m.name, &reply)
	}
	if sent.logprobs || len(reply.ToolCalls) > 0 {
		reply.Reasoning = cmp.Or(message.Get("reasoning_content").Str, reply.Reasoning)
	}
	reply.ReasoningHash = llm.HashReasoning(cmp.Or(message.Get("reasoning_content").Str, message.Get("reasoning").Str))
	usage := body.Get("usage")
	countUsage(&reply, usage)
	return m.endpoint.Vet(reply, m.name, usage.IsObject()), nil
}

// textOf returns a message's content, which comes as a string, as null or in parts.
func textOf(content gjson.Result) (_ string, ok bool) {
	if !content.IsArray() {
		return content.Str, content.Type == gjson.String || content.Type == gjson.Null
	}
	var text strings.Builder
	for _, part := range content.Get(`#(type=="text")#.text`).Array() {
		text.WriteString(part.Str)
	}
	return text.String(), true
}

func toolCallsOf(message gjson.Result) []mirror.ToolCall {
	var calls []mirror.ToolCall
	for _, given := range message.Get("tool_calls").Array() {
		call := mirror.ToolCall{
			ID:   given.Get("id").Str,
			Name: given.Get("function.name").Str,
			// They should come in a string, but some servers send the object itself.
			Arguments: given.Get("function.arguments").String(),
		}
		if extra := given.Get("extra_content"); extra.Exists() {
			call.ExtraContent = json.RawMessage(extra.Raw)
		}
		calls = append(calls, call)
	}
	return calls
}

func countUsage(r *mirror.Reply, usage gjson.Result) {
	count := func(path string) int { return int(usage.Get(path).Num) }
	r.InputTokens = count("prompt_tokens")
	r.CachedTokens = max(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens")) // DeepSeek's
	r.CacheWriteTokens = count("prompt_tokens_details.cache_write_tokens")

	completion := count("completion_tokens")
	hidden := max(count("total_tokens")-r.InputTokens-completion, 0) // some count thinking in the total alone
	r.OutputTokens = completion + hidden
	r.ReasoningTokens = max(count("completion_tokens_details.reasoning_tokens"), hidden)

	// With the user's own key for the service behind it, OpenRouter's cost is only its fee.
	r.Cost = usage.Get("cost").Num
	if usage.Get("is_byok").Type == gjson.True {
		r.Cost += usage.Get("cost_details.upstream_inference_cost").Num
	}
}
