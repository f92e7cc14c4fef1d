package record

import (
	"slices"
	"strconv"
	"strings"
)

// A Table is several records for one question, side by side.
type Table struct {
	records []Record
	long    map[string]int // by path: how many more of its texts are long than short
	valued  map[string]int // by pointer: how many records have a value there
	same    map[cell]int   // how many records have each value
}

// A cell is a value, by its key, at a pointer.
type cell struct{ pointer, key string }

// NewTable sets records side by side.
func NewTable(records ...Record) *Table {
	t := &Table{records: records, long: map[string]int{}, valued: map[string]int{}, same: map[cell]int{}}
	for _, r := range records {
		for pointer, key := range r.keys {
			if key != "" {
				t.valued[pointer]++
				t.same[cell{pointer, key}]++
			}
		}
		for _, l := range r.leaves {
			if l.plain && l.long {
				t.long[l.path]++
			} else if l.text != "" {
				t.long[l.path]--
			}
		}
	}
	return t
}

func (t *Table) isFree(l leaf) bool { return l.free || l.plain && t.long[l.path] > 0 }

// voting returns the leaves of r that are not free.
func (t *Table) voting(r Record) []leaf { return slices.DeleteFunc(slices.Clone(r.leaves), t.isFree) }

// AllFree reports whether the records hold free text, and nothing else.
func (t *Table) AllFree() bool {
	worded := slices.ContainsFunc(t.records, func(r Record) bool { return r.Text() != "" })
	return worded && !slices.ContainsFunc(t.records, func(r Record) bool { return len(t.voting(r)) > 0 })
}

// Free returns the pointers of the free fields of r.
func (t *Table) Free(r Record) []string {
	var pointers []string
	for _, l := range r.leaves {
		if t.isFree(l) {
			pointers = append(pointers, l.pointer)
		}
	}
	return pointers
}

// Key returns what r has in common with the records that agree with it.
func (t *Table) Key(r Record) string {
	var key strings.Builder
	key.WriteString(objectKey)
	for _, l := range t.voting(r) {
		if l.key != "" {
			key.WriteString(strconv.Itoa(len(l.pointer)) + l.pointer + "=" + l.key + "\n")
		}
	}
	return key.String()
}

// having returns how many of the records have a value. The empty key is that of none.
func (t *Table) having(pointer, key string) int {
	if key == "" {
		return len(t.records) - t.valued[pointer]
	}
	return t.same[cell{pointer, key}]
}

// Backing says how far all the records agree with r, field by field. It only
// ranks: it leaves out what a record with no fields would score.
func (t *Table) Backing(r Record) int {
	backing := 0
	for _, l := range t.voting(r) {
		backing += t.having(l.pointer, l.key) - t.having(l.pointer, "")
	}
	return backing
}

// Agreeing returns, for each field of r that votes, how many records agree with it.
func (t *Table) Agreeing(r Record) map[string]int {
	counts := map[string]int{}
	for _, l := range t.voting(r) {
		counts[l.pointer] = t.having(l.pointer, l.key)
	}
	return counts
}

// Differences returns the pointers of the voting fields in which a and b differ.
func (t *Table) Differences(a, b Record) []string {
	if !a.Valid() || !b.Valid() {
		return nil
	}
	var pointers []string
	for _, l := range append(t.voting(a), t.voting(b)...) {
		if a.keys[l.pointer] != b.keys[l.pointer] {
			pointers = append(pointers, l.pointer)
		}
	}
	slices.Sort(pointers)
	return slices.Compact(pointers)
}
