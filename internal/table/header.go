package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// sampleRows is how many rows are searched for the header.
const sampleRows = 30

// A rowSource returns the next row, which may be blank, or io.EOF after the last.
type rowSource func() (Row, error)

// sample returns the first rows that are not blank, and the error that stopped
// it early, if any.
func sample(next rowSource) (rows []Row, err error) {
	for size := 0; len(rows) < sampleRows && size < MaxRow; {
		row, err := next()
		if err != nil {
			return rows, err
		}
		if filled(row.Cells) == 0 {
			continue
		}
		rows = append(rows, row)
		for _, c := range row.Cells {
			size += len(c.Text)
		}
	}
	return rows, nil
}

// resume returns rows that were sampled, and then goes on as next would have.
func resume(rows []Row, stopped error, next rowSource) rowSource {
	return func() (Row, error) {
		if len(rows) > 0 {
			row := rows[0]
			rows = rows[1:]
			return row, nil
		}
		if stopped != nil {
			return Row{}, stopped
		}
		return next()
	}
}

func (r *Reader) isWanted(c Cell) bool { return len(c.Text) < 1<<10 && r.wanted[Fold(c.Text)] }

func (r *Reader) countWanted(row Row) (n int) {
	for _, c := range row.Cells {
		if r.isWanted(c) {
			n++
		}
	}
	return n
}

// nameLike matches a usual name of a column: none, or up to three words.
var nameLike = regexp.MustCompile(`^ ?([\pL_][\pL\pN_.-]*( [\pL\pN_.-]+){0,2} ?)?$`)

// allNames reports whether a row holds no sentence and no number.
func allNames(row Row) bool {
	return !slices.ContainsFunc(row.Cells, func(c Cell) bool { return !nameLike.MatchString(c.Text) })
}

// reach returns the number of cells up to a row's last that is filled.
func reach(row Row) int {
	n := len(row.Cells)
	for n > 0 && row.Cells[n-1].Blank() {
		n--
	}
	return n
}

// measure returns the most cells that a row fills, and the commonest reach.
func measure(rows []Row) (width, usualReach int) {
	counts := map[int]int{}
	for _, row := range rows {
		width = max(width, filled(row.Cells))
		n := reach(row)
		counts[n]++
		if counts[n] >= counts[usualReach] {
			usualReach = n
		}
	}
	return width, usualReach
}

// findHeader returns the index of the header among a file's first rows. That is
// the first row that holds a wanted name and spans the table, as a title does
// not. Failing that, it is the first that does one of the two.
func (r *Reader) findHeader(rows []Row) int {
	width, usualReach := measure(rows)
	named := -1
	inTable := false // a row that spans the table is above, with no empty line between
	for i, row := range rows {
		inTable = inTable && row.Line == rows[i-1].Line+1
		spans := reach(row) >= usualReach && 2*filled(row.Cells) >= width

		switch wanted := r.countWanted(row); {
		case wanted == 0, inTable && wanted == 1:
		case (inTable || named >= 0) && !allNames(row): // the wanted name is a value
		case spans:
			return i
		case named < 0:
			named = i
		}
		inTable = inTable || spans && filled(row.Cells) == width && (width > 1 || i > 0)
	}

	if named >= 0 {
		return named
	}
	return slices.IndexFunc(rows, func(row Row) bool { return 2*filled(row.Cells) > width })
}

// splitHeader divides a file's first rows into its header and the rows below it.
// A header that the user gave in place of the file's is on line 0.
func (r *Reader) splitHeader(rows []Row) (header Row, below []Row) {
	if r.dialect.Columns != nil {
		return r.givenHeader(rows)
	}
	at := r.findHeader(rows)
	if r.dialect.HeaderRows < 2 || layoutOf(rows[at]).hasResults() { // output has one row of header
		return rows[at], rows[at+1:]
	}

	// The row that was found may be any of the header's.
	start := at
	for start > 0 && at-start+1 < r.dialect.HeaderRows && isHeaderTop(rows[start-1], rows[start]) {
		start--
	}
	end := min(start+r.dialect.HeaderRows, len(rows))
	return joinHeader(rows[start:end]), rows[end:]
}

