package report

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/stats"
)

// FigureFormats are the formats that a figure can be written in.
var FigureFormats = []string{"svg", "png", "pdf"}

// CheckFigure refuses a path whose extension is not one of [FigureFormats].
func CheckFigure(path string) error {
	if !slices.Contains(FigureFormats, formatOf(path)) {
		return fmt.Errorf("the name %s shows no format for a figure; end it in .svg, .png or .pdf", path)
	}
	return nil
}

func formatOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// A Series is one line of a reliability diagram.
type Series struct {
	Name string
	Bins []calibrate.Bin
}

// WriteReliability writes a reliability diagram in the format of path's extension.
func WriteReliability(path string, series ...Series) error {
	c := reliabilityChart(eval.Confidence)
	for i, s := range series {
		c.lines = append(c.lines, line{name: s.Name, style: style{i, len(series)}, points: binPoints(s.Bins)})
	}
	return c.write(path)
}

// WriteFigures writes every plot of the report into dir, and counts them.
func WriteFigures(dir, format string, ev *eval.Evaluation) (n int, err error) {
	for i, g := range ev.Groups {
		prefix := ""
		if len(ev.Groups) > 1 {
			prefix = fmt.Sprintf("%d-%s-%s-", i+1, slug(g.Dataset), slug(g.Model))
		}
		for _, c := range slices.Concat(reliabilityCharts(ev, g), tradeoffCharts(ev, g), costCharts(ev, g)) {
			if err := c.write(filepath.Join(dir, prefix+c.name+"."+format)); err != nil {
				return n, err
			}
			n++
		}
	}
	return n, nil
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// slug returns the end of a name, as any file system takes it.
func slug(name string) string {
	name = unsafeInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[max(0, len(name)-40):], "-")
}

func (c chart) write(path string) error {
	if err := CheckFigure(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) (err error) {
		var canvas vg.CanvasWriterTo
		switch formatOf(path) {
		case "svg":
			_, err = w.Write(c.svg(light, true))
			return err
		case "png":
			canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(c.size(true)), vgimg.UseDPI(300))}
		default:
			canvas = vgpdf.New(c.size(true))
		}
		c.draw(draw.New(canvas), light, true)
		_, err = canvas.WriteTo(w)
		return err
	})
}

func (c chart) svg(th theme, alone bool) []byte {
	canvas := vgsvg.New(c.size(alone))
	c.draw(draw.New(canvas), th, alone)
	var b bytes.Buffer
	_, _ = canvas.WriteTo(&b) // a buffer takes all
	head, body, _ := strings.Cut(b.String(), "<g ")
	// Few machines have the font that the text was measured in; these have its widths.
	body = strings.ReplaceAll(body, "font-family:Liberation Sans;", "font-family:Liberation Sans,Arial,Helvetica,sans-serif;")
	return fmt.Appendf(nil, "%s<title>%s</title>\n<g %s", strings.Replace(head, "<svg ", `<svg role="img" `, 1), html.EscapeString(c.description()), body)
}

// lineOf returns a result's line without its points.
func lineOf(ev *eval.Evaluation, r *eval.Result) line {
	return line{name: r.Marked(), style: styleOf(ev, r), result: r, dashed: r.StoppedEarly}
}

func reliabilityChart(score string) chart {
	return chart{
		name: "reliability-" + score, title: "Reliability of " + score, diagonal: true,
		x: axis{label: "mean " + score, max: 1}, y: axis{label: "accuracy", max: 1, percent: true},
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

func reliabilityCharts(ev *eval.Evaluation, g *eval.Group) (charts []chart) {
	for _, score := range eval.Scores {
		c := reliabilityChart(score)
		for _, r := range overlaid(g) {
			l := lineOf(ev, r)
			l.points = binPoints(r.Reliability[score])
			c.lines = append(c.lines, l)
			c.summary = append(c.summary, fmt.Sprintf("%s is %.1f points from the diagonal on average", r.Method, 100*r.ECE[score]))
		}
		charts = append(charts, c)
	}
	return charts
}

// binPoints gives each bin an area that follows its size, and leaves out those
// under 1% of the questions.
func binPoints(bins []calibrate.Bin) (points []point) {
	total := 0
	for _, b := range bins {
		total += b.Count
	}
	for _, b := range bins {
		if 100*b.Count >= total {
			points = append(points, point{x: b.Confidence, y: b.Accuracy, radius: vg.Length(10 * math.Sqrt(float64(b.Count)/float64(total)))})
		}
	}
	return points
}

// accuracyChart sets each line's accuracy against what it spent. The axis holds every line.
func accuracyChart(of string, x axis, lines []line, spent func(*eval.Result) float64) chart {
	c := chart{name: "accuracy-by-" + of, title: "Accuracy against " + of, wide: true, x: x, y: axis{label: "accuracy", min: 1, percent: true}}
	c.summary = []string{"Each figure is set against the " + x.label}
	for _, l := range lines {
		in := l.result.AccuracyInterval
		l.points = []point{{x: spent(l.result), y: in.Value, radius: 4, low: in.Low, high: in.High}}
		c.lines, c.y.min, c.y.max = append(c.lines, l), min(c.y.min, in.Low), max(c.y.max, in.High)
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
	cost := func(r *eval.Result) float64 { return eval.CostQuestions * r.Cost }
	x := axis{label: "cost of " + term.Count(eval.CostQuestions, "question"), min: math.Inf(1), log: true}
	lines := make([]line, len(priced))
	for i, r := range priced {
		lines[i] = line{name: r.Method, style: styleOf(ev, r), result: r}
		if slices.ContainsFunc(priced, func(other *eval.Result) bool { return !slices.Contains(g.Results, other) }) {
			lines[i].name, lines[i].style = r.Method+" of "+r.Model, style{i, len(priced)}
		}
		x.min, x.max = min(x.min, cost(r)/2), max(x.max, 2*cost(r))
	}
	return []chart{accuracyChart("cost", x, lines, cost)}
}

// tradeoffCharts shows what accuracy costs in calls, and what abstaining buys.
func tradeoffCharts(ev *eval.Evaluation, g *eval.Group) []chart {
	calls := axis{label: "calls per question", max: 1}
	risk := chart{
		name: "error-by-answered", title: "Error against the share answered", wide: true,
		x: axis{label: "questions answered", max: 1, percent: true}, y: axis{label: "wrong among the answered", max: 0.01, percent: true},
	}
	at := func(p stats.CurvePoint) string {
		return term.Percent(p.Error) + " wrong with " + term.Percent(p.Answered) + " answered"
	}
	for _, r := range g.Results {
		l := lineOf(ev, r)
		for _, p := range r.ErrorCurve {
			l.points = append(l.points, point{x: p.Answered, y: p.Error, radius: 2.2})
			risk.y.max = max(risk.y.max, p.Error)
		}
		risk.lines, calls.max = append(risk.lines, l), max(calls.max, 1.05*r.Calls)
		if n := len(r.ErrorCurve); n > 0 {
			risk.summary = append(risk.summary, fmt.Sprintf("%s: from %s to %s", r.Method, at(r.ErrorCurve[0]), at(r.ErrorCurve[n-1])))
		}
	}
	risk.y = risk.y.rounded()
	return []chart{accuracyChart("calls", calls, risk.lines, func(r *eval.Result) float64 { return r.Calls }), risk}
}
