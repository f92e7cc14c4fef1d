package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/vote"
)

// A Preview tells what a question would take.
type Preview struct {
	// Prompt is the text of the first call.
	Prompt string
	// MinCalls is the cost of a unanimous vote. No vote exceeds MaxCalls, but by
	// short calls: at most MaxRestatements for unclear replies, and MaxComparisons for
	// answers that may be the same. Each maximum includes the vote of [Config.Then].
	MinCalls, MaxCalls, MaxRestatements, MaxComparisons int
	// Warnings are those that every result will carry.
	Warnings []string
}

// Preview checks a question, and tells what [Solver.Answer] would do with it. Like
// [Config.Resolve], it needs no models. A pair need not be given in both orders.
func (c Config) Preview(q Question) (Preview, error) {
	c, err := c.Resolve()
	if err != nil {
		return Preview{}, err
	}
	return newSolver(c).preview(q)
}

func (s *Solver) preview(q Question) (Preview, error) {
	q.Swapped = cmp.Or(q.Swapped, q.Text())
	p, err := s.newPoll(q)
	if err != nil {
		return Preview{}, err
	}
	c := p.config
	view := Preview{
		Prompt:   prompt.Slots{Question: p.posed(p.text)}.Fill(c.Prompts.Sample),
		MinCalls: c.fewestReplies(),
		MaxCalls: c.Samples,
		Warnings: slices.Clone(p.warnings),
	}
	if c.Restate == RestateUnsure {
		view.MaxComparisons = kind.MaxComparisons(p.kind, c.Samples)
		if !p.kind.Traits().Prose {
			view.MaxRestatements = c.Samples
		}
	}

	switch {
	case c.Method != MethodMirror:
	case c.Reflect == ReflectAlways: // a reflection follows each reply but the first
		view.MinCalls += view.MinCalls - 1
		view.MaxCalls += view.MaxCalls - 1
	case c.Stop == vote.Never && c.Wave > 1: // one stands between each two waves
		view.MaxCalls += (c.Samples - 1) / c.Wave
	default: // at worst, waves of one follow the first that can hold dissent
		view.MaxCalls += max(0, c.Samples-max(p.waveSize(), 2))
	}

	if s.then != nil {
		second, err := s.then.preview(q.second())
		if err != nil {
			return Preview{}, err
		}
		view.MaxCalls += second.MaxCalls
		view.MaxRestatements += second.MaxRestatements
		view.MaxComparisons += second.MaxComparisons
		view.Warnings = append(view.Warnings, second.Warnings...)
	}
	return view, nil
}

// fewestReplies returns how many replies a unanimous vote takes.
func (c Config) fewestReplies() int {
	if c.Method == MethodDirect {
		return c.seats()
	}
	return max(vote.Lead{}.Needed(c.Stop, c.Samples), min(c.seats(), c.Samples))
}

const repeatsItself = "at temperature 0 a model repeats itself, so its equal replies count once; try 0.7"

// warnings tells of resolved settings that are valid, but defeat their purpose.
func (c Config) warnings() []string {
	var warnings []string
	if *c.Temperature == 0 && c.Samples > len(c.Panel) && c.Method != MethodDirect {
		warnings = append(warnings, repeatsItself)
	}
	if c.Then != nil && c.Profile != nil && c.Profile.Guarantee == nil && c.MinConfidence == 0 {
		warnings = append(warnings, "the profile has no threshold, so only questions with no answer are handed on; "+
			"fit it with a target for errors, or give a minimum confidence")
	}
	if peak := c.peakConfidence(); peak < c.MinConfidence {
		const format = "confidence cannot pass %.3f with these settings, so every result will abstain; " +
			"lower the minimum of %v, or draw more replies with no early stop"
		warnings = append(warnings, fmt.Sprintf(format, peak, c.MinConfidence))
	}
	return warnings
}

// peakConfidence returns that of a unanimous vote.
func (c Config) peakConfidence() float64 {
	peak := 1.0
	if c.Method != MethodDirect {
		replies := c.fewestReplies()
		peak = vote.Confidence(float64(replies), replies)
	}
	if c.Profile != nil {
		peak, _ = c.Profile.Apply(peak)
	}
	return peak
}