// isHeaderTop reports whether a row is a part of the header below it, and no title.
func isHeaderTop(row, header Row) bool {
	return row.Line == header.Line-1 && reach(row) > 1
}

// givenHeader is splitHeader for columns that the user has named.
func (r *Reader) givenHeader(rows []Row) (header Row, below []Row) {
	for _, name := range r.dialect.Columns {
		header.Cells = append(header.Cells, Cell{Text: name})
	}
	first := rows[0].Cells[:min(len(rows[0].Cells), len(header.Cells))]
	same := slices.EqualFunc(header.Cells, first, func(a, b Cell) bool { return Fold(a.Text) == Fold(b.Text) })
	if same && (r.dialect.HeaderRows < 2 || layoutOf(rows[0]).hasResults()) {
		return rows[0], rows[1:] // the file has that header, as its own output does
	}
	return header, rows[min(r.dialect.HeaderRows, len(rows)):]
}

// layoutOf returns the layout of a table that has a header.
func layoutOf(header Row) (l Layout) {
	for _, c := range header.Cells {
		l.Columns = append(l.Columns, c.String())
	}
	return l
}

// readHeader sets the layout's columns, and returns the rows below the header.
func (r *Reader) readHeader(next rowSource) (rowSource, error) {
	first, stopped := sample(next)
	if len(first) == 0 {
		if errors.Is(stopped, io.EOF) {
			return resume(nil, stopped, next), nil
		}
		return nil, stopped
	}

	header, below := r.splitHeader(first)
	if _, err := r.checkCells(header); err != nil {
		return nil, lineError{header.Line, err}
	}
	r.Layout.Columns = layoutOf(header).Columns
	if err := r.checkHeader(header, below, first); err != nil {
		return nil, err
	}

	switch {
	case header.Line > first[0].Line:
		r.noteAt(header.Line, "took this as the header, and left out what is above it")
	case header.Line == 0 && len(below) == len(first) && r.startsUnlikeData(first):
		r.noteAt(first[0].Line, "took this as a row, as --columns says; "+
			"if it is a title, remove it, and if a header, leave the flag out")
	}
	return resume(below, stopped, next), nil
}

// startsUnlikeData reports whether the first of some rows may be a header or a title.
func (r *Reader) startsUnlikeData(rows []Row) bool {
	return r.countWanted(rows[0]) > 0 || 2*filled(rows[0].Cells) < filled(rows[len(rows)-1].Cells)
}

// checkHeader fails if a header that the user has said nothing of seems to be a
// row of data, or to go on in the rows below it.
func (r *Reader) checkHeader(header Row, below, first []Row) error {
	if r.dialect.Columns != nil || r.dialect.HeaderRows > 0 || r.Layout.hasResults() {
		return nil
	}
	if r.isData(header, below) {
		const advice = "if the file has no header, name its columns with --columns"
		return lineError{header.Line, errors.New("this reads like a row, not a header; " + advice)}
	}

	more := moreHeaderRows(header, below)
	if more == 0 {
		return nil
	}
	total := more + 1
	for i := len(first) - len(below) - 1; i > 0 && isHeaderTop(first[i-1], first[i]); i-- {
		total++
	}
	return lineError{below[0].Line, fmt.Errorf("this reads like more of the header; "+
		"if the header takes %d rows, pass --header-rows %d, and if this is a row of data, --header-rows 1",
		total, total)}
}

// isData reports whether a header is likelier a row of a table that has none: it
// holds a sentence, and its one wanted name is a value of that column.
func (r *Reader) isData(header Row, below []Row) bool {
	isSentence := func(c Cell) bool { return len(strings.Fields(c.Text)) > 3 }
	if r.countWanted(header) != 1 || !slices.ContainsFunc(header.Cells, isSentence) {
		return false
	}
	at := slices.IndexFunc(header.Cells, r.isWanted)
	return slices.ContainsFunc(below, func(row Row) bool {
		return row.cell(at) == header.Cells[at] && !slices.Equal(row.Cells, header.Cells)
	})
}
