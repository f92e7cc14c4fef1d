package mirror

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/vote"
)

// A Result is the outcome for one question. Its JSON form is the one that the
// command and the proxy give; fields may be added to it, but none will change.
type Result struct {
	// Answer is the winning answer in canonical form. It is empty, and null in
	// JSON, when no reply was valid.
	Answer string `json:"answer"`
	// Unit has the words that came with a winning number, such as "mg" or "% increase".
	Unit string `json:"unit,omitempty"`
	// Sentence is the one that Answer was taken out of, if that says more than
	// Answer and Unit do, as "It is a loss of 5" does.
	Sentence string `json:"sentence,omitempty"`
	// Confidence is from 0 to 1. If Calibrated, it is the fitted chance that
	// Answer is right; otherwise it only reflects the vote.
	Confidence float64 `json:"confidence"`
	Calibrated bool    `json:"calibrated"`
	// Abstained says not to act on Answer: there is none, or it is a best guess
	// that fell short of the threshold.
	Abstained bool `json:"abstained"`
	// Uncovered says that the profile's guarantee does not hold for this vote, so
	// that it abstained whatever its confidence. The Warnings say why.
	Uncovered bool `json:"uncovered,omitempty"`
	// Tie says that Answer won only by a rule for ties, such as being seen first.
	Tie bool `json:"tie"`
	// Votes are the answers given, the winner first. For a set, a scale, prose or
	// tool calls, another may have a higher count.
	Votes  []vote.Count `json:"votes"`
	Scores vote.Scores  `json:"scores"`
	// Samples counts the replies received, and Invalid those that cast no vote.
	Samples int `json:"samples"`
	Invalid int `json:"invalid"`
	// Restated counts the replies of which the rules were unsure, and whose model
	// then said what they answered. Guessed counts those whose model could not be
	// asked: each voted for the rules' best guess, or is invalid too if they had none.
	Restated int `json:"restated"`
	Guessed  int `json:"guessed"`
	// Repeated counts the replies that are known to be copies of an earlier one.
	// They vote, but add nothing to the confidence.
	Repeated int `json:"repeated,omitempty"`
	// Failed counts the replies that were asked for and never came.
	Failed int `json:"failed"`
	// Lost counts the calls that failed, whatever they were for.
	Lost int `json:"lost,omitempty"`
	// Reflections, Restatements and Comparisons count the calls for those that got a reply.
	Reflections  int `json:"reflections"`
	Restatements int `json:"restatements,omitempty"`
	Comparisons  int `json:"comparisons,omitempty"`
	// Stopped says why the vote ended.
	Stopped vote.Reason `json:"stopped"`
	// Checklist is what the reflections arrived at.
	Checklist string `json:"checklist"`
	// Examples has the [Example.Row] of each example that the model was shown, the most alike last.
	Examples []int `json:"examples,omitempty"`
	// Reply is the first reply that holds Answer, without its thinking text.
	Reply string `json:"reply"`
	// ToolCalls are those of that reply.
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Warnings  []string   `json:"warnings"`
	Usage     Usage      `json:"usage"`
	// Steps counts the calls that had to wait for one another: each wave,
	// each reflection and each comparison is one.
	Steps int `json:"steps"`
	// Fields gives, for a JSON answer or tool calls, the share of the replies
	// that agree with each field of Answer that votes, by JSON Pointer. For a
	// set it gives, by label, the share that agree to have it or to leave it out.
	Fields map[string]float64 `json:"fields,omitempty"`
	// Probabilities gives, under [MethodDirect], the model's probability of each
	// label. It is nil where a vote was taken instead.
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
	// Escalated says that the first vote abstained, and that this is the result
	// of [Config.Then]. First is then what the first vote gave.
	Escalated bool       `json:"escalated,omitempty"`
	First     *FirstVote `json:"first,omitempty"`
	// Compared says how the replies were compared.
	Compared Comparison `json:"compared,omitempty"`
	// Free lists, by JSON Pointer, the fields of Answer that cast no vote. They
	// are one reply's words, and the confidence says nothing of them.
	Free []string `json:"free,omitempty"`
	// TextFields lists those that were compared as prose, among the replies that
	// agree on the others. They count toward the confidence, and are not graded.
	TextFields []string `json:"text_fields,omitempty"`
	// Flipped says whether the two orders of a swapped pair had different winners.
	Flipped *bool `json:"flipped,omitempty"`
	// Voters splits the votes of a panel by model.
	Voters []VoterResult `json:"voters,omitempty"`
	// Correct says whether Answer is the known answer, where one is known.
	// A Solver leaves it nil.
	Correct *bool `json:"correct,omitempty"`
	// Error says why the question failed. It then has no Answer, but has the
	// Votes that were cast before.
	Error string `json:"error,omitempty"`
	// Trace lists every call in order, if [Config.Trace] is set.
	Trace []Call `json:"trace,omitempty"`
}

