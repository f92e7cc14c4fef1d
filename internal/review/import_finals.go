package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// A finalReader finds what a person has changed in a sheet that [Review.WriteFinal] wrote.
type finalReader struct {
	sheet
	review *Review
	past   history
	job    jobCells
	typing dataset.Typing
}

// finalCells returns where a sheet has the results of the review's run.
func (r *Review) finalCells(l table.Layout) jobCells {
	return jobCells{l, cmp.Or(r.part.Prefix, table.DefaultPrefix)}
}

// has reports whether a job's results have a part, such as "final".
func (j jobCells) has(part string) bool { return j.inObjects() || j.index(part) >= 0 }

func (r *Review) newFinalReader(ctx context.Context, s sheet, job jobCells) (*finalReader, error) {
	var cells []table.Cell
	for _, row := range s.rows {
		cells = append(cells, job.cell(row, "final"))
	}
	past, err := r.history(ctx)
	return &finalReader{s, r, past, job, dataset.TypingOf(s.in.Layout, cells)}, err
}

// importFinals stores the changes in a finished sheet. Such a sheet does not name its
// run, and another's answers must not pass for a person's labels. So it goes to the
// review that leaves the fewest of its lines unexplained.
func (r *Review) importFinals(ctx context.Context, s sheet, im *Import) error {
	job := r.finalCells(s.in.Layout)
	if !job.has("source") {
		return llm.Invalid("%s has no column %s_source; "+
			"import a sheet that 'mirror runs export' wrote, with its columns as they were", s.in.Name, job.prefix)
	}
	best, err := r.readFinals(ctx, s, job)
	if err != nil {
		return err
	}

	reviewed, err := r.st.Reviewed(ctx)
	if err != nil {
		return err
	}
	for _, id := range reviewed {
		if id == r.run.ID || best.unexplained == 0 {
			continue
		}
		other, err := r.openOther(ctx, id)
		if other == nil || llm.IsInvalid(err) {
			continue
		}
		if err != nil {
			return err
		}
		theirs, err := other.readFinals(ctx, s, job)
		if err != nil {
			return err
		}
		if theirs.unexplained < best.unexplained {
			best = theirs
		}
	}

	im.Refused = append(im.Refused, best.refused...)
	for i := range best.lines {
		best.lines[i].finished = true
	}
	return r.storeLines(ctx, best.review, s, best.lines, im)
}

// A finalReading is a finished sheet as one review reads it.
type finalReading struct {
	review  *Review
	lines   []line
	refused []string
	// unexplained counts the lines that the review could not have written.
	unexplained int
}

func (r *Review) readFinals(ctx context.Context, s sheet, job jobCells) (finalReading, error) {
	reading := finalReading{review: r}
	fr, err := r.newFinalReader(ctx, s, job)
	if err != nil {
		return reading, err
	}
	index, err := r.newRowIndex(ctx, s.in.Layout)
	if err != nil {
		return reading, err
	}

	var im Import
	var outdated []line
	read := newLineSet(s.in, &im)
	for i, row := range s.rows {
		found := index.find(row, i)
		if len(found) == 0 {
			reading.unexplained++
			refusal := llm.Invalid("no row of run %s has these cells; put back what the export had", r.run.ID)
			_ = read.add(row, line{}, refusal) // it returns no refusal
			continue
		}

		// Of rows with the same cells, it is taken for one that it could be unchanged.
		at := max(slices.IndexFunc(found, func(at int) bool { return fr.unchanged(row, at) }), 0)
		l, ok, err := fr.read(ctx, row, found[at])
		if !ok && err == nil {
			continue
		}
		if l.kept && l.marks == 0 && err == nil {
			outdated = append(outdated, l)
			continue
		}
		if err != nil || fr.past.times(l.label.Row, l.label.Answer) == 0 {
			reading.unexplained++
		}
		if err := read.add(row, l, err); err != nil {
			return reading, err
		}
	}
	reading.lines = append(read.undisputed(), outdated...)
	reading.refused = im.Refused
	return reading, nil
}

