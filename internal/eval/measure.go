package eval

import (
	"cmp"
	"fmt"
	"hash"
	"hash/fnv"
	"math"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// Confidence names the score that users are given.
const Confidence = "confidence"

// Scores names what is measured for calibration: the paper's five, then [Confidence].
var Scores = [...]string{"agreement", "entropy", "fsd", "ans_num", "pairwise", Confidence}

// paperScores are the paper's five.
var paperScores = Scores[:5]

// scoresOf returns a result's scores in the order of [Scores].
func scoresOf(r mirror.Result) [len(Scores)]float64 {
	// Entropy and Pairwise are sums and products, in which votes that tie can differ
	// by rounding, and AUROC would rank them.
	rounded := func(x float64) float64 { return math.Round(x*1e12) / 1e12 }
	s := r.Scores
	return [...]float64{s.Agreement, rounded(s.Entropy), s.FSD, s.AnsNum, rounded(s.Pairwise), r.Confidence}
}

// sums are the totals over a part's entries.
type sums struct {
	entries int // with those that have no known answer
	wording hash.Hash64

	correct, unanimousWrong stats.Share
	answered, answeredWrong stats.Share
	escalated, flipped      stats.Share

	spent  spending
	calls  callCounts
	parts  partSums
	halves map[int]*stats.Paired // by the size of a half
}

// spending is what some rows took, each times its weight.
type spending struct {
	rows, calls, steps, cost  float64
	inputTokens, outputTokens float64
	replies, invalid          float64
}

func (s *spending) add(result mirror.Result, weight float64) {
	s.rows += weight
	s.calls += weight * float64(result.Usage.Calls)
	s.steps += weight * float64(result.Steps)
	s.cost += weight * result.Usage.Cost
	s.inputTokens += weight * float64(result.Usage.InputTokens)
	s.outputTokens += weight * float64(result.Usage.OutputTokens)
	s.replies += weight * float64(result.Samples)
	s.invalid += weight * float64(result.Invalid)
}

// read takes in the entries of r's part.
func (r *Result) read(entries Source, g *Group) error {
	r.sums.wording = fnv.New64a()
	r.sums.halves = r.halves(g)
	for e, err := range entries(r.Index, store.Traced) {
		if err != nil {
			return err
		}
		r.sums.entries++
		if e.Result.Correct != nil {
			r.add(e)
		}
	}
	return nil
}

// add takes in an entry with a known answer.
func (r *Result) add(e store.Entry) {
	result := e.Result
	calls := countCalls(result.Trace)
	row := Row{
		Index:     e.Index,
		Correct:   *result.Correct,
		Unanimous: result.Samples > 1 && len(result.Votes) == 1 && result.Invalid == 0,
		Copied:    copied(result),
		weight:    1,
		scores:    scoresOf(result),
	}
	row.faulty = result.Error != "" || row.Copied || calls.halfMissing()
	if r.weight != nil {
		row.weight = r.weight(e)
	}
	r.Rows = append(r.Rows, row)
	r.count(row, result)

	s := &r.sums
	fmt.Fprintf(s.wording, "%d\x00%s\x00%s\x00", e.Index, e.Text(), e.Accepted())
	for _, d := range e.Row.Documents {
		fmt.Fprint(s.wording, d.SHA256)
	}
	s.addShares(row, result)
	s.spent.add(result, row.weight)
	s.parts.add(r.Part.Settings, e, row)
	if result.Error == "" { // a failed row is a fault of its own
		s.calls.add(calls)
	}
	for size, pair := range s.halves {
		pair.Add(r.leadsRightly(e, size, 2*size), r.leadsRightly(e, 0, size))
	}
}

// count adds a row to the counts of r.
func (r *Result) count(row Row, result mirror.Result) {
	r.Questions++
	switch {
	case row.Correct:
		r.Correct++
	case result.Error != "":
		r.Failed++
	case result.Answer == "":
		r.Unanswered++
	}
	if row.Copied {
		r.Copied++
	}
	if result.Compared == mirror.ComparedWords {
		r.ByWords++
	}
	if result.Error == "" && r.method() != mirror.MethodDirect && result.Stopped != vote.ReasonBudget {
		r.StoppedEarly = true
	}
}

func (s *sums) addShares(row Row, result mirror.Result) {
	s.correct.Add(row.Correct, row.weight)
	if row.Unanimous {
		s.unanimousWrong.Add(!row.Correct, row.weight)
	}

	answered := !result.Abstained && result.Answer != ""
	s.answered.Add(answered, row.weight)
	if answered {
		s.answeredWrong.Add(!row.Correct, row.weight)
	}

	s.escalated.Add(result.Escalated, row.weight)
	if result.Flipped != nil {
		s.flipped.Add(*result.Flipped, row.weight)
	}
}

// measure turns the rows and sums into estimates.
func (r *Result) measure() {
	s := &r.sums
	r.AccuracyInterval = s.correct.Interval()
	r.Accuracy = r.AccuracyInterval.Value
	r.UnanimousWrong = s.unanimousWrong.Optional()
	r.Flipped = s.flipped.Optional()
	if s.escalated.Hits > 0 {
		r.Escalated = s.escalated.Optional()
	}
	if r.hasThreshold() {
		r.Abstention = &Abstention{Answered: s.answered.Interval(), Wrong: s.answeredWrong.Interval()}
	}

	spent := s.spent
	r.Calls = ratio(spent.calls, spent.rows)
	r.Steps = ratio(spent.steps, spent.rows)
	r.Cost = ratio(spent.cost, spent.rows)
	r.InputTokens = ratio(spent.inputTokens, spent.rows)
	r.OutputTokens = ratio(spent.outputTokens, spent.rows)
	r.Tokens = ratio(spent.inputTokens+spent.outputTokens, spent.rows)
	r.Invalid = ratio(spent.invalid, spent.replies)

	r.Parts = s.parts.measure(r.hasThreshold())
	r.measureScores()
	r.Warnings = r.warnings()
}

// ratio returns part/whole, or 0 if whole is.
func ratio[T int | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// hasThreshold reports whether the method's last vote abstains below some confidence.
func (r *Result) hasThreshold() bool {
	last := cmp.Or(r.Part.Then, &r.Part.Task)
	return last.MinConfidence > 0 || last.Profile != nil && last.Profile.Guarantee != nil
}

func (r *Result) measureScores() {
	r.ECE = map[string]float64{}
	r.ECEFloor = map[string]float64{}
	r.Brier = map[string]float64{}
	r.AUROC = map[string]*float64{}
	r.Reliability = map[string][]calibrate.Bin{}

	weights := make([]float64, len(r.Rows))
	for i, row := range r.Rows {
		weights[i] = row.weight
	}
	for i, name := range Scores {
		outcomes := make([]calibrate.Outcome, len(r.Rows))
		for j, row := range r.Rows {
			outcomes[j] = calibrate.Outcome{Confidence: row.scores[i], Correct: row.Correct}
		}
		// The floor is the noise in a sample, so it takes no more rows than the sample is worth.
		r.ECEFloor[name] = calibrate.ECEFloor(stats.Resample(outcomes, weights, stats.EffectiveSize(weights)))

		all := stats.Resample(outcomes, weights, r.sums.spent.rows)
		r.ECE[name] = calibrate.ECE(all)
		r.Brier[name] = calibrate.Brier(all)
		r.Reliability[name] = calibrate.Reliability(all)
		r.AUROC[name] = nil
		if auroc, ok := calibrate.AUROC(all); ok {
			r.AUROC[name] = &auroc
		}
		if name == Confidence {
			r.ErrorCurve = stats.ErrorCurve(all)
		}
	}
}
