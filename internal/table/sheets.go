package table

import (
	"fmt"
	"io"
	"slices"
)

// startWorkbook reads one sheet of a workbook.
func (r *Reader) startWorkbook(file *io.SectionReader) error {
	r.unit = "row"
	book, err := openWorkbook(file)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, book.strings)

	sheet, others, err := r.chooseSheet(book)
	if err != nil {
		return err
	}
	r.Layout.Sheet = sheet.name
	r.Unread = len(others) > 0 || book.comments
	if len(others) > 0 && r.dialect.Sheet == "" {
		r.note("read the sheet %q, and left out %.200q; --sheet names another", sheet.name, others)
	}

	merges, err := book.merges(sheet)
	if err != nil {
		return damaged(err)
	}
	next, err := r.readHeader(fillMerged(book.rows(sheet), merges))
	if err != nil {
		return err
	}
	r.next = func() (Row, error) {
		row, err := next()
		for len(r.Layout.Columns) < len(row.Cells) {
			r.Layout.Columns = append(r.Layout.Columns, "") // notes beside the table
		}
		return row, err
	}
	return nil
}

// chooseSheet returns the sheet that the user named, or else the first of the
// visible ones that fit best. It also names the other visible sheets that have rows.
func (r *Reader) chooseSheet(book *workbook) (chosen sheetRef, others []string, err error) {
	chosen = book.sheets[slices.IndexFunc(book.sheets, func(ref sheetRef) bool { return !ref.hidden })]
	best := -1
	for _, ref := range book.sheets {
		if ref.hidden || ref.name == legendSheet {
			continue
		}
		rows, _ := sample(book.rows(ref)) // a fault shows again if the sheet is chosen
		if len(rows) == 0 {
			continue
		}
		others = append(others, ref.name)
		if fit := r.sheetFit(rows); fit > best {
			chosen = ref
			best = fit
		}
	}

	if r.dialect.Sheet != "" {
		chosen, err = book.named(r.dialect.Sheet)
	}
	return chosen, slices.DeleteFunc(others, func(name string) bool { return name == chosen.name }), err
}

// sheetFit scores a sheet by the needed columns in its header, and then by whether
// that has any wanted name.
func (r *Reader) sheetFit(rows []Row) int {
	header, _ := r.splitHeader(rows)
	has := func(name string) bool {
		return slices.ContainsFunc(header.Cells, func(c Cell) bool { return Fold(c.Text) == Fold(name) })
	}

	fit := min(r.countWanted(header), 1)
	for _, names := range r.dialect.Needs {
		if slices.ContainsFunc(names, has) {
			fit += 2
		}
	}
	return fit
}

// named returns the sheet of a name, in any case.
func (b *workbook) named(name string) (sheetRef, error) {
	var names []string
	for _, ref := range b.sheets {
		if sameName(ref.name, name) {
			return ref, nil
		}
		names = append(names, ref.name)
	}
	return sheetRef{}, fmt.Errorf("it has no sheet %.60q, which --sheet names; its sheets are %.60q", name, names)
}
