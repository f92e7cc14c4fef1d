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
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/look"
	"github.com/mirror/mirror/internal/term"
	"github.com/mirror/mirror/vote"
)

var (
	//go:embed page/report.html
	pageHTML string
	//go:embed page/report.css
	pageCSS string
	//go:embed page/report.js
	pageJS string
)

// Write writes the report: one page that loads nothing and runs no script but
// its own. It reads the entries again for the questions, a part at a time.
func Write(w io.Writer, ev *eval.Evaluation, entries eval.Source) error {
	return write(w, ev, entries, pageRoom)
}

func write(w io.Writer, ev *eval.Evaluation, entries eval.Source, r room) error {
	page := template.Must(template.New("").Funcs(template.FuncMap{
		"percent": term.Percent, "count": term.Count[int], "clean": term.Line, "settings": settingsOf,
		"split": func(sentence string) []string { return strings.SplitAfterN(sentence, ":", 2) },
	}).Parse(pageHTML))
	out, v := bufio.NewWriter(w), newView(ev)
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
	Legend                 []legendEntry
	StoppedEarly           bool
	Reliability, Tradeoffs []picture
}

type legendEntry struct {
	*eval.Result
	Series int // as the stylesheet numbers them
}

// A picture is a chart in both themes.
type picture struct {
	Title         string
	Light, Dark   template.URL
	Width, Height int
}

func newView(ev *eval.Evaluation) view {
	// A browser hashes text after it has made its line ends alike.
	css, js := strings.ReplaceAll(look.CSS+pageCSS, "\r", ""), strings.ReplaceAll(pageJS, "\r", "")
	v := view{Evaluation: ev, Tables: ev.Tables(), CSS: template.CSS(css), JS: template.JS(js)} //nolint:gosec // both are embedded
	v.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hashSource(css), hashSource(js))

	// Of several groups, the table that shows all at a glance comes first.
	if i := slices.IndexFunc(v.Tables, func(t *eval.Table) bool { return t.Name == "paper-accuracy" }); i > 0 {
		v.Tables = slices.Concat(v.Tables[i:i+1], v.Tables[:i], v.Tables[i+1:])
	}
	for _, g := range ev.Groups {
		gv := groupView{Group: g, Reliability: pictures(reliabilityCharts(ev, g)), Tradeoffs: pictures(tradeoffCharts(ev, g))}
		for _, r := range g.Results {
			gv.Legend = append(gv.Legend, legendEntry{r, lineOf(ev, r).hue + 1})
			gv.StoppedEarly = gv.StoppedEarly || r.StoppedEarly
		}
		v.Figures = append(v.Figures, gv)
	}
	return v
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func pictures(charts []chart) []picture {
	list := make([]picture, len(charts))
	for i, c := range charts {
		address := func(th theme) template.URL {
			return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(c.svg(th, false))) //nolint:gosec // drawn here
		}
		width, height := c.size()
		list[i] = picture{c.title, address(light), address(dark), int(width), int(height)}
	}
	return list
}

// settingsOf words the settings that shaped a result.
func settingsOf(r *eval.Result) string {
	p, s := r.Part, r.Part.Settings
	words := []string{"kind " + string(s.Kind), "temperature " + strconv.FormatFloat(*s.Temperature, 'g', -1, 64), fmt.Sprint("seed ", p.Seed)}
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(s.MaxTokens > 0, "at most %s a reply", term.Count(s.MaxTokens, "token"))
	add(s.Samples > 1 && s.Stop == vote.Never, "no early stop")
	add(s.Samples > 1 && s.Stop != vote.Never, "stop %s", s.Stop)
	add(s.Method == mirror.MethodMirror, "reflect %s, wave %d", s.Reflect, s.Wave)
	add(s.System != "", "a system prompt")
	add(p.Profile != nil, "a profile")
	add(p.MinConfidence > 0, "minimum confidence %v", p.MinConfidence)
	for _, m := range p.Models {
		add(m.Weights != "", "weights %.12s", m.Weights)
	}
	return strings.Join(words, ", ")
}
