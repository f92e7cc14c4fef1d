package table

import (
	"errors"
	"slices"
	"strings"
)

// A guess is how well one separator explains the first rows of a file.
type guess struct {
	sep    string
	header Row
	width  int     // of the header or, if the file has none, of its widest row
	wanted int     // names in the header that the caller expects
	fit    float64 // the share of later rows that are no wider than the header
	even   bool    // there are later rows, all just as wide as the header
}

// guessSeparator returns the best of the separators that a text may have.
func (r *Reader) guessSeparator(src text, ext string) guess {
	seps := []string{",", ";", "\t", "|"}
	if ext == ".tsv" || ext == ".tab" {
		seps = []string{"\t", ",", ";"}
	}
	first, _ := src.lines().next()
	if m := sepLine.FindStringSubmatch(first); m != nil {
		seps = m[1:]
		r.Layout.SepLine = true
	}
	if r.dialect.Separator != "" {
		seps = []string{r.dialect.Separator}
	}

	var guesses []guess
	for _, sep := range seps {
		guesses = append(guesses, r.try(r.records(src, sep)))
	}
	return slices.MaxFunc(guesses, func(a, b guess) int { return slices.Compare(a.rank(), b.rank()) })
}

func (r *Reader) try(p *records) guess {
	g := guess{sep: p.sep}
	rows, err := sample(p.next) // a fault shows again when the rows are read
	if len(rows) == 0 {
		placed, _ := errors.AsType[lineError](err)
		if errors.Is(placed.error, errColumns) {
			g.wanted = MaxColumns // surely the separator, though the header is too wide
		}
		return g
	}

	header, below := r.splitHeader(rows)
	width := len(header.Cells)
	given := header.Line == 0
	g.header = header
	g.wanted = r.countWanted(header)
	g.width = width
	if given { // the user's names say nothing of the separator
		widest := slices.MaxFunc(rows, func(a, b Row) int { return len(a.Cells) - len(b.Cells) })
		g.width = len(widest.Cells)
	}

	misfits := 0
	g.even = len(below) > 0
	for _, row := range below {
		g.even = g.even && len(row.Cells) == width
		if reach(row) > width || given && len(row.Cells) < width {
			misfits++
		}
	}
	g.fit = 1 - float64(misfits)/float64(max(len(below), 1))
	return g
}

// rank orders guesses; more is better.
func (g guess) rank() []float64 {
	return []float64{float64(g.wanted), float64(min(g.width, len(g.header.Cells), 2)), g.fit, float64(g.width)}
}

// isTable reports whether a file that may be plain lines is a table.
func (g guess) isTable() bool {
	width := len(g.header.Cells)
	allWanted := g.header.Line == 1 && g.wanted == width
	if g.wanted > 0 && (allWanted || g.even && width > 1) {
		return true
	}

	// Prose has a space after each comma.
	spaced := slices.ContainsFunc(g.header.Cells, func(c Cell) bool { return strings.HasPrefix(c.Text, " ") })
	return width > 1 && allNames(g.header) && !spaced && (g.even || g.wanted > 0)
}
