package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/stats"
)

// lineOf returns a result's line without its points.
func lineOf(ev *eval.Evaluation, r *eval.Result) line {
	return line{name: r.Marked(), style: styleOf(ev, r), result: r, dashed: r.StoppedEarly}
}

func reliabilityChart(score string) chart {
	return chart{
		name:     "reliability-" + score,
		title:    "Reliability of " + score,
		diagonal: true,
		x:        axis{label: "mean " + score, max: 1},
		y:        axis{label: "accuracy", max: 1, percent: true},
	}
}

// overlaid returns the results that reliability diagrams show. A single reply,
// whose scores are all alike, is among them only where there is no other.
func overlaid(g *eval.Group) []*eval.Result {
	if rest := slices.DeleteFunc(slices.Clone(g.Results), (*eval.Result).Single); len(rest) > 0 {
		return rest
	}
	return g.Results
}

func reliabilityCharts(ev *eval.Evaluation, g *eval.Group) []chart {
	var charts []chart
	for _, score := range eval.Scores {
		c := reliabilityChart(score)
		for _, r := range overlaid(g) {
			l := lineOf(ev, r)
			l.points = binPoints(r.Reliability[score])
			c.lines = append(c.lines, l)

			summary := fmt.Sprintf("%s is %.1f points from the diagonal on average", r.Method, 100*r.ECE[score])
			c.summary = append(c.summary, summary)
		}
		charts = append(charts, c)
	}
	return charts
}

// binPoints gives each bin an area that follows its size, and leaves out those
// under 1% of the questions.
func binPoints(bins []calibrate.Bin) []point {
	total := 0
	for _, b := range bins {
		total += b.Count
	}

	var points []point
	for _, b := range bins {
		if 100*b.Count >= total {
			radius := 10 * math.Sqrt(float64(b.Count)/float64(total))
			points = append(points, point{x: b.Confidence, y: b.Accuracy, radius: vg.Length(radius)})
		}
	}
	return points
}

// accuracyChart sets each line's accuracy against what it spent. The axis holds every line.
func accuracyChart(of string, x axis, lines []line, spent func(*eval.Result) float64) chart {
	c := chart{
		name:    "accuracy-by-" + of,
		title:   "Accuracy against " + of,
		wide:    true,
		x:       x,
		y:       axis{label: "accuracy", min: 1, percent: true},
		summary: []string{"Each figure is set against the " + x.label},
	}
	for _, l := range lines {
		in := l.result.AccuracyInterval
		l.points = []point{{x: spent(l.result), y: in.Value, radius: 4, low: in.Low, high: in.High}}
		c.lines = append(c.lines, l)
		c.y.min = min(c.y.min, in.Low)
		c.y.max = max(c.y.max, in.High)
		c.summary = append(c.summary, fmt.Sprintf("%s: %s at %.4g", l.name, term.Percent(in.Value), spent(l.result)))
	}
	c.y = c.y.rounded()
	return c
}

// costCharts shows what accuracy costs in money on a group's data set, for every
// model. It returns none without prices.
func costCharts(ev *eval.Evaluation, g *eval.Group) []chart {
	priced := ev.Priced(g.Dataset)
	if len(priced) == 0 {
		return nil
	}
	severalModels := slices.ContainsFunc(priced, func(r *eval.Result) bool { return !slices.Contains(g.Results, r) })
	cost := func(r *eval.Result) float64 { return eval.CostQuestions * r.Cost }

	x := axis{label: "cost of " + term.Count(eval.CostQuestions, "question"), min: math.Inf(1), log: true}
	var lines []line
	for i, r := range priced {
		l := line{name: r.Method, style: styleOf(ev, r), result: r}
		if severalModels {
			l.name += " of " + r.Model
			l.style = style{index: i, of: len(priced)}
		}
		lines = append(lines, l)
		x.min = min(x.min, cost(r)/2)
		x.max = max(x.max, 2*cost(r))
	}
	return []chart{accuracyChart("cost", x, lines, cost)}
}

// tradeoffCharts shows what accuracy costs in calls, and what abstaining buys.
func tradeoffCharts(ev *eval.Evaluation, g *eval.Group) []chart {
	x := axis{label: "calls per question", max: 1}
	var lines []line
	for _, r := range g.Results {
		lines = append(lines, lineOf(ev, r))
		x.max = max(x.max, 1.05*r.Calls)
	}
	calls := func(r *eval.Result) float64 { return r.Calls }
	return []chart{accuracyChart("calls", x, lines, calls), errorChart(lines)}
}

// errorChart sets each line's error against the share of the questions that it answers.
func errorChart(lines []line) chart {
	c := chart{
		name:  "error-by-answered",
		title: "Error against the share answered",
		wide:  true,
		x:     axis{label: "questions answered", max: 1, percent: true},
		y:     axis{label: "wrong among the answered", max: 0.01, percent: true},
	}
	describe := func(p stats.CurvePoint) string {
		return term.Percent(p.Error) + " wrong with " + term.Percent(p.Answered) + " answered"
	}

	for _, l := range lines {
		curve := l.result.ErrorCurve
		for _, p := range curve {
			l.points = append(l.points, point{x: p.Answered, y: p.Error, radius: 2.2})
			c.y.max = max(c.y.max, p.Error)
		}
		c.lines = append(c.lines, l)
		if n := len(curve); n > 0 {
			summary := fmt.Sprintf("%s: from %s to %s", l.result.Method, describe(curve[0]), describe(curve[n-1]))
			c.summary = append(c.summary, summary)
		}
	}
	c.y = c.y.rounded()
	return c
}
