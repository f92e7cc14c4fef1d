package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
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
	message, reason, failure := choice.Get("message"), choice.Get("finish_reason").Str, choice.Get("error")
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
	reply := mirror.Reply{Text: text, Unfinished: wire.Unfinished(reason), Warnings: sent.warnings}
	for _, call := range message.Get("tool_calls").Array() {
		// Arguments should come in a string, but some servers send the object itself.
		made := mirror.ToolCall{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").String()}
		if extra := call.Get("extra_content"); extra.Exists() {
			made.ExtraContent = json.RawMessage(extra.Raw)
		}
		reply.ToolCalls = append(reply.ToolCalls, made)
	}
	if refusal := message.Get("refusal").Str; refusal != "" {
		reply.Text, reply.Unfinished = cmp.Or(reply.Text, refusal), "refusal"
	}
	// Of these, what has another form than usual is taken to be absent.
	if sent.logprobs {
		var tokens []mirror.Token
		if json.Unmarshal([]byte(choice.Get("logprobs.content").Raw), &tokens) == nil {
			reply.Logprobs = tokens[:min(len(tokens), sent.req.Logprobs)]
		}
		reply.Reasoning = message.Get("reasoning").Str
	}
	if sent.logprobs || len(reply.ToolCalls) > 0 {
		reply.Reasoning = cmp.Or(message.Get("reasoning_content").Str, reply.Reasoning)
	}
	reply.Served = body.Get("model").Str
	usage := body.Get("usage")
	countTokens(&reply, usage)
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

func countTokens(r *mirror.Reply, usage gjson.Result) {
	count := func(path string) int { return int(usage.Get(path).Num) }
	prompt, completion := count("prompt_tokens"), count("completion_tokens")
	hidden := max(count("total_tokens")-prompt-completion, 0) // some count thinking in the total alone
	r.InputTokens, r.OutputTokens = prompt, completion+hidden
	r.CachedTokens = max(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens")) // the second is DeepSeek's
	r.CacheWriteTokens = count("prompt_tokens_details.cache_write_tokens")
	r.ReasoningTokens = max(count("completion_tokens_details.reasoning_tokens"), hidden)
	r.Cost = usage.Get("cost").Num // OpenRouter's
}
