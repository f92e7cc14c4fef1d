package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// sampleRows is how many rows are searched for the header.
const sampleRows = 30

// sample returns the first rows that are not blank, and the error that stopped
// it early, if any.
func sample(next func() (Row, error)) (rows []Row, err error) {
	for size := 0; len(rows) < sampleRows && size < MaxRow; {
		row, err := next()
		if err != nil {
			return rows, err
		}
		if filled(row.Cells) > 0 {
			rows = append(rows, row)
			for _, c := range row.Cells {
				size += len(c.Text)
			}
		}
	}
	return rows, nil
}

func (r *Reader) countWanted(row Row) (n int) {
	for _, c := range row.Cells {
		if len(c.Text) < 1<<10 && r.wanted[Fold(c.Text)] {
			n++
		}
	}
	return n
}

// findHeader returns the index of the header among a file's first rows: the row
// with the most wanted names or, if none has any, the first that fills most of
// the table's width.
func (r *Reader) findHeader(rows []Row) int {
	width := 0
	for _, row := range rows {
		width = max(width, filled(row.Cells))
	}
	best, most, inTable := -1, 0, false
	for i, row := range rows {
		wanted, cells := r.countWanted(row), filled(row.Cells)
		inTable = inTable && row.Line == rows[i-1].Line+1
		switch {
		case wanted == 0:
		case best < 0:
			// Right below a full row, one wanted name is likelier a value.
			if !inTable || wanted > 1 {
				best, most = i, wanted
			}
		case filled(rows[best].Cells) < cells && wanted >= most:
			// The earlier row may be a title that happens to hold a wanted name.
			above := rows[best].Cells
			if wanted > most || len(above) < len(row.Cells) || i == best+1 && !above[0].Blank() {
				best, most = i, wanted
			}
		}
		inTable = inTable || cells == width && (width > 1 || i > 0)
	}
	if best >= 0 {
		return best
	}
	return slices.IndexFunc(rows, func(row Row) bool { return filled(row.Cells)*2 > width })
}

// readHeader sets the layout's columns, and returns the rows below the header.
func (r *Reader) readHeader(next func() (Row, error)) (func() (Row, error), error) {
	rows, stopped := sample(next)
	if len(rows) == 0 {
		if errors.Is(stopped, io.EOF) {
			return func() (Row, error) { return Row{}, io.EOF }, nil
		}
		return nil, stopped
	}
	at := r.findHeader(rows)
	if _, err := r.checkCells(rows[at]); err != nil {
		return nil, lineError{rows[at].Line, err}
	}
	for _, c := range rows[at].Cells {
		r.Layout.Columns = append(r.Layout.Columns, c.String())
	}
	if at > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: took this as the header, and left out what is above it", r.Where(rows[at].Line)))
	}
	rows = rows[at+1:]
	return func() (row Row, err error) {
		switch {
		case len(rows) > 0:
			row, rows = rows[0], rows[1:]
			return row, nil
		case stopped != nil:
			return Row{}, stopped
		}
		return next()
	}, nil
}
