package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/mirror/mirror/internal/eval"
)

// A theme holds the colours of package web.
type theme struct {
	background, text, grid, rule color.NRGBA
	series                       [6]color.NRGBA // the last is grey
	lightness                    float64        // of the colours that are made where those are too few
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16 & 0xff), G: uint8(hex >> 8 & 0xff), B: uint8(hex & 0xff), A: 0xff}
}

var light = theme{
	background: rgb(0xffffff),
	text:       rgb(0x5a6374),
	grid:       rgb(0xeef0f4),
	rule:       rgb(0x9ba5b7),
	series: [...]color.NRGBA{
		rgb(0x3d52d5), rgb(0xc2590a), rgb(0x0b8277), rgb(0xa93d9b), rgb(0x7a6c00), rgb(0x667085),
	},
	lightness: 0.55,
}

var dark = theme{
	background: rgb(0x181c25),
	text:       rgb(0x9ba5b7),
	grid:       rgb(0x222734),
	rule:       rgb(0x5a6374),
	series: [...]color.NRGBA{
		rgb(0x8f9fff), rgb(0xf7a35c), rgb(0x4fd1c0), rgb(0xe58fda), rgb(0xd3c65b), rgb(0x9ba5b7),
	},
	lightness: 0.76,
}

// A style tells one series from the others, by colour and by shape.
type style struct {
	index int // -1 for the baseline, which is grey
	of    int // how many series have a colour
}

// styleOf returns the style that a method has in every figure.
func styleOf(ev *eval.Evaluation, r *eval.Result) style {
	baseline := ""
	if i := slices.IndexFunc(ev.Results, (*eval.Result).Single); i >= 0 {
		baseline = ev.Results[i].Method
	}
	var coloured []string
	for _, other := range ev.Results {
		if other.Method != baseline && !slices.Contains(coloured, other.Method) {
			coloured = append(coloured, other.Method)
		}
	}
	return style{index: slices.Index(coloured, r.Method), of: len(coloured)}
}

func (s style) color(th theme) color.NRGBA {
	grey := len(th.series) - 1
	switch {
	case s.index < 0:
		return th.series[grey]
	case s.of <= grey:
		return th.series[s.index]
	}

	// Hues are evenly spaced from blue, and neighbours also differ in lightness.
	const blue = 4.7
	hue := blue + 2*math.Pi*float64(s.index)/float64(s.of)
	lightness := th.lightness + 0.16*(float64(s.index%2)-0.5)
	return oklch(lightness, 0.16, hue)
}

// oklch converts from a space in which equal steps look equal. The hue is in radians.
func oklch(lightness, chroma, hue float64) color.NRGBA {
	a := chroma * math.Cos(hue)
	b := chroma * math.Sin(hue)
	cube := func(x float64) float64 { return x * x * x }
	long := cube(lightness + 0.3963*a + 0.2158*b)
	medium := cube(lightness - 0.1056*a - 0.0639*b)
	short := cube(lightness - 0.0895*a - 1.2915*b)

	channel := func(linear float64) uint8 { return uint8(255 * math.Pow(min(max(linear, 0), 1), 1/2.2)) }
	return color.NRGBA{
		R: channel(4.0767*long - 3.3077*medium + 0.2310*short),
		G: channel(-1.2684*long + 2.6098*medium - 0.3413*short),
		B: channel(-0.0042*long - 0.7034*medium + 1.7076*short),
		A: 0xff,
	}
}

// shapes are regular polygons: a circle, a square, a triangle, a diamond and a triangle on its point.
var shapes = [...]struct {
	corners int
	turn    float64 // of the first corner, from the top
}{{24, 0}, {4, 1. / 8}, {3, 0}, {4, 0}, {3, 1. / 2}}

// outline returns the corners of the style's shape, with the area of a circle of that radius.
func (s style) outline(radius vg.Length) []vg.Point {
	shape := shapes[max(s.index, 0)%len(shapes)]
	step := 2 * math.Pi / float64(shape.corners)
	reach := radius * vg.Length(math.Sqrt(step/math.Sin(step)))
	corners := make([]vg.Point, shape.corners)
	for i := range corners {
		x, y := math.Sincos(2*math.Pi*shape.turn + float64(i)*step)
		corners[i] = vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(reach)
	}
	return corners
}

func (s style) class() string { return fmt.Sprintf("series-%d-of-%d", s.index+1, s.of) }

// css gives the style's class the colours and the shape that the charts draw.
func (s style) css() string {
	var corners []string
	for _, c := range s.outline(32) {
		corners = append(corners, fmt.Sprintf("%.0f%% %.0f%%", 50+c.X, 50-c.Y))
	}
	hex := func(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
	const rules = `.%[1]s { --series: %[2]s; --shape: polygon(%[3]s); }
@media screen and (prefers-color-scheme: dark) { .%[1]s { --series: %[4]s; } }
`
	return fmt.Sprintf(rules, s.class(), hex(s.color(light)), strings.Join(corners, ", "), hex(s.color(dark)))
}
