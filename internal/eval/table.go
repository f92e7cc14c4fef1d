package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

// A Table is some of an evaluation, worded for people. Its text is not escaped.
type Table struct {
	Name, Title string
	Header      []string
	// Labels is how many of the first columns name a row. The rest are figures.
	Labels int
	Rows   [][]Cell
	Notes  []string
	// Differences says that the spans are of differences, to be drawn beside 0.
	Differences bool

	// Whole is set where this table has only the first rows of each result.
	Whole *Table

	// briefRows, if set, is how many rows of each result it has unless it is asked for by name.
	briefRows int
	keys      []Key // of the rows
	// data, if set, is the table for programs: a header, then numbers in full.
	data [][]any
}

// A Cell is one value of a table.
type Cell struct {
	Text string
	Best bool // among those it competes with
	// Again says that the cell only repeats the name of the result above it.
	Again bool
	// Span is the interval that Text gives, where it is worth drawing.
	Span *stats.Interval
}

// layouts are the tables in their order.
var layouts = []struct {
	name  string
	build func(*Evaluation) *Table
}{
	{"accuracy", (*Evaluation).accuracyTable},
	{"comparisons", (*Evaluation).comparisonTable},
	{"fields", (*Evaluation).fieldTable},
	{"ratings", (*Evaluation).ratingTable},
	{"classes", (*Evaluation).classTable},
	{"confusions", (*Evaluation).confusionTable},
	{"reflection", (*Evaluation).reflectionTable},
	{"checklist", (*Evaluation).checklistTable},
	{"calibration", (*Evaluation).calibrationTable},
	{"scores", (*Evaluation).scoreTable},
	{"paper-accuracy", (*Evaluation).paperAccuracy},
	{"paper-ece", (*Evaluation).paperECE},
}

// TableNames lists the tables.
var TableNames = func() (names []string) {
	for _, l := range layouts {
		names = append(names, l.name)
	}
	return names
}()

// Tables returns the named tables whole, empty or not. With no name it returns all
// that have something to say, the long ones in brief. The paper's layouts are among
// them only if they gather several groups, or the run reflects as the paper does.
func (ev *Evaluation) Tables(names ...string) (tables []*Table) {
	build := func(name string) *Table {
		t := layouts[slices.Index(TableNames, name)].build(ev)
		t.Name = name
		return t
	}
	for _, name := range names {
		tables = append(tables, build(name))
	}
	if len(names) > 0 {
		return tables
	}
	paper := len(ev.Groups) > 1 || slices.ContainsFunc(ev.Results, func(r *Result) bool { return r.Part.Settings.Reflect == mirror.ReflectAlways })
	for _, name := range TableNames {
		if t := build(name); len(t.Rows) > 0 && (paper || !strings.HasPrefix(name, "paper-")) {
			tables = append(tables, t.brief())
		}
	}
	return tables
}

// brief returns t with only the first rows of each result.
func (t *Table) brief() *Table {
	brief, seen := *t, map[Key]int{}
	brief.Rows, brief.Whole = nil, t
	for i, key := range t.keys {
		if seen[key]++; seen[key] <= t.briefRows {
			brief.Rows = append(brief.Rows, t.Rows[i])
		}
	}
	if t.briefRows == 0 || len(brief.Rows) == len(t.Rows) {
		return t
	}
	brief.Notes = append(slices.Clone(t.Notes), fmt.Sprintf("These are the first %d of each method; --table %s gives more.", t.briefRows, t.Name))
	return &brief
}

// Subject names the model and the data set, as far as all results share them.
func (ev *Evaluation) Subject() string {
	models, datasets := ev.distinct()
	name := func(list []string, noun string) string {
		if len(list) == 1 {
			return list[0]
		}
		return term.Count(len(list), noun)
	}
	return name(models, "model") + " on " + name(datasets, "data set")
}

func (ev *Evaluation) distinct() (models, datasets []string) {
	return unique(ev.Groups, func(g *Group) string { return g.Model }), unique(ev.Groups, func(g *Group) string { return g.Dataset })
}

// models names those of all results, some of which may have no group of their own.
func (ev *Evaluation) models() []string {
	return unique(ev.Results, func(r *Result) string { return r.Model })
}

// unique returns the names of a list's items, each once, in order.
func unique[T any](list []T, name func(T) string) (names []string) {
	for _, item := range list {
		if n := name(item); !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return names
}

// A keyedTable is a table whose rows begin with a [Key], less what [Evaluation.Subject] says.
type keyedTable struct {
	*Table
	model, dataset bool
}

func (ev *Evaluation) newTable(title string, header ...string) keyedTable {
	models, datasets := ev.distinct()
	t := keyedTable{&Table{Title: title}, len(models) > 1, len(datasets) > 1}
	t.Header = t.labels(Key{Dataset: "Data", Model: "Model", Method: "Method"})
	t.Labels, t.Header = len(t.Header), append(t.Header, header...)
	return t
}

func (t keyedTable) labels(k Key) (labels []string) {
	if t.model {
		labels = append(labels, k.Model)
	}
	if t.dataset {
		labels = append(labels, k.Dataset)
	}
	return append(labels, k.Method)
}

// add adds a row, and returns its figures.
func (t keyedTable) add(k Key, texts ...string) []Cell {
	row := cells(append(t.labels(k), texts...)...)
	for i := range t.labels(k) {
		row[i].Again = t.briefRows > 0 && len(t.keys) > 0 && t.keys[len(t.keys)-1] == k
	}
	t.Rows, t.keys = append(t.Rows, row), append(t.keys, k)
	return row[t.Labels:]
}

func cells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// note adds a note, if it applies and is not there yet.
func (t *Table) note(applies bool, note string) {
	if applies && !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}

// none stands for a figure that does not exist.
const none = "-"
