// Package mirror makes a language model's answers more often right, and says
// how far to trust each.
//
// A [Solver] draws several replies to a [Question] from a [Model], reads an
// answer from each, and takes a vote. When a reply disagrees with the
// majority, the model compares the two and writes a checklist that guides the
// replies that follow. The [Result] holds the winning answer and a confidence.
//
// The method is Mirror-Consistency (Huang, Ma, Du, Meng, Wang and Lin,
// Findings of EMNLP 2024). Models are in the packages under provider.
package mirror

import "github.com/mirror/mirror/internal/llm"

// A Model completes a conversation. It has one method:
//
//	Complete(ctx context.Context, req Request) (Reply, error)
//
// It must be safe for concurrent use, must not modify the request, and must return
// soon after ctx ends. An error costs the vote one reply. Retries, rate limits and
// caches are the business of Models that wrap others.
type Model = llm.Model

// ModelFunc makes a function a [Model].
type ModelFunc = llm.ModelFunc

// ErrFatal marks a Model's error as one that every further call would meet
// too, such as a bad key. An error that matches it under [errors.Is] ends the
// vote as soon as the calls in flight have returned.
var ErrFatal = llm.ErrFatal

// A Request is one call to a [Model], for one reply. A Model sends its Messages,
// Extra and Attachments, with its Temperature, MaxTokens and Seed. It may enforce
// its Schema, and give the Logprobs that it asks for. Its Question, Purpose and
// Index say which call of which vote it is.
type Request = llm.Request

// A Reply is a model's response to a [Request]. It needs only its Text. A reply
// that was cut off or withheld says why in Unfinished, and casts no vote.
// InputTokens, OutputTokens and Cost go into the [Usage] of the result.
type Reply = llm.Reply

// A Token is a piece of a [Reply]: its Text, its Logprob, and the likeliest
// tokens at its place, as Top.
type Token = llm.Token

// A ToolCall is a model's request to call a function: its ID, its Name, and its
// Arguments as JSON text, which may be malformed.
type ToolCall = llm.ToolCall

// A Purpose is what a call is for. Each has its own prompt.
type Purpose = llm.Purpose

// The purposes of a call.
const (
	PurposeSample  = llm.PurposeSample  // a reply to the question alone
	PurposeGuided  = llm.PurposeGuided  // a reply that heeds the checklist
	PurposeReflect = llm.PurposeReflect // a study of where two replies part
	// PurposeRestate asks what a reply answered, and PurposeCompare whether two texts
	// give the same answer. A Model that cannot say, such as a recording, returns
	// [errors.ErrUnsupported], which counts as no call.
	PurposeRestate = llm.PurposeRestate
	PurposeCompare = llm.PurposeCompare
)

// Usage is what a vote cost, reflections and failed calls included: its Calls,
// their InputTokens and OutputTokens, and their Cost in money where that is known.
type Usage = llm.Usage

// An InputError reports a setting or a question that a [Solver] refuses. Its Name
// is the setting's in JSON, such as "max_tokens", or empty where its Reason speaks
// for itself.
type InputError = llm.InputError
