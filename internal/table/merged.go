package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
)

// A merge is a cell that covers several rows of a sheet.
type merge struct {
	column, top, bottom int // from 1
	cell                Cell
}

// maxMerges bounds the memory that they take.
const maxMerges = 1_000_000

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s+ref\s*=\s*["'](\w+):(\w+)`)

// merges returns those of a sheet, from the top. A sheet lists them after its
// rows, so its tags are scanned, which costs far less than parsing it twice.
func (b *workbook) merges(ref sheetRef) ([]merge, error) {
	part, err := b.open(ref.part)
	if err != nil {
		return nil, err
	}

	var merges []merge
	in := bufio.NewReaderSize(part, 64<<10)
	for atTag := false; len(merges) <= maxMerges; {
		text, err := in.ReadSlice('<')
		if atTag && bytes.Contains(text, []byte("mergeCell")) {
			merges = appendMerge(merges, text)
		}
		atTag = err == nil

		if errors.Is(err, io.EOF) {
			slices.SortFunc(merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
			return merges, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("it has over %d merged cells", maxMerges)
}

func appendMerge(merges []merge, tag []byte) []merge {
	m := mergeTag.FindSubmatch(tag)
	if m == nil {
		return merges
	}
	column, top, errFrom := excelize.CellNameToCoordinates(string(m[1]))
	_, bottom, errTo := excelize.CellNameToCoordinates(string(m[2]))
	if errFrom != nil || errTo != nil || bottom <= top {
		return merges
	}
	return append(merges, merge{column: column, top: top, bottom: bottom})
}

// fillMerged gives a merged cell's value to each row that it covers, in its first
// column. A row that has nothing of its own stays blank.
func fillMerged(next rowSource, merges []merge) rowSource {
	open := map[int]merge{} // by column
	return func() (Row, error) {
		row, err := next()
		if err != nil || filled(row.Cells) == 0 {
			return row, err
		}

		for column, m := range open {
			if m.bottom < row.Line {
				delete(open, column)
				continue
			}
			for len(row.Cells) < column {
				row.Cells = append(row.Cells, Cell{})
			}
			row.Cells[column-1] = m.cell
		}
		for len(merges) > 0 && merges[0].top <= row.Line {
			m := merges[0]
			merges = merges[1:]
			m.cell = row.cell(m.column - 1)
			if m.top == row.Line && !m.cell.Blank() {
				open[m.column] = m
			}
		}
		return row, nil
	}
}
