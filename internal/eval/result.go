package eval

import (
	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

// A Key names a result.
type Key struct {
	Dataset string `json:"dataset"`
	Model   string `json:"model"`
	Method  string `json:"method"`
}

// A Result is how one method did with one model on one data set. Shares are
// from 0 to 1. A question that failed or has no answer counts as wrong.
type Result struct {
	Key
	Questions  int `json:"questions"`
	Correct    int `json:"correct"`
	Unanswered int `json:"unanswered"` // no reply was valid
	Failed     int `json:"failed"`     // no reply came
	Copied     int `json:"copied"`     // most replies were byte for byte the same
	ByWords    int `json:"by_words"`   // replies were compared as prose

	Accuracy         float64        `json:"accuracy"`
	AccuracyInterval stats.Interval `json:"accuracy_interval"`

	// The costs are means per question, as if no reply were stored or shared.
	Calls        float64 `json:"calls"`
	Tokens       float64 `json:"tokens"`
	InputTokens  float64 `json:"input_tokens"`
	OutputTokens float64 `json:"output_tokens"`
	Steps        float64 `json:"steps"`
	// Cost is in money, and 0 where no price is known.
	Cost float64 `json:"cost,omitempty"`
	// Invalid is the share of the replies that cast no vote.
	Invalid float64 `json:"invalid"`
	// StoppedEarly says that some votes ended before their budget, so that the
	// five scores compare votes of unequal size.
	StoppedEarly bool `json:"stopped_early"`

	// These are by the names in [Scores]. An AUROC is nil unless some answers
	// are right and some wrong.
	ECE         map[string]float64         `json:"ece"`
	ECEFloor    map[string]float64         `json:"ece_floor"`
	Brier       map[string]float64         `json:"brier"`
	AUROC       map[string]*float64        `json:"auroc"`
	Reliability map[string][]calibrate.Bin `json:"reliability"`
	ErrorCurve  []stats.CurvePoint         `json:"error_curve"`

	// UnanimousWrong is the share of wrong answers among the unanimous votes,
	// and nil if there are none.
	UnanimousWrong *stats.Interval `json:"unanimous_wrong"`
	// Abstention is nil unless the method has a threshold. Accuracy counts an
	// answer below it like any other.
	Abstention *Abstention `json:"abstention,omitempty"`
	// Escalated is the share of questions that a chain handed on, and Flipped that
	// of swapped pairs whose order changed the winner. Each is nil without any such.
	Escalated *stats.Interval `json:"escalated,omitempty"`
	Flipped   *stats.Interval `json:"flipped,omitempty"`
	Parts

	Warnings []string `json:"warnings"`

	Index int        `json:"-"` // of the part in the run
	Part  store.Part `json:"-"`
	Rows  []Row      `json:"-"`

	weight Weight // nil if each row stands for itself
	sums   sums
}

// Abstention is what came of a threshold.
type Abstention struct {
	Answered stats.Interval `json:"answered"`
	Wrong    stats.Interval `json:"wrong"` // of the answered
}

// A Row is what is kept of one question.
type Row struct {
	Index   int
	Correct bool
	// Unanimous says that there were several replies, and all gave one answer.
	Unanimous bool
	Copied    bool

	// faulty says that the row failed, or that half of its replies were lost, cut off or copies.
	faulty bool
	weight float64
	scores [len(Scores)]float64
}

// method returns the method, of which a chain has no one.
func (r *Result) method() mirror.Method {
	if r.Part.Then != nil {
		return ""
	}
	return r.Part.Settings.Method
}

// Votes reports whether the method is a vote among several replies.
func (r *Result) Votes() bool {
	return r.Part.Settings.Samples > 1 && (r.method() == mirror.MethodSelf || r.method() == mirror.MethodMirror)
}

// Single reports whether the method is one step-by-step reply.
func (r *Result) Single() bool {
	return !r.Votes() && r.method() != "" && r.method() != mirror.MethodDirect
}

// Wording is equal for two results that have the same rows, with the same texts and known answers.
func (r *Result) Wording() uint64 { return r.sums.wording.Sum64() }

func (r *Result) traits() kind.Traits { return kind.TraitsOf(r.Part.Settings.Format) }

// byPlurality reports whether the most frequent answer wins, so that a vote can be
// counted again from its trace.
func (r *Result) byPlurality() bool { return r.traits().Plurality && r.ByWords == 0 }

func (r *Result) unfinished() bool { return r.sums.entries < r.Part.Rows }

// right reports whether an answer from an entry's trace is the known one.
func (r *Result) right(e store.Entry, given string) bool {
	if given == e.Result.Answer { // the winner is traced without its unit
		return *e.Result.Correct
	}
	right := run.Grade(r.Part.Settings, e.Item, e.Result.WithAnswer(given))
	return right != nil && *right
}

// repliedRightly is right for a reply. One in prose is traced as those that it is
// alike to, and must be judged by its own words.
func (r *Result) repliedRightly(e store.Entry, call mirror.Call) bool {
	if e.Result.Compared == mirror.ComparedWords && call.Answer != "" && !r.traits().Record {
		return r.right(e, answer.Visible(call.Text))
	}
	return r.right(e, call.Answer)
}
