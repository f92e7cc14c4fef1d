package review

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// A rowIndex finds a run's rows by their cells in a sheet, which may have been sorted,
// cut, and respelled by a spreadsheet.
type rowIndex struct {
	layout  table.Layout
	columns []int              // the sheet's, that the run's input has too
	cells   [][]table.Cell     // the run's in those, by row
	votes   []string           // by row, as [votesKey] has them
	byText  []map[string][]int // for each of those, the rows with each text
}

func (r *Review) newRowIndex(ctx context.Context, sheet table.Layout) (*rowIndex, error) {
	input, own := pairColumns(r.layout, sheet)
	index := &rowIndex{layout: sheet, columns: own, cells: make([][]table.Cell, len(r.rows))}
	index.votes = make([]string, len(r.rows))
	for range own {
		index.byText = append(index.byText, map[string][]int{})
	}
	for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
		if err != nil {
			return nil, err
		}
		index.votes[e.Index] = votesKey(run.Votes(e.Result.Votes))
		index.cells[e.Index] = r.layout.Pick(run.RowOf(e.Item), input)
		for i, cell := range index.cells[e.Index] {
			text := indexKey(cell)
			index.byText[i][text] = append(index.byText[i][text], e.Index)
		}
	}
	return index, nil
}

func indexKey(cell table.Cell) string { return norm.NFC.String(strings.TrimSpace(cell.String())) }

// votesKey returns the start of a tally, which a workbook does not cut.
func votesKey(votes string) string {
	const enough = 200
	votes = strings.TrimSpace(votes)
	return strings.Clone(votes[:min(len(votes), enough)])
}

// find returns the rows that a line may be. It looks first at the row of the line's place.
func (x *rowIndex) find(line table.Row, place int) []int {
	now := x.layout.Pick(line, x.columns)
	differs := func(row int) bool { return len(x.cells[row]) == 0 || firstLost(x.cells[row], now) >= 0 }
	if place < len(x.cells) && !differs(place) {
		return []int{place}
	}

	var fewest []int
	for i, cell := range now {
		rows := x.byText[i][indexKey(cell)]
		if rows != nil && (fewest == nil || len(rows) < len(fewest)) {
			fewest = rows
		}
	}
	return slices.DeleteFunc(slices.Clone(fewest), differs)
}

// A sortCheck tells whether one column of a sheet was sorted apart from the others.
// It is told, line by line, what the column has and what belongs there.
type sortCheck struct {
	misplaced int
	spare     map[string]int // how often a text belongs where it is not, less the reverse
}

// add notes a line. One that has nothing in the column is not misplaced.
func (c *sortCheck) add(has, belongs string) {
	if has == belongs {
		return
	}
	if c.spare == nil {
		c.spare = map[string]int{}
	}
	c.spare[belongs]++
	if has != "" {
		c.spare[has]--
		c.misplaced++
	}
}

// sortedApart reports whether texts are misplaced, and all of those belong on other lines.
func (c *sortCheck) sortedApart() bool {
	for _, n := range c.spare {
		if n < 0 {
			return false
		}
	}
	return c.misplaced > 0
}
