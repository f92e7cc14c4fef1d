package eval

import (
	"fmt"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// A Checklist is what a first checklist did to the replies that followed it. Most
// votes never reflect, so this sees far more than a comparison of whole votes.
type Checklist struct {
	// Method is the self whose replies, at the same indexes, had no checklist.
	Method string `json:"method"`
	All    Effect `json:"all"`
	// These split All by the answer that led when the checklist was written. A
	// checklist that only gives that answer away gains on one and loses on the other.
	LeaderRight Effect `json:"leader_right"`
	LeaderWrong Effect `json:"leader_wrong"`

	trials []trial
}

// A Pool is what one method's checklists did on one model, over several data sets.
type Pool struct {
	Key
	Checklist *Checklist `json:"checklist"`
}

// An Effect gives the shares of right replies with a checklist and without, as
// means over questions.
type Effect struct {
	Guided     float64        `json:"guided"`
	Plain      float64        `json:"plain"`
	Difference stats.Interval `json:"difference"`
}

// A trial is one question's first guided wave, beside self's replies.
type trial struct {
	right         map[int]bool // of the guided replies, by index
	leaderRight   bool
	guided, plain float64
}

// checklistOf sets r's guided replies against those of the self that drew the
// most. It returns nil if no question has both.
func (g *Group) checklistOf(r *Result, entries Source) (*Checklist, error) {
	var self *Result
	for _, s := range g.Results {
		if s.method() == mirror.MethodSelf && sameDraws(r, s) && (self == nil || s.Calls > self.Calls) {
			self = s
		}
	}
	if self == nil || r.sums.reflections.checklists == 0 {
		return nil, nil
	}
	waves := map[int]trial{}
	for e, err := range entries(r.Index, store.Traced) {
		if err != nil {
			return nil, err
		}
		if t := r.firstGuidedWave(e, self); len(t.right) > 0 {
			waves[e.Index] = t
		}
	}
	var trials []trial
	for e, err := range entries(self.Index, store.Traced) {
		if err != nil {
			return nil, err
		}
		t := waves[e.Index]
		var pair stats.Paired
		for _, call := range e.Result.Trace {
			if guided, ok := t.right[call.Index]; ok && call.Purpose == mirror.PurposeSample && call.Error == "" {
				pair.Add(guided, self.repliedRightly(e, call))
			}
		}
		if n := float64(pair.N()); n > 0 {
			t.guided, t.plain = float64(pair.Both+pair.OnlyA)/n, float64(pair.Both+pair.OnlyB)/n
			trials = append(trials, t)
		}
	}
	if len(trials) == 0 {
		return nil, nil
	}
	return newChecklist(self.Method, trials), nil
}

func newChecklist(self string, trials []trial) *Checklist {
	without := func(leaderRight bool) []trial {
		return slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.leaderRight == leaderRight })
	}
	return &Checklist{self, effectOf(trials), effectOf(without(false)), effectOf(without(true)), trials}
}

// checklists returns each reflection's checklist that could be measured.
func (ev *Evaluation) checklists() (each []Pool) {
	for _, f := range ev.Reflections {
		if f.Checklist != nil {
			each = append(each, Pool{f.Key, f.Checklist})
		}
	}
	return each
}

// pool puts together the questions of data sets on which the same methods met.
func (ev *Evaluation) pool() (pools []Pool) {
	for rest := ev.checklists(); len(rest) > 0; {
		head, sets := rest[0], 0
		var trials []trial
		rest = slices.DeleteFunc(rest, func(p Pool) bool {
			alike := p.Model == head.Model && p.Method == head.Method && p.Checklist.Method == head.Checklist.Method
			if alike {
				trials, sets = append(trials, p.Checklist.trials...), sets+1
			}
			return alike
		})
		if head.Dataset = "together"; sets > 1 {
			pools = append(pools, Pool{head.Key, newChecklist(head.Checklist.Method, trials)})
		}
	}
	return pools
}

