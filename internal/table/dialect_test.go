package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestDialect(t *testing.T) {
	book := excelize.NewFile()
	must(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Why?", 1}))
	workbook, err := book.WriteToBuffer()
	must(t, err)

	two := Dialect{Columns: []string{"question", "answer"}}
	for _, c := range []struct {
		dialect       Dialect
		content, want string // the rows, then the notes or the error
	}{
		{two, "a,1\n\nb,2\n", "question|answer 1:a|1 3:b|2 []"},
		{two, "a, b;1\nc;2\n", "question|answer 1:a, b|1 2:c|2 []"},
		{two, "a, b, c\t1\n", "question|answer 1:a, b, c|1 []"},
		{two, workbook.String(), "question|answer 1:Why?|1 []"},
		{two, "Question,Answer,mirror_answer\na,1,2\n", "Question|Answer|mirror_answer 2:a|1|2 []"},
		{two, "question,gold\na,1\n", "1:question|gold 2:a|1 [standard input, line 1: took this as a row"},
		{
			Dialect{Columns: []string{"question", "A", "B"}}, "Quiz\na,x,y\n",
			"line 1: took this as a row, as --columns says; if it is a title",
		},
		{two, "a,1,x\nb,2,y\n", "line 1: the row has 3 cells and --columns 2"},
		{two, "a\nb\n", "--columns names 2 columns, and the rows have 1"},
		{two, `{"a":1}`, "a 1:1 [standard input: its rows name their own columns"},
		{Dialect{Columns: []string{"text"}}, "a, b\nc\n", "text 1:a, b 2:c []"},
		{Dialect{Separator: ":"}, "question:n\na, b:1\n", "question|n 2:a, b|1 []"},
		{Dialect{Separator: "|"}, "question,n|x\na,1|2\n", "question,n|x 2:a,1|2 []"},
		{Dialect{Columns: two.Columns, Separator: " "}, "\"a b\" 1\n", "question|answer 1:a b|1 []"},
		{
			Dialect{}, "Why so?,a,b\nHow so?,c,d\n",
			"1:Why so?,a,b 2:How so?,c,d [standard input: took each line as a question; if they are rows of 3 cells",
		},
	} {
		r, rows, err := readAs(t, c.dialect, "-", c.content)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(show(r.Layout, rows), " ", r.Notes)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.40q:\n got %q\nwant %q", c.content, got, c.want)
		}
	}
}

func TestOutputReadsBackWithoutItsGuards(t *testing.T) {
	in := Layout{Columns: []string{"question", "=A1"}}
	var rows []Row
	for _, text := range []string{"=1+1", "- item", "@you", "\t=A1", "'-' is a dash", "''=x", "'tis", "'-4", "-4"} {
		rows = append(rows, Row{Cells: []Cell{{Text: text}, {Text: "+a"}}})
	}
	for _, name := range []string{"o.csv", "o.tsv", "o.xlsx"} {
		r, back, err := read(t, name, write(t, name, in, rows))
		must(t, err)
		same := func(a, b Row) bool { return slices.Equal(a.Cells, b.Cells[:2]) }
		if r.Layout.Columns[1] != "=A1" || !slices.EqualFunc(rows, back, same) {
			t.Errorf("%s: got %q", name, show(r.Layout, back))
		}
	}
}

func TestNaNAcrossBuffers(t *testing.T) {
	_, rows, err := read(t, "a.jsonl", string(bytes.Repeat([]byte(`{"q":"NaN\\","n":NaN,"m":-Infinity}`+"\n "), 2000)))
	must(t, err)
	for i, row := range rows {
		if row.Object != `{"q":"NaN\\","n":null,"m":"-Inf"}` || row.Line != i+1 || len(rows) != 2000 {
			t.Fatalf("row %d of %d: %v", i, len(rows), row)
		}
	}
}

func TestHalfFloat(t *testing.T) {
	values := map[uint16]float64{
		0: 0, 0x3e00: 1.5, 0xc000: -2, 0x2e66: 0.1, 0x4248: 3.14, 0x7bff: 65504, 1: 6e-8, 0xfc00: math.Inf(-1),
	}
	for bits, want := range values {
		if got := halfFloat(bits); got != want {
			t.Errorf("%#x is %v; want %v", bits, got, want)
		}
	}
	for bits := range uint16(0x7c00) {
		if halfFloat(bits) >= halfFloat(bits+1) {
			t.Fatalf("%#x is not below the next", bits)
		}
	}
	if !math.IsNaN(halfFloat(0x7e00)) {
		t.Error("0x7e00 must be NaN")
	}
}
