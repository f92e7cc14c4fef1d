package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/internal/table"
)

// A column is the columns of a file that go by one name. There are several where
// a table repeats a name, or JSON rows differ in the case of a key.
type column struct {
	name    string
	indexes []int
	path    []string // leads to a value within the cell, as "text" does in data.text
	classes []string // what the numbers in it stand for, if they are to be read so
	source  *column  // of a reviewed export's final answers, which count only where it vouches
}

// lookup returns the column that name means, or nil. Of a table's columns that
// differ only in case or spaces, an exact name picks one.
func lookup(l table.Layout, name string) *column {
	folded := table.Fold(name)
	exact := !l.Objects && slices.Contains(l.Columns, name)
	var indexes []int
	for i, have := range l.Columns {
		if have == name || !exact && table.Fold(have) == folded {
			indexes = append(indexes, i)
		}
	}
	if indexes == nil {
		return nil
	}
	return &column{name: strings.TrimSpace(l.Columns[indexes[0]]), indexes: indexes}
}

// bracketsToDots spells turns[0].text as turns.0.text.
var bracketsToDots = strings.NewReplacer("[", ".", "]", "")

// lookupPath returns the value that a name such as data.text means within the
// longest of the file's columns that it starts with, or nil.
func lookupPath(l table.Layout, name string) *column {
	name = strings.TrimSpace(name)
	steps := strings.Split(bracketsToDots.Replace(name), ".")
	for n := len(steps) - 1; n > 0; n-- {
		if c := lookup(l, strings.Join(steps[:n], ".")); c != nil {
			return &column{name: name, indexes: c.indexes, path: steps[n:]}
		}
	}
	return nil
}

// is reports whether two columns, of which the first may be nil, are one.
func (c *column) is(other *column) bool {
	return c != nil && c.indexes[0] == other.indexes[0] && slices.EqualFunc(c.path, other.path, sameName)
}

func (c *column) isOneOf(groups ...[]string) bool {
	return slices.ContainsFunc(slices.Concat(groups...), func(name string) bool { return sameName(name, c.name) })
}

func sameName(a, b string) bool { return table.Fold(a) == table.Fold(b) }

// names returns those of the columns that are not nil, each once.
func names(columns ...*column) (list []string) {
	for _, c := range columns {
		if c != nil && !slices.Contains(list, c.name) {
			list = append(list, c.name)
		}
	}
	return list
}

// cell returns the column's value in a row. If its name is repeated with different
// values, that is the list of them. A nil column is empty.
func (c *column) cell(l table.Layout, row table.Row) table.Cell {
	if c == nil || c.source != nil && !vouches(c.source.cell(l, row)) {
		return table.Cell{}
	}
	cells := slices.DeleteFunc(l.Pick(row, c.indexes), table.Cell.Blank)
	if len(cells) == 0 {
		return table.Cell{}
	}

	cell := cells[0]
	if slices.ContainsFunc(cells, func(other table.Cell) bool { return other != cell }) {
		cell = listOf(cells)
	}
	if c.path != nil {
		cell = table.CellOf(descend(nested(cell), c.path))
	}
	return nameClasses(cell, c.classes)
}

// descend follows a path of keys and indexes. A key of a list is that of each of
// its items. The result does not exist if the path leads nowhere.
func descend(value gjson.Result, path []string) gjson.Result {
	if len(path) == 0 || !value.Exists() {
		return value
	}
	step := path[0]
	if inner := value.Get(gjson.Escape(step)); inner.Exists() && value.Type == gjson.JSON {
		return descend(inner, path[1:])
	}

	_, err := strconv.Atoi(step)
	ofEachItem := value.IsArray() && err != nil
	var found []string
	for key, inner := range value.ForEach {
		if value.IsObject() && sameName(key.Str, step) {
			return descend(inner, path[1:])
		}
		if ofEachItem {
			found = append(found, descend(inner, path).Raw)
		}
	}
	found = slices.DeleteFunc(found, func(raw string) bool { return raw == "" })
	if len(found) == 0 {
		return gjson.Result{}
	}
	return gjson.Parse("[" + strings.Join(found, ",") + "]")
}

// holds reports whether one of the first rows has a cell in c that passes a test.
func (s *Set) holds(c *column, test func(table.Cell) bool) bool {
	return slices.ContainsFunc(s.sample, func(row table.Row) bool { return test(c.cell(s.Layout, row)) })
}

// named returns the column that the user named with flag.
func (s *Set) named(name, flag string) (*column, error) {
	if c := lookup(s.Layout, name); c != nil {
		return c, nil
	}
	c := lookupPath(s.Layout, name)
	if c == nil {
		return nil, fmt.Errorf("%s has no column %.60q, which %s names; its columns are %s%s",
			s.title, name, flag, quoted(s.Layout.Columns), s.ifNoHeader())
	}
	return c, s.checkPath(c, flag)
}

// checkPath fails if no row has anything at a column's path.
func (s *Set) checkPath(c *column, flag string) error {
	if s.spool == nil { // the rows were checked when they were stored
		return nil
	}
	root := &column{indexes: c.indexes}
	for row, err := range s.spool.rows() {
		if err != nil || descend(nested(root.cell(s.Layout, row)), c.path).Exists() {
			return err
		}
	}

	example := root.cell(s.Layout, s.sample[0]).Text
	return fmt.Errorf("%s has no row with %.60q, which %s names; the first %q is %.200q",
		s.title, c.name, flag, s.Layout.Columns[c.indexes[0]], example)
}

// usual returns the columns with the likeliest of the usual names, apart from
// those that taken reports.
func (s *Set) usual(groups [][]string, taken func(*column) bool) (found []*column) {
	for _, group := range groups {
		for _, name := range group {
			if c := lookup(s.Layout, name); c != nil && !taken(c) {
				found = append(found, c)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// ifNoHeader ends a message about columns that were not found.
func (s *Set) ifNoHeader() string {
	if s.Layout.Objects || s.opt.Dialect.Columns != nil {
		return ""
	}
	return ". If the file has no header, name its columns with --columns"
}
