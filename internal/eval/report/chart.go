package report

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
)

// A chart says what to draw, and nothing of where or in which colours.
type chart struct {
	name, title string // the name is part of a file's
	x, y        axis
	summary     []string // of each line, for one who cannot see it
	wide        bool
	diagonal    bool
	lines       []line
}

type axis struct {
	label    string
	min, max float64
	percent  bool
	log      bool
}

// A line is one series of points, joined in their order.
type line struct {
	name   string
	style  style
	result *eval.Result // that it shows, if any
	dashed bool
	points []point
}

type point struct {
	x, y      float64
	radius    vg.Length
	low, high float64 // of a bar around y, unless they are equal
}

// description names the chart, and says what it shows.
func (c chart) description() string {
	return term.Line(strings.Join(append([]string{c.title}, c.summary...), ". ") + ".")
}

func (c chart) size(alone bool) (width, height vg.Length) {
	if c.wide {
		return 310, 210 + c.legendHeight(alone)
	}
	return 240, 230 + c.legendHeight(alone)
}

// legendHeight is the room under the axes, where a legend can hide no point.
func (c chart) legendHeight(alone bool) vg.Length {
	if !alone {
		return 0
	}
	return vg.Length(11*len(c.lines) + 4)
}

// draw draws the chart. Where it stands alone, it has its title and a legend.
func (c chart) draw(canvas draw.Canvas, th theme, alone bool) {
	p := plot.New()
	p.BackgroundColor = th.background
	p.Add(newGrid(th))
	if c.diagonal {
		p.Add(&plotter.Line{
			XYs:       plotter.XYs{{}, {X: 1, Y: 1}},
			LineStyle: draw.LineStyle{Color: th.rule, Width: 0.75, Dashes: []vg.Length{2, 2}},
		})
	}

	legend := newLegend(th)
	for _, l := range c.lines {
		drawn := stroke{line: l, color: l.style.color(th)}
		p.Add(drawn)
		if alone {
			legend.Add(term.Clip(l.name, 36), drawn)
		}
	}
	if alone {
		p.Title.Text = c.title
		p.Title.TextStyle.Font = sans(11)
		p.Title.TextStyle.Color = th.text
		p.Title.Padding = 6
	}
	c.x.apply(&p.X, th)
	c.y.apply(&p.Y, th)

	canvas.SetColor(th.background)
	canvas.Fill(canvas.Path())
	p.Draw(draw.Crop(canvas, 4, -10, 4+c.legendHeight(alone), -8))
	legend.Draw(draw.Crop(canvas, 46, 0, 6, 0))
}

func newGrid(th theme) *plotter.Grid {
	pen := draw.LineStyle{Color: th.grid, Width: 0.75}
	return &plotter.Grid{Vertical: pen, Horizontal: pen}
}

func newLegend(th theme) plot.Legend {
	legend := plot.NewLegend()
	legend.TextStyle.Font = sans(8.5)
	legend.TextStyle.Color = th.text
	legend.Left = true
	legend.ThumbnailWidth = 14
	legend.Padding = 1
	return legend
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (a axis) apply(to *plot.Axis, th theme) {
	to.Min = a.min
	to.Max = a.max
	to.Width = 0
	to.Padding = 6

	to.Label.Text = a.label
	to.Label.TextStyle.Font = sans(9.5)
	to.Label.TextStyle.Color = th.text
	to.Label.Padding = 4

	to.Tick.Label.Font = sans(9)
	to.Tick.Label.Color = th.text
	to.Tick.Length = 0
	to.Tick.Width = 0
	to.Tick.Marker = a
	if a.log {
		to.Scale = plot.LogScale{}
		to.Tick.Marker = plot.TickerFunc(logTicks)
	}
}

// step returns the distance between ticks: 1, 2 or 5 times a power of ten.
func (a axis) step() float64 {
	least := (a.max - a.min) / 6
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	factors := []float64{1, 2, 5, 10}
	return unit * factors[slices.IndexFunc(factors, func(f float64) bool { return f*unit >= least })]
}

// rounded returns the axis widened to whole ticks.
func (a axis) rounded() axis {
	step := a.step()
	a.min = math.Floor(a.min/step+slack) * step
	a.max = math.Ceil(a.max/step-slack) * step
	return a
}

// slack keeps a value that lies on a tick from slipping past it by rounding.
const slack = 1e-9

// Ticks implements [plot.Ticker].
func (a axis) Ticks(_, _ float64) (ticks []plot.Tick) {
	step := a.step()
	for i := math.Ceil(a.min/step - slack); i <= a.max/step+slack; i++ {
		value := min(math.Abs(i*step), a.max)
		label := strconv.FormatFloat(value, 'g', 6, 64)
		if a.percent {
			label = strconv.FormatFloat(100*value, 'g', 6, 64) + "%"
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: label})
	}
	return ticks
}

// logTicks marks the powers of ten and, where there is room, their doubles and halves.
func logTicks(low, high float64) (ticks []plot.Tick) {
	factors := []float64{1, 2, 5}
	if high/low > 200 {
		factors = factors[:1]
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
		for _, f := range factors {
			if value := f * math.Pow(10, power); low <= value && value <= high {
				label := strconv.FormatFloat(value, 'f', max(0, -int(power)), 64)
				ticks = append(ticks, plot.Tick{Value: value, Label: label})
			}
		}
	}
	return ticks
}

// A stroke is a line in its colour.
type stroke struct {
	line
	color color.NRGBA
}

func (s stroke) pen() draw.LineStyle {
	style := draw.LineStyle{Color: s.color, Width: 1.3}
	if s.dashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	return style
}

func (s stroke) dot(c *draw.Canvas, at vg.Point, radius vg.Length) {
	tint := s.color
	tint.A = 0xc0 // points often overlap
	corners := s.style.outline(radius)
	for i := range corners {
		corners[i] = corners[i].Add(at)
	}
	c.FillPolygon(tint, corners)
}

// Plot implements [plot.Plotter].
func (s stroke) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	path := make([]vg.Point, len(s.points))
	for i, pt := range s.points {
		path[i] = vg.Point{X: x(pt.x), Y: y(pt.y)}
		if pt.low != pt.high {
			c.StrokeLine2(s.pen(), x(pt.x), y(pt.low), x(pt.x), y(pt.high))
		}
		s.dot(&c, path[i], pt.radius)
	}
	c.StrokeLines(s.pen(), path)
}

// Thumbnail implements [plot.Thumbnailer].
func (s stroke) Thumbnail(c *draw.Canvas) {
	middle := c.Center()
	c.StrokeLine2(s.pen(), c.Min.X, middle.Y, c.Max.X, middle.Y)
	s.dot(c, middle, 2.5)
}
