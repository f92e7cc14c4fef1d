// Package llm defines a language model as the rest of the project sees it: one
// method, which takes a Request and gives a Reply. Package mirror has aliases of
// its types, so their exported fields and methods are public.
package llm

import (
	"context"
	"encoding/json"
	"errors"
)

// A Model completes a conversation. It must be safe for concurrent use, must
// not modify the request, and must return soon after ctx ends.
//
// An error costs the vote one reply. Retries, rate limits and caches are the
// business of Models that wrap others.
type Model interface {
	Complete(ctx context.Context, req Request) (Reply, error)
}

// ModelFunc makes a function a [Model].
type ModelFunc func(ctx context.Context, req Request) (Reply, error)

// Complete calls f.
func (f ModelFunc) Complete(ctx context.Context, req Request) (Reply, error) { return f(ctx, req) }

// ErrFatal marks a Model's error as one that every further call would meet
// too, such as a bad key. An error that matches it under [errors.Is] ends the
// vote as soon as the calls in flight have returned.
var ErrFatal = errors.New("the model cannot be used")

// A Purpose is what a call is for. Each has its own prompt.
type Purpose string

// The purposes of a call.
const (
	PurposeSample  Purpose = "sample"  // a reply to the question alone
	PurposeGuided  Purpose = "guided"  // a reply that heeds the checklist
	PurposeReflect Purpose = "reflect" // a study of where two replies part
	// PurposeRestate asks what a reply answered, and PurposeCompare whether two texts
	// give the same answer. A Model that cannot say, such as a recording, returns
	// [errors.ErrUnsupported], which counts as no call.
	PurposeRestate Purpose = "restate"
	PurposeCompare Purpose = "compare"
)

// IsReply reports whether a call for p gives a reply to the question, which may vote.
func (p Purpose) IsReply() bool { return p == PurposeSample || p == PurposeGuided }

// A Request is one call to a [Model], for one reply.
type Request struct {
	// Conversation is what to send, with the prompt in place.
	Conversation
	// Attachments belong to the user's last turn.
	Attachments []Attachment
	// Temperature is the sampling temperature; nil leaves it to the service.
	Temperature *float64
	// AnyTemperature says that the user did not choose Temperature, so a Model
	// that cannot use it has nothing to warn of.
	AnyTemperature bool
	// MaxTokens caps the reply; 0 leaves it to the service.
	MaxTokens int
	// Seed is this call's own, from 0 to 2³¹−1. It is always set.
	Seed int32
	// Schema, if set, is a JSON Schema that the reply should follow. The prompt
	// holds it too, so a Model that cannot enforce it may ignore it.
	Schema json.RawMessage
	// Logprobs, if not 0, asks for the likeliest reply, written with no thinking
	// and cut after that many tokens, and for its [Reply.Logprobs]. A Model that
	// has no log-probabilities ignores it.
	Logprobs int
	// Brief says that the prompt asks for the answer alone, so that a Model may
	// turn thinking off.
	Brief bool
	// Params names the fields of Extra that the user gave for this service. A Model
	// sends them even if it does not know them.
	Params []string
	// Prefix, if set, is how the question's text opens in this call and in others
	// of its vote. All up to its end is worth keeping in a prompt cache.
	Prefix string

	// Question is the question as it was asked, without the prompt.
	Question string
	// Purpose is what the call is for.
	Purpose Purpose
	// Index counts, from 0, the replies that this vote has asked of this model
	// before. For any other call it is the index of the reply that it is about.
	Index int
	// About has the text to restate, or the two to compare. The prompt holds them too.
	About []string
	// Dissent says that the two replies of a reflection gave different answers.
	Dissent bool
}

// A Reply is a model's response to a [Request].
type Reply struct {
	// Text is the content. It may hold thinking text in tags.
	Text string `json:"text"`
	// ToolCalls are the functions that the model wants called.
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Unfinished is empty for a whole reply. Otherwise it says why the reply
	// was cut off or withheld, such as "length", and the reply casts no vote.
	Unfinished   string `json:"unfinished,omitempty"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	// CachedTokens of the input were read from the service's prompt cache, and
	// CacheWriteTokens were written to it.
	CachedTokens     int `json:"cached_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	// ReasoningTokens of the output were spent on thinking.
	ReasoningTokens int `json:"reasoning_tokens,omitempty"`
	// Cost is what the call cost in money, or 0 if that is not known.
	Cost float64 `json:"cost,omitempty"`
	// Served is the service's name for the model that replied, if that is not the
	// name that was asked for, as when it resolves an alias.
	Served string `json:"served,omitempty"`
	// Hedged says that the call was late, and was sent a second time.
	Hedged bool `json:"hedged,omitempty"`
	// Reasoning is thinking that came beside Text. It is kept only with tool
	// calls, whose results some services refuse without it, and with Logprobs.
	Reasoning string `json:"reasoning,omitempty"`
	// ReasoningHash stands for such thinking if it was long, so that copies of one reply can be told.
	ReasoningHash string `json:"reasoning_hash,omitempty"`
	// Logprobs are the tokens of Text in order, if the request asked for them.
	// A classifier may give one token, with each whole label among its Top.
	Logprobs []Token `json:"logprobs,omitempty"`
	// Warnings are passed on in the result. Each tells the user what to do.
	Warnings []string `json:"warnings,omitempty"`
}

// A Token is a piece of a reply, with the natural logarithm of its probability.
type Token struct {
	Text    string  `json:"token"`
	Logprob float64 `json:"logprob"`
	// Top are the likeliest tokens at this place, with or without this one.
	Top []Token `json:"top_logprobs,omitempty"`
}

// A ToolCall is a model's request to call a function.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is JSON text as the model wrote it, which may be malformed.
	Arguments string `json:"arguments"`
	// ExtraContent is what a vendor wants sent back with the call's result.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}
