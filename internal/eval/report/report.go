// Package report draws an evaluation: as one HTML page, and as figures.
package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the page
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/web"
)

var (
	//go:embed page/report.html
	pageHTML string
	//go:embed page/report.css
	pageCSS string
	//go:embed page/report.js
	pageJS string
	//go:embed page/question.js
	questionJS string
	//go:embed page/data.js
	dataJS string
	//go:embed page/address.js
	addressJS string
)

// Write writes the report: one page that loads nothing and runs no script but
// its own. It reads the entries again for the questions, a part at a time.
func Write(w io.Writer, ev *eval.Evaluation, entries eval.Source) error {
	return write(w, ev, entries, pageRoom)
}

func write(w io.Writer, ev *eval.Evaluation, entries eval.Source, r room) error {
	page := template.Must(template.New("").Funcs(template.FuncMap{
		"percent":  term.Percent,
		"count":    term.Count[int],
		"clean":    term.Line,
		"settings": settingsOf,
		"scale":    scaleOf,
		"split":    func(sentence string) []string { return strings.SplitAfterN(sentence, ": ", 2) },
		"address":  func(s *eval.Selection) template.URL { return addressOf(ev, s) },
	}).Parse(pageHTML))

	out := bufio.NewWriter(w)
	v := newView(ev)
	if err := page.ExecuteTemplate(out, "top", v); err != nil {
		return err
	}
	if err := writeQuestions(out, ev, entries, r); err != nil {
		return err
	}
	if err := page.ExecuteTemplate(out, "end", v); err != nil {
		return err
	}
	return out.Flush()
}

// A view is what the page's template is given.
type view struct {
	*eval.Evaluation
	Policy  string
	CSS     template.CSS
	JS      template.JS
	Tables  []*eval.Table
	Figures []groupView
}

type groupView struct {
	*eval.Group
	Cost, Reliability, Tradeoffs gallery
}

// A gallery is some charts under one legend.
type gallery struct {
	Legend       []legendEntry
	StoppedEarly bool
	Pictures     []picture
}

type legendEntry struct {
	*eval.Result
	Name, Class string
	style       style
}

// A picture is a chart in both themes.
type picture struct {
	Title, Alt    string
	Light         template.URL
	Dark          template.Srcset
	Width, Height int
}

func newView(ev *eval.Evaluation) view {
	v := view{Evaluation: ev, Tables: ev.Tables()}
	// Of several groups, the table that shows all at a glance comes first.
	if i := slices.IndexFunc(v.Tables, func(t *eval.Table) bool { return t.Name == "paper-accuracy" }); i > 0 {
		v.Tables = slices.Concat(v.Tables[i:i+1], v.Tables[:i], v.Tables[i+1:])
	}

	css := web.CSS + pageCSS
	for _, g := range ev.Groups {
		figures := groupView{
			Group:       g,
			Cost:        newGallery(costCharts(ev, g)),
			Reliability: newGallery(reliabilityCharts(ev, g)),
			Tradeoffs:   newGallery(tradeoffCharts(ev, g)),
		}
		for _, l := range slices.Concat(figures.Cost.Legend, figures.Tradeoffs.Legend) {
			if rule := l.style.css(); !strings.Contains(css, rule) {
				css += rule
			}
		}
		v.Figures = append(v.Figures, figures)
	}

	// A browser hashes text after it has made its line ends alike.
	css = strings.ReplaceAll(css, "\r", "")
	js := strings.ReplaceAll(`"use strict";`+web.JS+dataJS+addressJS+questionJS+pageJS, "\r", "")
	v.CSS = template.CSS(css) //nolint:gosec // the project's own
	v.JS = template.JS(js)    //nolint:gosec // the project's own
	v.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hashSource(css), hashSource(js))
	return v
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// newGallery takes charts that have the same lines.
func newGallery(charts []chart) gallery {
	var g gallery
	if len(charts) == 0 {
		return g
	}
	for _, l := range charts[0].lines {
		g.Legend = append(g.Legend, legendEntry{Result: l.result, Name: l.name, Class: l.style.class(), style: l.style})
		g.StoppedEarly = g.StoppedEarly || l.dashed
	}
	for _, c := range charts {
		g.Pictures = append(g.Pictures, pictureOf(c))
	}
	return g
}

func pictureOf(c chart) picture {
	address := func(th theme) string {
		return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(c.svg(th, false))
	}
	width, height := c.size(false)
	return picture{
		Title:  c.title,
		Alt:    c.description(),
		Light:  template.URL(address(light)),   //nolint:gosec // drawn here
		Dark:   template.Srcset(address(dark)), //nolint:gosec // drawn here
		Width:  int(width),
		Height: int(height),
	}
}

// A scale places the intervals of a table, in percent of their column's width.
type scale struct{ min, max float64 }

// scaleOf returns the scale that holds a table's intervals, and 0 if they are differences.
func scaleOf(t *eval.Table) scale {
	s := scale{math.Inf(1), math.Inf(-1)}
	if t.Differences {
		s = scale{}
	}
	for _, row := range t.Rows {
		for _, cell := range row {
			if cell.Span != nil {
				s.min = min(s.min, cell.Span.Low)
				s.max = max(s.max, cell.Span.High)
			}
		}
	}
	return s
}

// At places a value.
func (s scale) At(x float64) string {
	return fmt.Sprintf("%.1f%%", 100*(x-s.min)/max(s.max-s.min, 1e-9))
}
