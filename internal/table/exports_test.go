package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

func TestHeaderOfSeveralRows(t *testing.T) {
	const body = "1,5,a\n2,4,b\n3,4,c\n"
	const rest = " 3:1|5|a 4:2|4|b 5:3|4|c"
	for _, c := range []struct {
		rows          int
		content, want string // the table or the error
	}{
		{0, "id,n,text\nNumber,Stars,Your words\n" + body, "line 2: this reads like more of the header"},
		{0, "id,n,text\n,,Response\n" + body, "pass --header-rows 2"},
		{0, "a,b,text\nA,B,Why?\n\"{\"\"ImportId\"\":1}\",,\nx,y,z\n", "pass --header-rows 3"},
		{0, "Who,Who,What\nid,n,text\n,,Open-Ended Response\n" + body, "pass --header-rows 3"},
		{0, "who,text,\n,Food,Drink\nAnn,a,b\nBo,c,d\n", "pass --header-rows 2"},
		{0, "text,Rating\ntext,Food\na,b\n", "pass --header-rows 2"},
		{0, "text,n,m\nWords,Stars,Age\na,,30\nb,4,\nc,5,41\n", "pass --header-rows 2"},
		{0, "Q1,Q2_1,text\nWhere?,Why?,Words\nhome,price,a\n,taste,b\n", "pass --header-rows 2"},
		{0, ",text,text\n,a,b\nid,,\n0,x,y\n1,k,l\n", "pass --header-rows 3"},
		{0, "q1,q2,text\nWhere?,Why?,a\nWho?,How?,b\nName one.,When?,c\n", "2:Where?|Why?|a"},
		{0, "text,n,m\nx,,\na,,2\nb,3,\nc,5,6\n", "2:x||"},
		{0, "text,A,B\nx,a,b\ny,c,d\n", "2:x|a|b"},
		{0, "id,n,text\n0,,x\n" + body, "2:0||x"},
		{0, "text,n,m\nx,n/a,n/a\na,1,2\nb,3,4\n", "2:x|n/a|n/a"},
		{0, "text,n,m\nx,,\na,1,2\nb,3,4\n", "2:x||"},
		{1, "id,n,text\n,,Response\n" + body, "2:||Response"},
		{2, "id,n,text\nNumber,Stars,Your words\n" + body, "id|n|text" + rest},
		{2, "Survey\nid,n,text\n,,Response\n1,5,a\n", "id|n|text 4:1|5|a"},
		{2, "id,Rating,\n,Food,Drink\n" + body, "id|Rating - Food|Rating - Drink" + rest},
		{2, "id,Rating,Rating\nid,Food,Drink\n" + body, "id|Rating - Food|Rating - Drink" + rest},
		{2, ",Visit,\nid,n,text\n" + body, "id|Visit - n|Visit - text" + rest},
		{3, "text,mirror_answer\na,1\nb,2\n", "text|mirror_answer 2:a|1 3:b|2"},
	} {
		r, rows, err := readAs(t, Dialect{HeaderRows: c.rows}, "a.csv", c.content)
		got := fmt.Sprint(err)
		if err == nil {
			got = show(r.Layout, rows)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q:\n got %q\nwant %q", c.content, got, c.want)
		}
	}
}

func TestSheetsAndMergedCells(t *testing.T) {
	book := excelize.NewFile()
	must(t, book.SetSheetRow("Sheet1", "A1", &[]any{"variable", "answer"}))
	must(t, book.SetSheetRow("Sheet1", "A2", &[]any{"x", "y"}))
	_, err := book.NewSheet("Data")
	must(t, err)
	for i, row := range [][]any{{"Reviews"}, {"product", "words"}, {"Kettle", "a"}, {nil, "b"}, {}, {nil, "c"}} {
		must(t, book.SetSheetRow("Data", fmt.Sprint("A", i+1), &row))
	}
	must(t, book.MergeCell("Data", "A1", "B1"))
	must(t, book.MergeCell("Data", "A3", "A5"))
	file, err := book.WriteToBuffer()
	must(t, err)

	const data = "product|words 3:Kettle|a 4:Kettle|b 6:|c"
	for _, c := range []struct {
		dialect Dialect
		want    string
	}{
		{Dialect{}, "variable|answer 2:x|y"},
		{Dialect{Needs: [][]string{{"words"}}}, data},
		{Dialect{Sheet: "data"}, data},
		{Dialect{Sheet: "Date"}, `no sheet "Date", which --sheet names; its sheets are ["Sheet1" "Data"]`},
	} {
		r, rows, err := readAs(t, c.dialect, "a.xlsx", file.String())
		got := fmt.Sprint(err)
		if err == nil {
			got = show(r.Layout, rows)
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("%v: got %q; want %q", c.dialect, got, c.want)
		}
	}
}