// candidates returns the final answers that the review may have written for a row, given
// the line's source: its labels, and then its other answers.
func (fr *finalReader) candidates(row table.Row, at int) (labels, others []string) {
	others = []string{""}
	switch fr.job.cell(row, "source").Text {
	case sourceVote:
		others = append(others, fr.review.rows[at].vote, fr.job.cell(row, "answer").String())
	case sourceColumn:
		others = append(append(others, fr.review.rows[at].column), fr.past.planned[at]...)
	case sourceLearned:
		others = append(others, fr.past.planned[at]...)
	}
	return fr.past.labels[at], others
}

// fieldCell returns a line's cell for a field of the final answer, if the sheet has that column.
func (fr *finalReader) fieldCell(row table.Row, fd field) (table.Cell, bool) {
	column := fr.job.index("final." + fd.Name)
	return cellAt(fr.in.Layout, row, column), column >= 0
}

func holdsField(cell table.Cell, fd field, record string) bool {
	return table.Alike(table.CellOf(gjson.ParseBytes(fd.In(record))), cell)
}

// spells returns a test of whether a line has an answer as its final one.
func (fr *finalReader) spells(row table.Row) func(answer string) bool {
	return func(answer string) bool {
		for _, fd := range fr.review.form.fields {
			if cell, ok := fr.fieldCell(row, fd); ok && !holdsField(cell, fd, answer) {
				return false
			}
		}
		return table.Alike(table.Cell{Text: answer}, fr.job.cell(row, "final"))
	}
}

// unchanged reports whether the review could have written a line for a row, now or earlier.
func (fr *finalReader) unchanged(row table.Row, at int) bool {
	labels, others := fr.candidates(row, at)
	return slices.ContainsFunc(slices.Concat(labels, others), fr.spells(row))
}

// read returns the label that a line gives a row, and false if it gives none.
func (fr *finalReader) read(ctx context.Context, row table.Row, at int) (l line, ok bool, err error) {
	labels, others := fr.candidates(row, at)
	spells := fr.spells(row)
	kept := slices.IndexFunc(others, spells)
	given := slices.IndexFunc(labels, spells)

	switch {
	case kept >= 0 && (others[kept] == "" || labels == nil):
		return line{}, false, nil
	case kept >= 0:
		same, err := fr.review.same(ctx, at, others[kept], labels[len(labels)-1])
		if same || err != nil {
			return line{}, false, err
		}
		l = line{label: fr.review.byPerson(at, others[kept], false), kept: true}
	case given >= 0:
		l.label = fr.review.byPerson(at, labels[given], false)
	default:
		l, err = fr.readChanged(ctx, row, at)
	}
	l.number = row.Line
	l.column = fr.job.prefix + "_final"
	return l, true, err
}

// readChanged reads a line whose final answer the review never wrote.
func (fr *finalReader) readChanged(ctx context.Context, row table.Row, at int) (line, error) {
	if err := fr.checkSource(row, at); err != nil {
		return line{}, err
	}
	e, err := fr.review.entry(ctx, at)
	if err != nil {
		return line{}, err
	}
	labels, others := fr.candidates(row, at)
	values := fr.values(row, slices.Concat(labels, others))

	// Marks also bring back the answer that the row kept before it had a label.
	bare := table.Cell{Text: strings.TrimLeft(values[0].text(), insist)}
	marks := len(values[0].text()) - len(bare.Text)
	wasKept := func(answer string) bool { return answer != "" && table.Alike(table.Cell{Text: answer}, bare) }
	if marks == 0 || !slices.ContainsFunc(others, wasKept) {
		return fr.review.lineOf(e, values, false, fr.past)
	}
	values[0].cell = bare
	l, err := fr.review.lineOf(e, values, false, fr.past)
	l.marks = marks
	l.kept = true
	return l, err
}

