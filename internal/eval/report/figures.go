package report

import (
	"bytes"
	"fmt"
	"html"
	"io"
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
	"github.com/mirror/mirror/internal/eval"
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
func WriteReliability(guard atomicfile.Options, path string, series ...Series) error {
	c := reliabilityChart(eval.Confidence)
	for i, s := range series {
		c.lines = append(c.lines, line{name: s.Name, style: style{i, len(series)}, points: binPoints(s.Bins)})
	}
	return c.write(guard, path)
}

// WriteFigures writes every plot of the report into dir, and counts them.
func WriteFigures(guard atomicfile.Options, dir, format string, ev *eval.Evaluation) (n int, err error) {
	for i, g := range ev.Groups {
		prefix := ""
		if len(ev.Groups) > 1 {
			prefix = fmt.Sprintf("%d-%s-%s-", i+1, slug(g.Dataset), slug(g.Model))
		}
		for _, c := range slices.Concat(reliabilityCharts(ev, g), tradeoffCharts(ev, g), costCharts(ev, g)) {
			if err := c.write(guard, filepath.Join(dir, prefix+c.name+"."+format)); err != nil {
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

func (c chart) write(guard atomicfile.Options, path string) error {
	if err := CheckFigure(path); err != nil {
		return err
	}
	return guard.Write(path, func(w io.Writer) error {
		var canvas vg.CanvasWriterTo
		switch formatOf(path) {
		case "svg":
			_, err := w.Write(c.svg(light, true))
			return err
		case "png":
			canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(c.size(true)), vgimg.UseDPI(300))}
		default:
			canvas = vgpdf.New(c.size(true))
		}
		c.draw(draw.New(canvas), light, true)
		_, err := canvas.WriteTo(w)
		return err
	})
}

func (c chart) svg(th theme, alone bool) []byte {
	canvas := vgsvg.New(c.size(alone))
	c.draw(draw.New(canvas), th, alone)
	var b bytes.Buffer
	_, _ = canvas.WriteTo(&b) // a buffer takes all

	head, body, _ := strings.Cut(b.String(), "<g ")
	head = strings.Replace(head, "<svg ", `<svg role="img" `, 1)
	// Few machines have the font that the text was measured in; these have its widths.
	const font = "font-family:Liberation Sans"
	body = strings.ReplaceAll(body, font+";", font+",Arial,Helvetica,sans-serif;")
	return fmt.Appendf(nil, "%s<title>%s</title>\n<g %s", head, html.EscapeString(c.description()), body)
}
