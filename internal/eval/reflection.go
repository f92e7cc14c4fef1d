package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/stats"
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

func (ev *Evaluation) reflect() {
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
			if split := first(g.Results, func(s *Result) bool { return s.sums.halves[size] != nil && sameDraws(r, s) }); split != nil {
				f.Chance = newChange(split, *split.sums.halves[size])
			}
			ev.Reflections = append(ev.Reflections, f)
		}
	}
}

// baseline returns the result of self that is most like r, or nil.
func (g *Group) baseline(r *Result) *Result {
	self := func(s *Result) bool { return s.method() == mirror.MethodSelf }
	sized := func(s *Result) bool { return self(s) && s.Part.Settings.Samples == r.Part.Settings.Samples }
	drawn := func(s *Result) bool { return sized(s) && sameDraws(r, s) }
	stopped := func(s *Result) bool { return drawn(s) && s.Part.Settings.Stop == r.Part.Settings.Stop }
	return cmp.Or(first(g.Results, stopped), first(g.Results, drawn), first(g.Results, sized), first(g.Results, self))
}

// sameDraws reports whether two methods draw their unguided replies alike.
func sameDraws(a, b *Result) bool {
	x, y := a.Part.Settings, b.Part.Settings
	return *x.Temperature == *y.Temperature && x.MaxTokens == y.MaxTokens && x.System == y.System &&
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

// A splitter holds votes among some of an entry's replies.
type splitter struct{ *answer.Reader }

// splitter readies r to be split in two for each mirror of its group that has at
// most half its replies. It returns nil if there is none.
func (r *Result) splitter(g *Group) (*splitter, error) {
	settings := r.Part.Settings
	if settings.Method != mirror.MethodSelf || settings.Stop != vote.Never {
		return nil, nil
	}
	r.sums.halves = map[int]*stats.Paired{}
	for _, other := range g.Results {
		if size := other.Part.Settings.Samples; other.method() == mirror.MethodMirror && 2*size <= settings.Samples {
			r.sums.halves[size] = new(stats.Paired)
		}
	}
	if len(r.sums.halves) == 0 {
		return nil, nil
	}
	reader, err := answer.NewReader(settings.Format)
	return &splitter{reader}, err
}

// right reports whether the replies from one index up to another vote rightly.
func (s *splitter) right(e store.Entry, from, to int) bool {
	var tally vote.Tally
	for _, call := range e.Result.Trace {
		if from <= call.Index && call.Index < to && call.Answer != "" {
			tally.Add(call.Answer, call.Text) // an answer has one spelling in a trace
		}
	}
	leader, ok := tally.Leader()
	switch {
	case !ok:
		return false
	case leader.Key == e.Result.Answer:
		return *e.Result.Correct
	case *e.Result.Correct:
		return false
	}
	// Keys are not stored, and two spellings may be one answer: read both again.
	known, err := s.Known(e.Question, e.Known)
	given, ok := s.Read(e.Question, leader.Answer)
	return err == nil && ok && given.Key == known.Key
}
