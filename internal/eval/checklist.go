package eval

import (
	"fmt"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/store"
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
	// Faulty says that one of the two results has a grave fault.
	Faulty bool `json:"faulty"`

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
	for _, other := range g.Results {
		if other.method() == mirror.MethodSelf && sameDraws(r, other) && (self == nil || other.Calls > self.Calls) {
			self = other
		}
	}
	if self == nil || r.sums.calls.checklists == 0 {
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
		if t, ok := waves[e.Index].beside(self, e); ok {
			trials = append(trials, t)
		}
	}
	if len(trials) == 0 {
		return nil, nil
	}

	checklist := newChecklist(self.Method, trials)
	checklist.Faulty = r.hasGraveFault() || self.hasGraveFault()
	return checklist, nil
}

// firstGuidedWave grades the replies that both r and self were bound to draw once
// r had a checklist. Whether later ones exist depends on how these fell, which
// would bias the comparison.
func (r *Result) firstGuidedWave(e store.Entry, self *Result) trial {
	trace := e.Result.Trace
	start := slices.IndexFunc(trace, func(c mirror.Call) bool { return c.Purpose == mirror.PurposeGuided })
	if start < 0 || e.Result.Correct == nil {
		return trial{}
	}
	from := trace[start].Index
	tally := tallyOf(trace, 0, from)

	width := r.Part.Settings.Wave
	for _, s := range []mirror.Settings{r.Part.Settings, self.Part.Settings} {
		width = min(width, s.Stop.Needed(tally, s.Samples-from))
	}
	if !r.byPlurality() {
		width = 1 // its waves cannot be worked out, but each has a first reply
	}

	leader, _ := tally.Leader()
	t := trial{right: map[int]bool{}, leaderRight: r.right(e, leader.Answer)}
	for _, call := range trace[start:] {
		if call.Purpose == mirror.PurposeGuided && call.Index < from+width && call.Error == "" {
			t.right[call.Index] = r.repliedRightly(e, call)
		}
	}
	return t
}

// beside completes a trial with self's entry for its question. It reports false if
// self has no reply in the place of a guided one.
func (t trial) beside(self *Result, e store.Entry) (trial, bool) {
	var pair stats.Paired
	for _, call := range e.Result.Trace {
		guidedRight, ok := t.right[call.Index]
		if ok && call.Purpose == mirror.PurposeSample && call.Error == "" {
			pair.Add(guidedRight, self.repliedRightly(e, call))
		}
	}
	t.guided = ratio(pair.Both+pair.OnlyA, pair.N())
	t.plain = ratio(pair.Both+pair.OnlyB, pair.N())
	return t, pair.N() > 0
}

func newChecklist(self string, trials []trial) *Checklist {
	return &Checklist{
		Method:      self,
		All:         effectOf(trials),
		LeaderRight: effectOf(filter(trials, func(t trial) bool { return t.leaderRight })),
		LeaderWrong: effectOf(filter(trials, func(t trial) bool { return !t.leaderRight })),
		trials:      trials,
	}
}

func effectOf(trials []trial) Effect {
	var guided, plain float64
	all := stats.Stratum{Weight: 1}
	for _, t := range trials {
		guided += t.guided
		plain += t.plain
		all.Differences = append(all.Differences, t.guided-t.plain)
	}
	return Effect{
		Guided:     ratio(guided, float64(len(trials))),
		Plain:      ratio(plain, float64(len(trials))),
		Difference: stats.MeanDifference([]stats.Stratum{all}),
	}
}

// checklists returns each reflection's checklist that could be measured.
func (ev *Evaluation) checklists() []Pool {
	var each []Pool
	for _, f := range ev.Reflections {
		if f.Checklist != nil {
			each = append(each, Pool{Key: f.Key, Checklist: f.Checklist})
		}
	}
	return each
}

// pool puts together the questions of data sets on which the same methods met.
func (ev *Evaluation) pool() []Pool {
	meeting := func(p Pool) string { return fmt.Sprintf("%q %q %q", p.Model, p.Method, p.Checklist.Method) }
	var pools []Pool
	for _, sets := range split(ev.checklists(), meeting) {
		if len(sets) == 1 {
			continue
		}
		var trials []trial
		for _, set := range sets {
			trials = append(trials, set.Checklist.trials...)
		}
		pool := Pool{Key: sets[0].Key, Checklist: newChecklist(sets[0].Checklist.Method, trials)}
		pool.Dataset = "together"
		pool.Checklist.Faulty = slices.ContainsFunc(sets, func(set Pool) bool { return set.Checklist.Faulty })
		pools = append(pools, pool)
	}
	return pools
}

// claim says what the checklist does. Only a gain where the leader was wrong can mend a vote.
func (c *Checklist) claim() string {
	all := c.All.Difference.Sign()
	right := c.LeaderRight.Difference.Sign()
	wrong := c.LeaderWrong.Difference.Sign()
	switch {
	case all < 0:
		return "harms"
	case wrong > 0 && right < 0:
		return "turns replies from the leading answer, right or wrong"
	case wrong < 0 && right > 0:
		return "draws replies to the leading answer, right or wrong"
	case wrong < 0:
		return "harms where the leading answer is wrong"
	case wrong > 0 && all > 0:
		return "helps"
	case wrong > 0:
		return "helps where the leading answer is wrong, but not clearly in all"
	case all > 0:
		return "raises accuracy, but not clearly where it could mend a vote"
	}
	return "shows no clear effect"
}

func (c *Checklist) sentence() string {
	all := c.All.Difference
	text := fmt.Sprintf("Reply by reply, the checklist %s: on the %s that reflected, guided replies are %s",
		c.claim(), term.Count(all.N, "question"), standing(all, "plain ones"))

	const enough = 10 // the table has the rest
	if wrong := c.LeaderWrong.Difference; wrong.N >= enough || wrong.Sign() != 0 {
		text += fmt.Sprintf(", and %s them on the %s whose leading answer was wrong (%s)",
			distance(wrong.Value), term.Int(wrong.N), span(wrong))
	}
	return text + "."
}