// firstGuidedWave grades the replies that both r and self were bound to draw once
// r had a checklist. Whether later ones exist depends on how these fell, which
// would bias the comparison.
func (r *Result) firstGuidedWave(e store.Entry, self *Result) (t trial) {
	trace := e.Result.Trace
	start := slices.IndexFunc(trace, func(c mirror.Call) bool { return c.Purpose == mirror.PurposeGuided })
	if start < 0 || e.Result.Correct == nil {
		return t
	}
	from, width := trace[start].Index, r.Part.Settings.Wave
	tally := tallyOf(trace, 0, from)
	for _, s := range []mirror.Settings{r.Part.Settings, self.Part.Settings} {
		width = min(width, s.Stop.Needed(tally, s.Samples-from))
	}
	if !r.byPlurality() {
		width = 1 // its waves cannot be worked out, but each has a first reply
	}
	leader, _ := tally.Leader()
	t.right, t.leaderRight = map[int]bool{}, r.right(e, leader.Answer)
	for _, call := range trace[start:] {
		if call.Purpose == mirror.PurposeGuided && call.Index < from+width && call.Error == "" {
			t.right[call.Index] = r.repliedRightly(e, call)
		}
	}
	return t
}

// tallyOf counts the replies of a trace from one index up to another.
func tallyOf(trace []mirror.Call, from, to int) *vote.Tally {
	tally := new(vote.Tally)
	for _, call := range trace {
		reply := call.Purpose == mirror.PurposeSample || call.Purpose == mirror.PurposeGuided
		if reply && from <= call.Index && call.Index < to && call.Answer != "" {
			tally.Add(call.Answer, call.Answer) // an answer has one spelling in a trace
		}
	}
	return tally
}

func effectOf(trials []trial) (e Effect) {
	differences := make([]float64, len(trials))
	for i, t := range trials {
		e.Guided, e.Plain, differences[i] = e.Guided+t.guided, e.Plain+t.plain, t.guided-t.plain
	}
	n := float64(max(len(trials), 1))
	return Effect{e.Guided / n, e.Plain / n, stats.MeanDifference([]stats.Stratum{{Weight: 1, Differences: differences}})}
}

// sentence is the verdict on a checklist. Only a gain where the leader was wrong
// can mend a vote.
func (c *Checklist) sentence() string {
	all, right, wrong := c.All.Difference, c.LeaderRight.Difference, c.LeaderWrong.Difference
	finding := "shows no clear effect"
	switch {
	case all.High < 0:
		finding = "harms"
	case wrong.Low > 0 && right.High < 0:
		finding = "turns replies from the leading answer, right or wrong"
	case wrong.High < 0 && right.Low > 0:
		finding = "draws replies to the leading answer, right or wrong"
	case wrong.Low > 0 && all.Low > 0:
		finding = "helps"
	case all.Low > 0:
		finding = "raises accuracy, but not clearly where it could mend a vote"
	}
	text := fmt.Sprintf("Reply by reply, the checklist %s: on the %s that reflected, guided replies are %s plain ones (95%% interval %s)",
		finding, term.Count(all.N, "question"), distance(all.Value), span(all))
	const enough = 10 // the table has the rest
	if wrong.N >= enough {
		text += fmt.Sprintf(", and %s them on the %s whose leading answer was wrong (%s)", distance(wrong.Value), term.Int(wrong.N), span(wrong))
	}
	return text + "."
}

func (ev *Evaluation) checklistTable() *Table {
	t := ev.newTable("What the checklist does", "Against", "Leader", "Questions", "With it", "Without", "Points", "95% interval")
	t.Labels, t.Differences = t.Labels+2, true
	t.data = [][]any{{"dataset", "model", "method", "baseline", "leader", "guided", "plain", "questions", "difference", "difference_low", "difference_high"}}
	t.note(true, "These are the shares of right replies in the first wave after a checklist, and of self's at the same places. Leader is the answer that led by then.")
	t.note(true, "Real help is a gain where the leader was wrong, with no like loss where it was right. ~ may be noise; the intervals are not corrected for their number.")
	for _, f := range append(ev.checklists(), ev.Pools...) {
		c := f.Checklist
		for i, e := range []*Effect{&c.All, &c.LeaderRight, &c.LeaderWrong} {
			leader, d := [...]string{"any", "right", "wrong"}[i], &e.Difference
			if d.N == 0 {
				continue
			}
			t.data = append(t.data, append([]any{f.Dataset, f.Model, f.Method, c.Method, leader, e.Guided, e.Plain}, intervalData(d)...))
			shown := d.Low > 0 || d.High < 0
			figures := t.add(f.Key, c.Method, leader, term.Int(d.N), term.Percent(e.Guided), term.Percent(e.Plain), doubted(d.Value, shown), span(*d))
			figures[3].Best, figures[4].Span = shown, d
		}
	}
	return t.Table
}
