package eval

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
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

	// Against is the change from the method self, and nil if that was not run.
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

func (ev *Evaluation) reflect(entries Source) (err error) {
	for _, g := range ev.Groups {
		for _, r := range g.Results {
			if r.method() != mirror.MethodMirror {
				continue
			}
			sums, size := r.sums.reflections, r.Part.Settings.Samples
			f := &Reflection{
				Key: r.Key, Result: r, Baseline: g.baseline(r),
				Reflections: sums.all, Checklists: sums.checklists, NoDifference: sums.noDifference,
			}
			if f.Baseline != nil {
				f.Against = newChange(f.Baseline, pairUp(r, f.Baseline))
			}
			if split := first(g.Results, func(s *Result) bool { return s.sums.halves[size] != nil && s.byPlurality() && sameDraws(r, s) }); split != nil {
				f.Chance = newChange(split, *split.sums.halves[size])
			}
			if f.Checklist, err = g.checklistOf(r, entries); err != nil {
				return err
			}
			ev.Reflections = append(ev.Reflections, f)
		}
	}
	return nil
}

// baseline returns the result of self that is most like r, or nil.
func (g *Group) baseline(r *Result) *Result {
	self := func(s *Result) bool { return s.method() == mirror.MethodSelf && s.Part.Models[0] == r.Part.Models[0] }
	sized := func(s *Result) bool { return self(s) && s.Part.Settings.Samples == r.Part.Settings.Samples }
	drawn := func(s *Result) bool { return sized(s) && sameDraws(r, s) }
	stopped := func(s *Result) bool { return drawn(s) && s.Part.Settings.Stop == r.Part.Settings.Stop }
	return cmp.Or(first(g.Results, stopped), first(g.Results, drawn), first(g.Results, sized), first(g.Results, self))
}

// sameDraws reports whether two methods draw their unguided replies alike.
func sameDraws(a, b *Result) bool {
	x, y := a.Part.Settings, b.Part.Settings
	return *x.Temperature == *y.Temperature && x.MaxTokens == y.MaxTokens && x.System == y.System && x.AsIs == y.AsIs &&
		a.Part.Template == b.Part.Template && maps.Equal(x.Descriptions, y.Descriptions) &&
		x.Prompts.Sample == y.Prompts.Sample && slices.Equal(a.Part.Models, b.Part.Models)
}

type reflectionSums struct{ all, checklists, noDifference int }

func (s *reflectionSums) add(trace []mirror.Call) {
	for _, call := range trace {
		if call.Purpose != mirror.PurposeReflect {
			continue
		}
		s.all++
		if call.Checklist != "" {
			s.checklists++
		} else if strings.Contains(answer.Visible(call.Text), "<STOP!>") {
			s.noDifference++
		}
	}
}

// halves readies r to be split in two for each mirror of its group that has at
// most half its replies.
func (r *Result) halves(g *Group) map[int]*stats.Paired {
	settings := r.Part.Settings
	if settings.Method != mirror.MethodSelf || settings.Stop != vote.Never {
		return nil
	}
	halves := map[int]*stats.Paired{}
	for _, other := range g.Results {
		if size := other.Part.Settings.Samples; other.method() == mirror.MethodMirror && 2*size <= settings.Samples {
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
