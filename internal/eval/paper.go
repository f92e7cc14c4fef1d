package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror"
)

// paperAccuracy has a row for each model and method, and a column for each data set.
func (ev *Evaluation) paperAccuracy() *Table {
	datasets := ev.datasets()
	t := &Table{
		Title:  "Accuracy in %, in the paper's layout",
		Header: append([]string{"Model", "Method"}, datasets...),
		Labels: 2,
	}
	t.note("A lead in this table may be noise; the paired differences tell.")

	for _, ofModel := range split(ev.Results, func(r *Result) string { return r.Model }) {
		var rows [][]Cell
		for _, ofMethod := range split(ofModel, func(r *Result) string { return r.Method }) {
			row := cells(ofMethod[0].Model, ofMethod[0].Method)
			for _, dataset := range datasets {
				cell := Cell{Text: none}
				if r := first(ofMethod, func(r *Result) bool { return r.Dataset == dataset }); r != nil {
					cell.Text = fmt.Sprintf("%.1f", 100*r.Accuracy)
				}
				row = append(row, cell)
			}
			rows = append(rows, row)
		}
		for i := range datasets {
			markBest(rows, t.Labels+i, slices.Max)
		}
		t.Rows = append(t.Rows, rows...)
	}
	return t
}

// paperECE has the five scores of each group's rivals, and counts their wins.
func (ev *Evaluation) paperECE() *Table {
	t := &Table{
		Title:  "ECE, in the paper's layout",
		Header: slices.Concat([]string{"Model", "Data", "Method"}, paperScores, []string{"Wins"}),
		Labels: 3,
	}
	t.note("A win is the lowest ECE of a score, shared with no other method. It is no test of significance.")
	if slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.StoppedEarly }) {
		t.note("Methods that stopped early are left out.")
	}

	rivals := ev.rivals()
	wins := map[string]int{}
	for _, g := range ev.Groups {
		t.addRivals(g, rivals, wins)
	}

	if len(ev.Groups) > 1 && len(rivals) > 1 {
		var totals []string
		for _, method := range rivals {
			totals = append(totals, fmt.Sprintf("%s %d", method, wins[method]))
		}
		t.note("Wins in all: " + strings.Join(totals, ", ") + ".")
	}
	return t
}

// addRivals adds the row of each rival in a group, and adds its wins to those so far.
func (t *Table) addRivals(g *Group, rivals []string, wins map[string]int) {
	present := filter(rivals, func(method string) bool { return g.find(method) != nil })
	var rows [][]Cell
	for _, method := range present {
		r := g.find(method)
		row := cells(g.Model, g.Dataset, method)
		for _, name := range paperScores {
			row = append(row, Cell{Text: r.scored(decimal(r.ECE[name]))})
		}
		rows = append(rows, row)
		if r.Failed > 0 {
			t.note(failedNote)
		}
	}

	won := make([]int, len(rows))
	for i := range paperScores {
		if best := markBest(rows, t.Labels+i, slices.Min); len(best) == 1 {
			won[best[0]]++
		}
	}
	for i, row := range rows {
		wins[present[i]] += won[i]
		cell := Cell{Text: none}
		if len(rows) > 1 {
			cell.Text = strconv.Itoa(won[i])
		}
		t.Rows = append(t.Rows, append(row, cell))
	}
}

// rivals returns the methods whose five scores compete: votes that never stopped
// early. Beside mirror, self enters only at the budget nearest to it in calls.
func (ev *Evaluation) rivals() []string {
	methodOf := func(r *Result) string { return r.Method }
	early := unique(filter(ev.Results, func(r *Result) bool { return r.StoppedEarly }), methodOf)
	full := filter(ev.Results, func(r *Result) bool { return r.Votes() && !slices.Contains(early, r.Method) })

	reflecting := first(full, func(r *Result) bool { return r.method() == mirror.MethodMirror })
	plain := filter(full, func(r *Result) bool { return r.method() == mirror.MethodSelf })
	if reflecting != nil && len(plain) > 0 {
		gap := func(r *Result) float64 { return math.Abs(float64(r.Part.Settings.Samples) - reflecting.Calls) }
		nearest := slices.MinFunc(plain, func(a, b *Result) int { return cmp.Compare(gap(a), gap(b)) })
		full = filter(full, func(r *Result) bool {
			return r.method() != mirror.MethodSelf || r.Method == nearest.Method
		})
	}
	return unique(full, methodOf)
}

// markBest marks the best figures of a column as they are printed, and returns
// their rows. A figure with no rival is not marked.
func markBest(rows [][]Cell, column int, bestOf func([]float64) float64) []int {
	var figures []float64
	var places []int
	for i, row := range rows {
		if x, err := strconv.ParseFloat(row[column].Text, 64); err == nil {
			figures = append(figures, x)
			places = append(places, i)
		}
	}
	if len(figures) < 2 {
		return nil
	}

	var best []int
	for i, x := range figures {
		if x == bestOf(figures) {
			rows[places[i]][column].Best = true
			best = append(best, places[i])
		}
	}
	return best
}