// A Comparison is a way to compare replies.
type Comparison = kind.Comparison

// The ways to compare.
const (
	ComparedValue  = kind.ByValue  // by one value from each
	ComparedFields = kind.ByFields // by the fields of a record, or the labels of a set
	ComparedWords  = kind.ByWords  // by shared words, which shows like wording and not truth
)

// WithUnit returns the answer together with its unit, as in "5 mg" and "$20 per hour".
func (r Result) WithUnit() string { return answer.Answer{Text: r.Answer, Unit: r.Unit}.WithUnit() }

// InFull returns all that was said with the answer: its unit, and its sentence.
func (r Result) InFull() string {
	return answer.Answer{Text: r.Answer, Unit: r.Unit, Sentence: r.Sentence}.InFull()
}

// WithAnswer returns r as if its vote had given text, with no other words.
func (r Result) WithAnswer(text string) Result {
	r.Answer = text
	r.Unit = ""
	r.Sentence = ""
	return r
}

// given returns what grading must know of r.
func (r Result) given() kind.Given {
	return kind.Given{
		Answer:   r.WithUnit(),
		Sentence: r.Sentence,
		Compared: r.Compared,
		Ungraded: slices.Concat(r.Free, r.TextFields),
	}
}

// MarshalJSON implements [json.Marshaler], to write an empty Answer as null.
func (r Result) MarshalJSON() ([]byte, error) {
	type plain Result
	out := struct {
		Answer *string `json:"answer"`
		plain
	}{plain: plain(r)}
	if r.Answer != "" {
		out.Answer = &r.Answer
	}

	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false) // the caller's encoder decides
	err := enc.Encode(out)
	return buf.Bytes(), err
}

// A FirstVote is the best guess of a vote that handed its question on.
type FirstVote struct {
	// Answer is nil if no reply was valid.
	Answer     *string `json:"answer"`
	Confidence float64 `json:"confidence"`
}

// A VoterResult is how one model of a panel voted.
type VoterResult struct {
	Model   string       `json:"model"`
	Votes   []vote.Count `json:"votes"`
	Samples int          `json:"samples"`
}

// A Call is the record of one call to a model.
type Call struct {
	Purpose Purpose `json:"purpose"`
	// Index is the reply's place in the vote, from 0. For a call that is no
	// reply it is that of the reply that it is about.
	Index int `json:"index"`
	// Model is the name of the [Voter] that was called, if it has one.
	Model string `json:"model,omitempty"`
	Seed  int32  `json:"seed"`
	Reply
	// Answer is what the reply voted for, spelled as in [Result.Votes].
	// It is empty for an invalid reply. Of a comparison it is "yes" or "no".
	Answer string `json:"answer,omitempty"`
	// Restated and Guessed say that the reply counts in those fields of [Result].
	Restated bool `json:"restated,omitempty"`
	Guessed  bool `json:"guessed,omitempty"`
	// Majority is the index of the reply that a reflection compared with.
	Majority *int `json:"majority,omitempty"`
	// Checklist is the checklist that a reflection gave, if it gave one.
	Checklist string `json:"checklist,omitempty"`
	// First says that the call is of a vote that handed its question on.
	First bool `json:"first,omitempty"`
	// Error says why the call failed.
	Error string `json:"error,omitempty"`
}