func TestMoney(t *testing.T) {
	for _, c := range []struct{ number, format, want string }{
		{"1250.5", `"€"#,##0.00`, "€1,250.50"},
		{"1250000", `0.0,,"M€"`, "1250000.0€"},
		{"1250000", `#,##0,\ "T€"`, "1,250,000€"},
		{"1250000", `"k€ "#,##0,`, "€1,250,000"},
		{"1250000", `"R$"#,##0," mil"`, "R$1,250,000"},
		{"1250.567", `[$£-809]#,##0`, "£1,250.567"},
		{"-1234567", `#,##0.00\ [$€-407];[Red]\-#,##0.00\ [$€-407]`, "-1,234,567.00 €"},
		{"5", `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, "$5.00"},
		{"0.30000000000000004", `$0.00`, "$0.30"},
		{"7", `"CHF "0.00`, "CHF 7.00"},
		{"7", `0\ "zł"`, "7 zł"},
		{"7", `[$R$-416]\ General`, "R$ 7"},
		{"1234.5", `[$-409]#,##0.00`, "1234.5"},
		{"7", `0 "all"`, "7"},
	} {
		cell := Cell{Kind: Number, Text: c.number, Format: c.format}
		if got := cell.String(); got != c.want || cell.Value() != c.number {
			t.Errorf("%s as %s: got %q; want %q", c.number, c.format, got, c.want)
		}
	}
}

func TestJobReplacesOnlyItsOwnColumns(t *testing.T) {
	const (
		sheet  = "text,mirror.size,mirror_answer,mirror_final\na,40,x,y\n"
		old    = `{"confidence":1,"abstained":false}`
		result = `{"answer":"<a>"}}` + "\n"
	)
	for _, c := range []struct{ prefix, content, out, want string }{
		{"mirror", sheet, "o.csv", "text,mirror.size,mirror_final,mirror_answer,mirror_confidence\na,40,y,-4,0.75\n"},
		{"b", sheet, "o.csv", "text,mirror.size,mirror_answer,mirror_final,b_answer,b_confidence\na,40,x,y,-4,0.75\n"},
		{"b", "text,b_votes,b_confidence\na,1,2\n", "o.csv", "text,b_votes,b_answer,b_confidence\na,1,-4,0.75\n"},
		{"b", `{"mirror":` + old + `,"b":` + old + "}", "o.jsonl", `{"mirror":` + old + `,"b":` + result},
		{"mirror", `{"mirror":"wall"}`, "o.jsonl", `{"mirror_1":"wall","mirror":` + result},
		{"mirror", `{"mirror":"wall"}`, "o.csv", "mirror,mirror_answer,mirror_confidence\nwall,-4,0.75\n"},
	} {
		r, rows, err := read(t, "-", c.content)
		must(t, err)
		if got := writeJob(t, c.prefix, c.out, r.Layout, rows); got != c.want {
			t.Errorf("%q:\n got %q\nwant %q", c.content, got, c.want)
		}
	}

	own := Layout{Columns: []string{"Gold_answer"}}
	err := own.CheckAdded([]string{"gold_answer"})
	if err == nil || !strings.Contains(err.Error(), "--prefix") {
		t.Errorf("a column of the user's own is replaced: %v", err)
	}
}

func TestParquetTypesFollowCells(t *testing.T) {
	r, rows, err := read(t, "a.xlsx", workbookFile(t, false))
	must(t, err)
	r, _, err = read(t, "o.parquet", write(t, "o.parquet", r.Layout, rows))
	must(t, err)

	var got []string
	for _, field := range r.Layout.parquetSource().Root().Fields() {
		got = append(got, field.Name()+" "+field.Type().String())
	}
	const want = "question STRING, n DOUBLE, ok BOOLEAN, day DATE, share DOUBLE, zip STRING, time STRING, " +
		"column_8 STRING, column_9 STRING, mirror_answer STRING, mirror_confidence DOUBLE"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %s", strings.Join(got, ", "))
	}
}

func TestArrowSchemaGainsTheAddedColumns(t *testing.T) {
	// As pyarrow writes a duration "a" and a text "old".
	const old = "/////6AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAIAAABAAAAABAAAANj///" +
		"8AAAEFEAAAABgAAAAEAAAAAAAAAAMAAABvbGQABAAEAAQAAAAQABQACAAGAAcADAAAABAAEAAAAAAAARIQAAAAGAAA" +
		"AAQAAAAAAAAAAQAAAGEABgAIAAYABgAAAAAAAAAAAAAA"
	fields := parquet.Group{"a": parquet.Int(64), "new": parquet.String()}.Fields()
	extended, ok := extendArrowSchema(old, fields, 1)
	if !ok {
		t.Fatal("the schema is not extended")
	}

	// Extending it in turn shows which columns it has.
	if _, ok := extendArrowSchema(extended, fields, 2); !ok {
		t.Error("it lacks a column")
	}
	if _, ok := extendArrowSchema(extended, parquet.Group{"old": parquet.String()}.Fields(), 1); ok {
		t.Error("it has a column that was left out")
	}
	if _, ok := extendArrowSchema(old[:40], fields, 1); ok {
		t.Error("a damaged schema is kept")
	}
}
