package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// records splits lines into cells. encoding/csv offers only two extremes: it
// either rejects a bare quote (5" nail) or lets an unclosed one swallow the rows
// after it. It also has no bound on a record's size.
type records struct {
	*lines
	sep    string
	padded bool // a space follows each separator, and is no part of the cell
}

var errUnclosed = errors.New(`a cell opens a quote that does not close at its end; ` +
	`put the whole cell in quotes and double each " inside it`)

func (p *records) next() (Row, error) {
	rest, err := p.lines.next()
	if err != nil {
		return Row{}, err
	}

	row := Row{Line: p.n}
	size := 0
	for more := true; more; {
		if p.padded && len(row.Cells) > 0 {
			rest = strings.TrimPrefix(rest, " ")
		}
		var cell string
		cell, rest, more, err = p.cell(rest)
		row.Cells = append(row.Cells, Cell{Text: cell})
		size += len(cell)

		_, placed := errors.AsType[lineError](err)
		switch {
		case placed:
			return Row{}, err
		case err != nil:
			return Row{}, lineError{row.Line, err}
		case size > MaxRow:
			return Row{}, lineError{row.Line, errRow}
		case len(row.Cells) > MaxColumns:
			return Row{}, lineError{row.Line, errColumns}
		}
	}
	return row, nil
}

// cell cuts the first cell off line, reading on if it is quoted.
func (p *records) cell(line string) (cell, rest string, more bool, err error) {
	pad := strings.Trim(" ", p.sep) // around quotes
	rest, quoted := strings.CutPrefix(strings.TrimLeft(line, pad), `"`)
	start := p.n
	var b strings.Builder
	for quoted {
		before, after, found := strings.Cut(rest, `"`)
		b.WriteString(before)
		switch next := strings.TrimLeft(after, pad); {
		case b.Len() > MaxCell:
			return "", "", false, fmt.Errorf("%w, or look for a quote that is never closed", errCell)
		case !found:
			b.WriteString(p.end)
			rest, err = p.lines.next()
			if errors.Is(err, io.EOF) {
				err = errUnclosed
			}
			if err != nil {
				return "", "", false, err
			}
		case strings.HasPrefix(after, `"`):
			b.WriteByte('"')
			rest = after[1:]
		case next == "" || strings.HasPrefix(next, p.sep):
			return b.String(), strings.TrimPrefix(next, p.sep), next != "", nil
		case p.n == start && !strings.Contains(b.String(), p.sep):
			quoted = false // text that merely starts with a quotation
		default:
			return "", "", false, errUnclosed
		}
	}
	cell, rest, more = strings.Cut(line, p.sep)
	return cell, rest, more, nil
}

var sepLine = regexp.MustCompile(`^"?(?i:sep)=(.)"?$`)

// startDelimited reads CSV or TSV. A file with neither extension is read as
// plain lines unless it starts like a table.
func (r *Reader) startDelimited(src text, ext string) error {
	best := r.guessSeparator(src, ext)
	given := r.dialect
	if 0 < best.width && best.width < len(given.Columns) {
		return fmt.Errorf("--columns names %d columns, and the rows have %d; check the names, or give --separator",
			len(given.Columns), best.width)
	}

	saidToBeTable := given.Columns != nil || given.Separator != "" || given.HeaderRows > 0 || r.Layout.SepLine
	if saidToBeTable || slices.Contains(tableEndings, ext) || best.isTable() {
		return r.startRecords(src, best)
	}
	if best.even && (best.width > 2 || best.sep == "\t" && best.width > 1) {
		r.note("took each line as a question; if they are rows of %d cells with no header, name those with --columns",
			best.width)
	}
	r.startLines(src)
	return nil
}

// records starts to read a text's rows, after any "sep=" line.
func (r *Reader) records(src text, sep string) *records {
	p := &records{lines: src.lines(), sep: sep}
	if r.Layout.SepLine {
		_, _ = p.lines.next()
	}
	return p
}

func (r *Reader) startRecords(src text, g guess) error {
	p := r.records(src, g.sep)
	if cells := g.header.Cells; len(cells) > 1 {
		r.Layout.Separator = g.sep
		p.padded = !slices.ContainsFunc(cells[1:], func(c Cell) bool { return !strings.HasPrefix(c.Text, " ") })
	}
	next, err := r.readHeader(p.next)
	if err != nil {
		return err
	}

	defused := r.Layout.hasResults() // the file is our own output
	if defused {
		for i, name := range r.Layout.Columns {
			r.Layout.Columns[i] = undefuse(name)
		}
	}
	r.next = func() (Row, error) {
		row, err := next()
		if err != nil {
			return row, err
		}
		if defused {
			for i, c := range row.Cells {
				row.Cells[i].Text = undefuse(c.Text)
			}
		}
		r.noteDecimalComma(row)
		return r.fitCells(row, g.sep)
	}
	return nil
}

var commaNumber = regexp.MustCompile(`^-?(\d+,(\d\d?|\d{4,})|0,\d+|\d{1,3}(\.\d{3})+,\d+)$`)

func (r *Reader) noteDecimalComma(row Row) {
	if r.Layout.Separator == ";" && !r.Layout.DecimalComma {
		hasComma := func(c Cell) bool { return commaNumber.MatchString(c.Text) }
		r.Layout.DecimalComma = slices.ContainsFunc(row.Cells, hasComma)
	}
}

// fitCells refuses a row that is wider than the header: its cells have most
// likely slipped into the wrong columns.
func (r *Reader) fitCells(row Row, sep string) (Row, error) {
	width := len(r.Layout.Columns)
	if reach(row) <= width {
		row.Cells = row.Cells[:min(width, len(row.Cells))]
		return row, nil
	}

	header := "the header"
	fix := "give another --separator"
	if r.dialect.Columns != nil {
		header = "--columns"
		fix = "name every column"
	}
	err := fmt.Errorf("the row has %d cells and %s %d; put quotes around any text that holds %q, or %s",
		len(row.Cells), header, width, sep, fix)
	return row, lineError{row.Line, err}
}
