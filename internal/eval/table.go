package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror"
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
	// Counts is set where Text is a number of questions that the report can list.
	Counts *Selection
}

// A Selection is some of a result's questions.
type Selection struct {
	Of *Result
	// Filter is "failed", "rescued", "spoiled", "gained", "lost" or "confused".
	Filter string
	// Against is the result that the questions were gained or lost against.
	Against *Result
	// Confusion is the place of their confusion among those of the result, from 1.
	Confusion int
}

// link says which questions the cell counts, unless there are none.
func (c *Cell) link(questions Selection) {
	if c.Text != "0" {
		c.Counts = &questions
	}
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
var TableNames = tableNames()

func tableNames() []string {
	var names []string
	for _, layout := range layouts {
		names = append(names, layout.name)
	}
	return names
}

// Tables returns the named tables whole, empty or not. With no name it returns all
// that have something to say, the long ones in brief. The paper's layouts are among
// them only if they gather several groups, or the run reflects as the paper does.
func (ev *Evaluation) Tables(names ...string) []*Table {
	var tables []*Table
	if len(names) > 0 {
		for _, name := range names {
			tables = append(tables, ev.table(name))
		}
		return tables
	}

	reflectsAlways := func(r *Result) bool { return r.Part.Settings.Reflect == mirror.ReflectAlways }
	likePaper := len(ev.Groups) > 1 || slices.ContainsFunc(ev.Results, reflectsAlways)
	for _, name := range TableNames {
		if strings.HasPrefix(name, "paper-") && !likePaper {
			continue
		}
		if t := ev.table(name); len(t.Rows) > 0 {
			tables = append(tables, t.brief())
		}
	}
	return tables
}

func (ev *Evaluation) table(name string) *Table {
	t := layouts[slices.Index(TableNames, name)].build(ev)
	t.Name = name
	if ev.Weighted {
		t.note("Counts are of labelled rows. In shares and means, each is weighted by the rows that it stands for.")
	}
	return t
}

// brief returns t with only the first rows of each result.
func (t *Table) brief() *Table {
	var rows [][]Cell
	seen := map[Key]int{}
	for i, key := range t.keys {
		seen[key]++
		if seen[key] <= t.briefRows {
			rows = append(rows, t.Rows[i])
		}
	}
	if t.briefRows == 0 || len(rows) == len(t.Rows) {
		return t
	}

	brief := *t
	brief.Rows = rows
	brief.Whole = t
	brief.Notes = slices.Clone(t.Notes)
	brief.note(fmt.Sprintf("These are the first %d of each method; --table %s gives more.", t.briefRows, t.Name))
	return &brief
}

// A keyedTable is a table whose rows begin with a [Key], less what [Evaluation.Subject] says.
type keyedTable struct {
	*Table
	namesModel, namesDataset bool
}

// newTable returns a table whose columns are the key's, any further labels, and the figures.
func (ev *Evaluation) newTable(title string, labels []string, figures ...string) keyedTable {
	t := keyedTable{
		Table:        &Table{Title: title},
		namesModel:   len(ev.groupModels()) > 1,
		namesDataset: len(ev.datasets()) > 1,
	}
	key := t.keyTexts(Key{Dataset: "Data", Model: "Model", Method: "Method"})
	t.Header = slices.Concat(key, labels, figures)
	t.Labels = len(key) + len(labels)
	return t
}

func (t keyedTable) keyTexts(k Key) []string {
	var texts []string
	if t.namesModel {
		texts = append(texts, k.Model)
	}
	if t.namesDataset {
		texts = append(texts, k.Dataset)
	}
	return append(texts, k.Method)
}

// add adds a row with the texts that follow its key, and returns its figures.
func (t keyedTable) add(k Key, texts ...string) []Cell {
	key := t.keyTexts(k)
	row := cells(slices.Concat(key, texts)...)
	again := t.briefRows > 0 && len(t.keys) > 0 && t.keys[len(t.keys)-1] == k
	for i := range key {
		row[i].Again = again
	}
	t.Rows = append(t.Rows, row)
	t.keys = append(t.keys, k)
	return row[t.Labels:]
}

func cells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// note adds a note, unless it is there already.
func (t *Table) note(note string) {
	if !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}
