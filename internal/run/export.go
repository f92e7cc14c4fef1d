package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/vote"
)

// An Export is a file of rows with their results. It must be closed.
type Export struct {
	// Keep, if set, picks the entries to write.
	Keep func(store.Entry) bool
	// More, if set, gives an entry's result as JSON output is to have it, and a
	// cell for each of MoreColumns. Those are named as under the default prefix.
	More        func(store.Entry) (result any, cells []any)
	MoreColumns []string

	w         *table.Writer
	fields    []record.Field
	units     bool // some answer has one
	sentences bool // likewise
	panel     bool // several models voted
	chain     bool // a second vote took the rows that abstained
}

// NewExport begins the output for rows of a layout.
func NewExport(to table.Destination, in table.Layout) (*Export, error) {
	w, err := to.Create(in, nil)
	return &Export{w: w}, err
}

// Close discards a file that was not written whole.
func (x *Export) Close() error { return x.w.Close() }

// Write writes a part's entries, which it may read twice, and puts the file in place.
func (x *Export) Write(part store.Part, entries iter.Seq2[store.Entry, error]) error {
	x.panel = len(part.Models) > 1
	x.chain = part.Then != nil
	x.fields = record.Fields(part.Settings.Schema)
	if x.fields == nil {
		x.fields = fieldsGiven(entries)
	}
	if kind.TraitsOf(part.Settings.Format).Units {
		x.units, x.sentences = wordsGiven(entries)
	}
	x.w.Prefix = cmp.Or(part.Prefix, table.DefaultPrefix)
	columns := x.columns()
	x.w.Added = withPrefix(x.w.Prefix, append(columns, x.MoreColumns...))

	for e, err := range entries {
		if err != nil {
			return err
		}
		if x.Keep != nil && !x.Keep(e) {
			continue
		}
		var result any = e.Result
		var more []any
		if x.More != nil {
			result, more = x.More(e)
		}
		if err := x.w.Write(RowOf(e.Item), result, append(x.cells(e.Result), more...)); err != nil {
			return err
		}
	}
	return x.w.Commit()
}

// wordsGiven reports whether some answer came with a unit, and whether one came with a sentence.
func wordsGiven(entries iter.Seq2[store.Entry, error]) (units, sentences bool) {
	for e, err := range entries {
		if err != nil || units && sentences { // a fault shows again when they are written
			break
		}
		units = units || e.Result.Unit != ""
		sentences = sentences || e.Result.Sentence != ""
	}
	return units, sentences
}

// fieldsGiven returns the fields of records that no schema describes.
func fieldsGiven(entries iter.Seq2[store.Entry, error]) (fields []record.Field) {
	seen := map[string]bool{}
	for e, err := range entries { // a fault shows again when they are written
		value := gjson.Parse(e.Result.Answer)
		if err != nil || fields == nil && e.Result.Answer != "" && (e.Result.Fields == nil || !value.IsObject()) {
			break
		}
		for name := range value.ForEach {
			if value.IsObject() && !seen[name.Str] && len(fields) < record.MaxFields {
				fields = append(fields, record.Field{Path: []string{name.Str}})
				seen[name.Str] = true
			}
		}
	}
	return fields
}

// ColumnsReplaced returns the columns of earlier results that a plan's take the
// place of. It fails if they would take that of a column of the user's own.
func ColumnsReplaced(plan *task.Plan, in table.Layout) (replaced []string, err error) {
	prefix := cmp.Or(plan.Input.Prefix, table.DefaultPrefix)
	x := Export{units: true, sentences: true, panel: len(plan.Voters) > 1, chain: plan.Then != nil}
	x.fields = record.Fields(plan.Vote.Schema)
	columns := x.columns()
	added := withPrefix(prefix, columns)
	for _, name := range in.Columns {
		if in.Replaces(prefix, added, name) {
			replaced = append(replaced, name)
		}
	}

	byReview := withPrefix(prefix, []string{"mirror_final", "mirror_source"})
	return replaced, in.CheckAdded(append(added, byReview...))
}

// withPrefix renames columns that have the default prefix.
func withPrefix(prefix string, columns []string) (renamed []string) {
	for _, name := range columns {
		renamed = append(renamed, prefix+strings.TrimPrefix(name, table.DefaultPrefix))
	}
	return renamed
}

// columns names the cells of [Export.cells], under the default prefix.
func (x *Export) columns() []string {
	columns := []string{
		"mirror_answer", "mirror_confidence", "mirror_abstained", "mirror_votes",
		"mirror_samples", "mirror_correct", "mirror_error",
	}
	if x.units {
		columns = slices.Insert(columns, 1, "mirror_unit")
	}
	if x.sentences {
		columns = append(columns, "mirror_sentence")
	}
	if x.panel {
		columns = append(columns, "mirror_voters")
	}
	if x.chain {
		columns = append(columns, "mirror_escalated")
	}
	for _, f := range x.fields {
		columns = append(columns, "mirror."+f.Name(), "mirror."+f.Name()+".agreement")
	}
	return columns
}

func (x *Export) cells(r mirror.Result) []any {
	votes := table.Summary(Votes(r.Votes))
	cells := []any{r.Answer, r.Confidence, r.Abstained, votes, r.Samples, r.Correct, table.Summary(r.Error)}
	if x.units {
		cells = slices.Insert(cells, 1, any(r.Unit))
	}
	if x.sentences {
		cells = append(cells, table.Summary(r.Sentence))
	}
	if x.panel {
		cells = append(cells, table.Summary(strings.Join(Voters(r.Voters), "; ")))
	}
	if x.chain {
		cells = append(cells, r.Escalated)
	}
	for _, f := range x.fields {
		cells = append(cells, f.In(r.Answer), agreement(r, f.Pointer()))
	}
	return cells
}

// Cells returns what a table may hold of a result, but for a record's fields. Each
// cell is under the name of its column without the prefix, such as "answer".
func Cells(r mirror.Result) map[string]table.Cell {
	x := Export{units: true, sentences: true, panel: true, chain: true}
	columns := x.columns()
	cells := map[string]table.Cell{}
	for i, value := range x.cells(r) {
		text, _ := json.Marshal(value) // NaN leaves the cell empty
		cells[strings.TrimPrefix(columns[i], table.DefaultPrefix+"_")] = table.CellOf(gjson.ParseBytes(text))
	}
	return cells
}

// agreement returns the share of the replies that agree with a field, or with the
// most doubted of its parts. It is nil for a field that casts no vote.
func agreement(r mirror.Result, field string) *float64 {
	var shares []float64
	for pointer, share := range r.Fields {
		if strings.HasPrefix(pointer+"/", field+"/") || strings.HasPrefix(field, pointer+"/") {
			shares = append(shares, share)
		}
	}
	if shares == nil {
		return nil
	}
	return new(slices.Min(shares))
}

// Voters writes how each of a panel voted, as "openai/gpt-6-luna: 18 (3)".
func Voters(voters []mirror.VoterResult) []string {
	lines := make([]string, len(voters))
	for i, v := range voters {
		lines[i] = v.Model + ": " + cmp.Or(Votes(v.Votes), "no vote")
	}
	return lines
}

// Votes writes a tally as "18 (6), 26 (1)".
func Votes(votes []vote.Count) string {
	parts := make([]string, len(votes))
	for i, v := range votes {
		parts[i] = fmt.Sprintf("%s (%d)", v.Answer, v.Count)
	}
	return strings.Join(parts, ", ")
}
