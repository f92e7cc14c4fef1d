package eval

import (
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// A Reflection is what reflecting did for one result of the method mirror.
type Reflection struct {
	Key
	// Reflections counts them all. Checklists counts those that gave a usable
	// checklist, and NoDifference those that gave none and said nothing differed.
	Reflections  int `json:"reflections"`
	Checklists   int `json:"checklists"`
	NoDifference int `json:"no_difference"`

	// Against is the change from the most like result of the method self, and nil if there is none.
	Against *Change `json:"against"`
	// Chance is the change from one vote of self to another of the same size with
	// no reply in common. It is nil unless self drew twice as many replies.
	Chance *Change `json:"chance"`
	// Checklist compares single replies. It is nil unless self drew replies where
	// a checklist guided this method's.
	Checklist *Checklist `json:"checklist"`

	// Result is the result that reflected, and Baseline that of Against.
	Result   *Result `json:"-"`
	Baseline *Result `json:"-"`
}

// A Change counts the answers that went from wrong to right, and the reverse.
type Change struct {
	Method    string `json:"method"` // of the baseline, or of the replies that were split
	Questions int    `json:"questions"`
	Rescued   int    `json:"rescued"`
	Spoiled   int    `json:"spoiled"`
}

func newChange(from *Result, pair stats.Paired) *Change {
	return &Change{Method: from.Method, Questions: pair.N(), Rescued: pair.OnlyA, Spoiled: pair.OnlyB}
}

// reflect adds a Reflection for each result of the method mirror.
func (ev *Evaluation) reflect(entries Source) error {
	for _, g := range ev.Groups {
		for _, r := range g.Results {
			if r.method() != mirror.MethodMirror {
				continue
			}
			f, err := g.reflectionOf(r, entries)
			if err != nil {
				return err
			}
			ev.Reflections = append(ev.Reflections, f)
		}
	}
	return nil
}

func (g *Group) reflectionOf(r *Result, entries Source) (*Reflection, error) {
	checklist, err := g.checklistOf(r, entries)
	if err != nil {
		return nil, err
	}
	f := &Reflection{
		Key:          r.Key,
		Reflections:  r.sums.calls.reflections,
		Checklists:   r.sums.calls.checklists,
		NoDifference: r.sums.calls.noDifference,
		Checklist:    checklist,
		Result:       r,
		Baseline:     g.baseline(r),
	}
	if f.Baseline != nil {
		f.Against = newChange(f.Baseline, newComparison(r, f.Baseline).all)
	}

	size := r.Part.Settings.Samples
	double := first(g.Results, func(self *Result) bool {
		return self.sums.halves[size] != nil && self.byPlurality() && sameDraws(r, self)
	})
	if double != nil {
		f.Chance = newChange(double, *double.sums.halves[size])
	}
	return f, nil
}

// baseline returns the result of self, with the same first voter, that is most like r, or nil.
func (g *Group) baseline(r *Result) *Result {
	plain := filter(g.Results, func(other *Result) bool {
		return other.method() == mirror.MethodSelf && other.Part.Models[0] == r.Part.Models[0]
	})
	if len(plain) == 0 {
		return nil
	}
	return slices.MinFunc(plain, func(a, b *Result) int { return len(differencesOf(r, a)) - len(differencesOf(r, b)) })
}

// halves readies r to be split in two for each mirror of its group that has at
// most half its replies.
func (r *Result) halves(g *Group) map[int]*stats.Paired {
	settings := r.Part.Settings
	if r.method() != mirror.MethodSelf || settings.Stop != vote.Never {
		return nil
	}
	halves := map[int]*stats.Paired{}
	for _, other := range g.Results {
		size := other.Part.Settings.Samples
		if other.method() == mirror.MethodMirror && 2*size <= settings.Samples {
			halves[size] = new(stats.Paired)
		}
	}
	return halves
}

// leadsRightly reports whether the replies from one index up to another vote rightly.
func (r *Result) leadsRightly(e store.Entry, from, to int) bool {
	leader, ok := tallyOf(e.Result.Trace, from, to).Leader()
	return ok && r.right(e, leader.Answer)
}