// checkSource refuses a line whose source the review never gave its row. Nothing then
// tells a person's change from the answer of a column, a learner or the file.
func (fr *finalReader) checkSource(row table.Row, at int) error {
	source := fr.job.cell(row, "source").Text
	switch {
	case source == sourceColumn && fr.review.rows[at].column == "",
		source == sourceLearned && fr.past.planned[at] == nil,
		source == sourceKnown && fr.past.labels[at] == nil:
		return llm.Invalid("another review wrote this answer, with the source %q; "+
			"if it is your own label, change its %s_source to %s", source, fr.job.prefix, sourceReview)
	}
	return nil
}

// values returns a changed line as a reviewer's sheet would have it. A record stands in
// it twice, whole and by its fields, and only what was changed counts.
func (fr *finalReader) values(row table.Row, written []string) []typed {
	whole := fr.job.cell(row, "final")
	record := strings.TrimLeft(whole.Text, insist)
	wholeChanged := !slices.Contains(written, record)

	values := []typed{{whole, fr.typing}}
	for _, fd := range fr.review.form.asked() {
		cell, ok := fr.fieldCell(row, fd)
		wasWritten := func(answer string) bool { return holdsField(cell, fd, answer) }
		switch {
		case !ok || holdsField(cell, fd, record) || wholeChanged && slices.ContainsFunc(written, wasWritten):
			cell = table.Cell{}
		case cell.Blank():
			cell.Text = noValue
		}
		values = append(values, typed{cell, dataset.TypingOf(fr.in.Layout, []table.Cell{cell})})
	}
	return values
}

// isStored reports whether all that a line says of its row's final answer is in the store.
func (fr *finalReader) isStored(ctx context.Context, row table.Row, at int) (bool, error) {
	if fr.unchanged(row, at) {
		return true, nil
	}
	l, _, err := fr.read(ctx, row, at)
	if llm.IsInvalid(err) {
		return false, nil
	}

	// A change to a field that is not reviewed is never imported.
	for _, fd := range fr.review.form.fields {
		cell, ok := fr.fieldCell(row, fd)
		if ok && fd.free && !fd.voted && !holdsField(cell, fd, l.label.Answer) {
			return false, err
		}
	}
	return fr.past.times(at, l.label.Answer) > 0, err
}

// A rowIndex finds a run's rows by their cells in a sheet, which may have been sorted,
// cut, and respelled by a spreadsheet.
type rowIndex struct {
	layout  table.Layout
	columns []int              // the sheet's, that the run's input has too
	cells   [][]table.Cell     // the run's in those, by row
	byText  []map[string][]int // for each of those, the rows with each text
}

func (r *Review) newRowIndex(ctx context.Context, sheet table.Layout) (*rowIndex, error) {
	input, own := pairColumns(r.layout, sheet)
	index := &rowIndex{layout: sheet, columns: own, cells: make([][]table.Cell, len(r.rows))}
	for range own {
		index.byText = append(index.byText, map[string][]int{})
	}
	for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
		if err != nil {
			return nil, err
		}
		index.cells[e.Index] = r.layout.Pick(run.RowOf(e.Item), input)
		for i, cell := range index.cells[e.Index] {
			text := strings.TrimSpace(cell.String())
			index.byText[i][text] = append(index.byText[i][text], e.Index)
		}
	}
	return index, nil
}

// find returns the rows that a line may be. It looks first at the row of the line's place.
func (x *rowIndex) find(line table.Row, place int) []int {
	now := x.layout.Pick(line, x.columns)
	differs := func(row int) bool {
		for i, was := range x.cells[row] {
			if !was.Blank() && !table.Alike(was, now[i]) {
				return true
			}
		}
		return len(x.cells[row]) == 0
	}
	if place < len(x.cells) && !differs(place) {
		return []int{place}
	}

	var fewest []int
	for i, cell := range now {
		rows := x.byText[i][strings.TrimSpace(cell.String())]
		if rows != nil && (fewest == nil || len(rows) < len(fewest)) {
			fewest = rows
		}
	}
	return slices.DeleteFunc(slices.Clone(fewest), differs)
}
