package review

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// An Import says what came of a sheet's rows. Each message begins with its line.
type Import struct {
	// Added counts new labels, Changed those that replaced another, and Same those that were stored already.
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Same    int `json:"same"`
	Empty   int `json:"empty"`
	// Refused says why each label that could not be read was not taken.
	Refused []string `json:"refused"`
	// Changes gives the old and the new label of each row that Changed counts.
	Changes []string `json:"changes,omitempty"`
	// Outdated names the labels that were not taken because they have been corrected since.
	Outdated []string `json:"outdated,omitempty"`
	// Readings says how the values taken were read, once for each that was not typed in canonical form.
	Readings []string `json:"readings,omitempty"`
	// Notes are choices made in reading the file that the user should hear of.
	Notes []string `json:"-"`
}

// Import stores the labels of a sheet, all at once, but for those that it refuses
// and those that have been corrected since.
func (r *Review) Import(ctx context.Context, path string, stdin io.Reader) (Import, error) {
	in, err := table.Open(path, stdin, append([]string{RowColumn}, r.labelColumns()...))
	if err != nil {
		return Import{}, llm.AsInvalid(err)
	}
	defer in.Close()
	rows, err := readRows(ctx, in)
	if err != nil {
		return Import{}, cmp.Or[error](context.Cause(ctx), llm.AsInvalid(err))
	}

	lr, err := r.newLineReader(ctx, sheet{in, rows})
	if err != nil {
		return Import{}, err
	}
	lines, scanned, err := lr.readAll(ctx)
	if err != nil {
		return Import{}, err
	}

	var im Import
	err = r.take(ctx, func() (*store.Step, error) {
		past, err := r.history(ctx)
		if err != nil {
			return nil, err
		}
		im = scanned
		labels := r.merge(&im, in, lines, past)
		if labels == nil {
			return nil, nil
		}
		return &store.Step{Labels: labels}, nil
	})
	return im, err
}

// readAll reads each labelled row, and reports on the others. A row of the run
// that has two different labels gets neither.
func (lr *lineReader) readAll(ctx context.Context) ([]line, Import, error) {
	im := Import{Refused: []string{}, Notes: lr.in.Notes}
	var lines []line
	first := map[int]line{}
	disputed := map[int]bool{}

	for _, row := range lr.rows {
		if !lr.labelled(row) {
			if strings.TrimSpace(lr.keyText(row)) != "" {
				im.Empty++
			}
			continue
		}

		l, err := lr.read(ctx, row)
		earlier, twice := first[l.label.Row]
		switch {
		case llm.IsInvalid(err):
			im.Refused = append(im.Refused, lr.in.Where(row.Line)+": "+err.Error())
		case err != nil:
			return nil, im, err
		case !twice:
			first[l.label.Row] = l
			lines = append(lines, l)
		case earlier.label.Answer != l.label.Answer:
			disputed[l.label.Row] = true
			im.Refused = append(im.Refused, fmt.Sprintf("%s: %s gives the same row another label; keep one",
				lr.in.Where(row.Line), lr.in.Place(earlier.number)))
		}
	}
	return slices.DeleteFunc(lines, func(l line) bool { return disputed[l.label.Row] }), im, nil
}

// merge returns the labels to store, and adds to im what came of each line. The
// caller holds the lock.
func (r *Review) merge(im *Import, in *table.Reader, lines []line, past history) (labels []store.Label) {
	told := map[string]bool{}
	for _, l := range lines {
		label := l.label
		where := in.Where(l.number)
		old, labelled := r.labels[label.Row]
		// An old sheet has too few marks, even if it once brought its label back.
		marks := past.times(label.Row, label.Answer)

		switch {
		case !labelled:
			im.Added++
		case old.Answer == label.Answer:
			im.Same++
			continue
		case l.marks < marks:
			im.Outdated = append(im.Outdated, fmt.Sprintf(
				"%s: row %d keeps %s, which corrected this sheet's %s; to go back, begin its %s with %s",
				where, label.Row+1, r.form.differing(old.Answer, label.Answer),
				r.form.differing(label.Answer, old.Answer), LabelColumn, strings.Repeat(insist, marks)))
			continue
		default:
			im.Changed++
			im.Changes = append(im.Changes, fmt.Sprintf("%s: changed row %d from %s to %s", where, label.Row+1,
				r.form.differing(old.Answer, label.Answer), r.form.differing(label.Answer, old.Answer)))
			label.Audit = label.Audit && old.Audit // a vote once seen stays seen
		}

		labels = append(labels, label)
		for _, reading := range l.read {
			if !told[reading] {
				told[reading] = true
				im.Readings = append(im.Readings, where+": "+reading)
			}
		}
	}
	return labels
}

// differing quotes an answer for a message. Of a record it gives the fields in
// which it differs from another.
func (f *form) differing(given, other string) string {
	mine, theirs := f.values(given), f.values(other)
	var fields []string
	for _, fd := range f.fields {
		if mine[fd.Name] != theirs[fd.Name] {
			fields = append(fields, fmt.Sprintf("%s %.40q", fd.Name, mine[fd.Name]))
		}
	}
	if fields == nil || given == "" || other == "" {
		return fmt.Sprintf("%.60q", cmp.Or(given, untold))
	}
	return strings.Join(fields, ", ")
}

// A history holds every answer that each row has been given, the earliest first.
type history map[int][]string

func (r *Review) history(ctx context.Context) (history, error) {
	steps, err := r.st.Steps(ctx, r.run.ID, 0)
	past := history{}
	for _, step := range steps {
		for _, label := range step.Labels {
			past[label.Row] = append(past[label.Row], label.Answer)
		}
	}
	return past, err
}

// times returns how often a row has been given an answer.
func (h history) times(row int, answer string) (n int) {
	for _, given := range h[row] {
		if given == answer {
			n++
		}
	}
	return n
}
