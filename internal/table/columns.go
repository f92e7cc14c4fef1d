package table

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// columns says which columns the output has.
type columns struct {
	in    Layout
	kept  []int          // indexes of in.Columns
	place map[string]int // for objects, where each kept key goes
	added []string
}

// CheckAdded fails if a column to be added has the name of one of the user's own.
func (l Layout) CheckAdded(added []string) error {
	for _, name := range added {
		if l.has(name) && !l.IsResult(name) {
			return fmt.Errorf("the input has a column %q of its own, which this run would replace; "+
				"give the new columns other names with --prefix NAME", name)
		}
	}
	return nil
}

// Replaces reports whether a job's results take the place of a column: one
// that it writes, or one that tells how the answer which it replaces came about.
func (l Layout) Replaces(prefix string, added []string, column string) bool {
	ofOldAnswer := []string{prefix + "_voters", prefix + "_escalated", prefix + "_unit", prefix + "_sentence"}
	isColumn := func(name string) bool { return sameName(name, column) }
	written := slices.ContainsFunc(added, isColumn) || slices.ContainsFunc(ofOldAnswer, isColumn)
	return (written || column == prefix) && l.IsResult(column)
}

// newColumns keeps the input's columns, but for the hidden ones and the earlier results
// that go (see [Writer.Prefix]).
func newColumns(in Layout, prefix string, added, hidden []string) columns {
	c := columns{in: in, added: added, place: map[string]int{}}
	for i, name := range in.Columns {
		if in.Replaces(prefix, added, name) || prefix == "" && in.IsResult(name) || slices.Contains(hidden, name) {
			continue
		}
		c.place[name] = len(c.kept)
		c.kept = append(c.kept, i)
	}
	return c
}

func (c columns) header() (cells []Cell) {
	for _, i := range c.kept {
		cells = append(cells, Cell{Text: c.in.Columns[i]})
	}
	for _, name := range c.added {
		cells = append(cells, Cell{Text: name})
	}
	return cells
}

// uniqueNames names the kept columns for a format in which names must differ. One
// whose name is missing, repeated or reserved gains its position, as in column_4.
func (c columns) uniqueNames(reserved ...string) (names []string) {
	inHeader := map[string]bool{}
	for _, name := range c.in.Columns {
		inHeader[name] = true
	}
	taken := map[string]bool{}
	for _, name := range reserved {
		taken[name] = true
	}

	for _, i := range c.kept {
		name := c.in.Columns[i]
		unnamed := strings.TrimSpace(name) == "" && !c.in.Objects
		if unnamed {
			name = "column"
		}
		for rename := unnamed || taken[name]; rename; rename = taken[name] || inHeader[name] {
			name = fmt.Sprintf("%s_%d", name, i+1)
		}
		names = append(names, name)
		taken[name] = true
	}
	return names
}

// cells returns a row of a table: the kept cells, then the added ones.
func (c columns) cells(row Row, added []any) []Cell {
	cells := make([]Cell, len(c.kept), len(c.kept)+len(added))
	for i, column := range c.kept {
		cells[i] = row.cell(column)
	}
	for key, value := range row.members() {
		if i, ok := c.place[key.Str]; ok {
			cells[i] = CellOf(value)
		}
	}

	for _, v := range added {
		if cell, ok := v.(Cell); ok {
			cells = append(cells, cell)
			continue
		}
		value, _ := json.Marshal(v) // NaN leaves the cell empty
		cells = append(cells, CellOf(gjson.ParseBytes(value)))
	}
	return cells
}
