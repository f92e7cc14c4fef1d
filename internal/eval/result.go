package eval

import (
	"cmp"
	"math"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// Confidence names the score that users are given.
const Confidence = "confidence"

// Scores names what is measured for calibration: the paper's five, then [Confidence].
var Scores = [...]string{"agreement", "entropy", "fsd", "ans_num", "pairwise", Confidence}

// scoresOf returns a result's scores in the order of [Scores].
func scoresOf(r mirror.Result) [len(Scores)]float64 {
	// These two are sums and products, in which votes that tie can differ by
	// rounding, and AUROC would rank them.
	s, tied := r.Scores, func(x float64) float64 { return math.Round(x*1e12) / 1e12 }
	return [...]float64{s.Agreement, tied(s.Entropy), s.FSD, s.AnsNum, tied(s.Pairwise), r.Confidence}
}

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

	sums sums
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
	scores    [len(Scores)]float64
}

// sums are the totals over a part's entries.
type sums struct {
	entries, replies, invalid, lost, steps int
	answered, answeredWrong                int
	escalated, pairs, flipped              int
	parts                                  partSums
	usage                                  mirror.Usage
	reflections                            reflectionSums
	halves                                 map[int]*stats.Paired // by the size of a half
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

// byPlurality reports whether the most frequent answer wins, so that a vote can be
// counted again from its trace.
func (r *Result) byPlurality() bool {
	return kind.TraitsOf(r.Part.Settings.Format).Plurality && r.ByWords == 0
}

func (r *Result) unfinished() bool { return r.sums.entries < r.Part.Rows }

// read takes in the entries of r's part.
func (r *Result) read(entries Source, g *Group) error {
	r.sums.halves = r.halves(g)
	for e, err := range entries(r.Index, len(r.sums.halves) > 0 || r.method() == mirror.MethodMirror) {
		if err != nil {
			return err
		}
		r.sums.entries++
		if e.Result.Correct == nil {
			continue
		}
		r.add(e.Index, e.Result)
		r.sums.parts.add(r.Part.Settings, e)
		r.sums.reflections.add(e.Result.Trace)
		for size, pair := range r.sums.halves {
			pair.Add(r.leadsRightly(e, size, 2*size), r.leadsRightly(e, 0, size))
		}
	}
	return nil
}

// right reports whether an answer from an entry's trace is the known one.
func (r *Result) right(e store.Entry, given string) bool {
	if given == e.Result.Answer {
		return *e.Result.Correct
	}
	e.Result.Answer = given
	e.Result.Unit = ""
	right := run.Grade(r.Part.Settings, e.Item, e.Result)
	return right != nil && *right
}

// repliedRightly is right for a reply. One in prose is traced as those that it is
// alike to, and must be judged by its own words.
func (r *Result) repliedRightly(e store.Entry, call mirror.Call) bool {
	if e.Result.Compared == mirror.ComparedWords && call.Answer != "" && !kind.TraitsOf(r.Part.Settings.Format).Record {
		return r.right(e, answer.Visible(call.Text))
	}
	return r.right(e, call.Answer)
}

func (r *Result) add(index int, result mirror.Result) {
	correct, s := *result.Correct, &r.sums
	r.Rows = append(r.Rows, Row{
		Index: index, Correct: correct, scores: scoresOf(result), Copied: copied(result),
		Unanimous: result.Samples > 1 && len(result.Votes) == 1 && result.Invalid == 0,
	})
	r.Copied += ones(copied(result))
	r.ByWords += ones(result.Compared == mirror.ComparedWords)
	s.escalated += ones(result.Escalated)
	if result.Flipped != nil {
		s.pairs, s.flipped = s.pairs+1, s.flipped+ones(*result.Flipped)
	}
	switch {
	case correct:
		r.Correct++
	case result.Error != "":
		r.Failed++
	case result.Answer == "":
		r.Unanswered++
	}
	if result.Error == "" {
		s.lost += result.Failed
		r.StoppedEarly = r.StoppedEarly || r.method() != mirror.MethodDirect && result.Stopped != vote.ReasonBudget
	}
	if !result.Abstained && result.Answer != "" {
		s.answered++
		if !correct {
			s.answeredWrong++
		}
	}
	s.replies += result.Samples
	s.invalid += result.Invalid
	s.steps += result.Steps
	s.usage.Add(result.Usage)
}

func ones(b bool) int {
	if b {
		return 1
	}
	return 0
}

// measure turns the rows and sums into estimates.
func (r *Result) measure() {
	n, s := len(r.Rows), r.sums
	mean := func(total int) float64 { return float64(total) / float64(max(n, 1)) }
	r.Questions = n
	r.AccuracyInterval = stats.Proportion(r.Correct, n)
	r.Accuracy = r.AccuracyInterval.Value
	r.Calls, r.Steps = mean(s.usage.Calls), mean(s.steps)
	r.InputTokens, r.OutputTokens = mean(s.usage.InputTokens), mean(s.usage.OutputTokens)
	r.Tokens = mean(s.usage.InputTokens + s.usage.OutputTokens)
	r.Cost = s.usage.Cost * mean(1)
	r.Invalid = stats.Proportion(s.invalid, s.replies).Value

	unanimous, wrong := 0, 0
	for _, row := range r.Rows {
		if row.Unanimous {
			unanimous++
			if !row.Correct {
				wrong++
			}
		}
	}
	if unanimous > 0 {
		r.UnanimousWrong = new(stats.Proportion(wrong, unanimous))
	}
	if p := cmp.Or(r.Part.Then, &r.Part.Task); p.MinConfidence > 0 || p.Profile != nil && p.Profile.Guarantee != nil {
		r.Abstention = &Abstention{stats.Proportion(s.answered, n), stats.Proportion(s.answeredWrong, s.answered)}
	}
	if s.escalated > 0 {
		r.Escalated = new(stats.Proportion(s.escalated, n))
	}
	if s.pairs > 0 {
		r.Flipped = new(stats.Proportion(s.flipped, s.pairs))
	}
	r.Parts = s.parts.measure(r.Abstention != nil)
	r.measureScores()
	r.Warnings = r.doubts()
}

func (r *Result) measureScores() {
	r.ECE, r.ECEFloor, r.Brier = map[string]float64{}, map[string]float64{}, map[string]float64{}
	r.AUROC, r.Reliability = map[string]*float64{}, map[string][]calibrate.Bin{}
	outcomes := make([]calibrate.Outcome, len(r.Rows))
	for i, name := range Scores {
		for j, row := range r.Rows {
			outcomes[j] = calibrate.Outcome{Confidence: row.scores[i], Correct: row.Correct}
		}
		r.ECE[name], r.ECEFloor[name] = calibrate.ECE(outcomes), calibrate.ECEFloor(outcomes)
		r.Brier[name], r.Reliability[name] = calibrate.Brier(outcomes), calibrate.Reliability(outcomes)
		r.AUROC[name] = nil
		if auroc, ok := calibrate.AUROC(outcomes); ok {
			r.AUROC[name] = &auroc
		}
		if name == Confidence {
			r.ErrorCurve = append([]stats.CurvePoint{}, stats.ErrorCurve(outcomes)...)
		}
	}
}
