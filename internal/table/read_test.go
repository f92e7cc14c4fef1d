package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read reads content as the file name, or as standard input if name is "-".
func read(t testing.TB, name, content string) (*Reader, []Row, error) {
	t.Helper()
	return readAs(t, Dialect{}, name, content)
}

// readAs is read for a file of which something was said.
func readAs(t testing.TB, d Dialect, name, content string) (*Reader, []Row, error) {
	t.Helper()
	if name != "-" {
		name = filepath.Join(t.TempDir(), name)
		must(t, os.WriteFile(name, []byte(content), 0o600))
	}
	r, err := d.Open(name, strings.NewReader(content), []string{"question", "text", "answer"})
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	var rows []Row
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r, rows, nil
		}
		if err != nil {
			return r, rows, err
		}
		rows = append(rows, row)
	}
}

// show writes the header, then each row after its line, with | between cells.
func show(l Layout, rows []Row) string {
	out := strings.Join(l.Columns, "|")
	all := make([]int, len(l.Columns))
	for i := range all {
		all[i] = i
	}
	for _, row := range rows {
		var cells []string
		for _, c := range l.Pick(row, all) {
			cells = append(cells, c.String())
		}
		out += fmt.Sprintf(" %d:%s", row.Line, strings.Join(cells, "|"))
	}
	return out
}

func utf16LE(text string) string {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return text
}

func TestReadText(t *testing.T) {
	const clean = "id|question 2:1|a, é 3:2|b"
	for _, c := range []struct{ about, name, content, want string }{
		{"commas", "a.csv", "id,question\n1,\"a, é\"\n2,b", clean},
		{"semicolons, mark, CRLF", "a.CSV", "\ufeffid;question\r\n1;a, é\r\n2;b\r\n;\r\n", clean},
		{"CR", "a.csv", "id,question\r1,\"a, é\"\r2,b\r", clean},
		{"Excel's Unicode text", "a.txt", utf16LE("id\tquestion\r\n1\ta, é\r\n2\tb\r\n"), clean},
		{"piped table", "-", "id,question\n1,\"a, é\"\n2,b\n", clean},
		{"padding", "a.csv", "id, question\n1, \"a, é\"\n2, b,,\n", clean},
		{"sep line", "a.csv", "sep=|\nid|question\n1|a\n", "id|question 3:1|a"},
		{"title", "a.csv", "Quiz, part 1\n\nid,question\n1,a\n", "id|question 4:1|a"},
		{"title that is a usual name", "a.csv", "Question,\nid,question\n1,a\n", "id|question 3:1|a"},
		{"title over one column", "a.csv", "Quiz\nquestion\na\n", "question 3:a"},
		{"title over unusual names", "a.csv", "Quiz;;\nnr;frage;typ\n1;a;b\n", "nr|frage|typ 3:1|a|b"},
		{"details above", "a.csv", "Source,text\nRows,1\nid,question,answer\n1,a,b\n", "id|question|answer 4:1|a|b"},
		{"values that are usual names", "a.csv", "nr,typ\n1,text\n2,question\n", "nr|typ 2:1|text 3:2|question"},
		{"unnamed index", "a.csv", ",question\n0,a\n1,text\n", "|question 2:0|a 3:1|text"},
		{
			"usual names among the values", "a.csv", ",text,a,b\n0,x,question,answer\n",
			"|text|a|b 2:0|x|question|answer",
		},
		{"the same, with no index", "a.csv", "q,a,b\nWhy so?,question,text\n", "q|a|b 2:Why so?|question|text"},
		{"title as wide as the table", "a.csv", "Quiz, part 1\nquestion,answer\na,b\n", "question|answer 3:a|b"},
		{"padded details above", "a.csv", "Source,text,\nid,question,n\n1,a,b\n", "id|question|n 3:1|a|b"},
		{"lines that start with markup", "-", "<p>Why %PDF-1.4?</p>\n", "question 1:<p>Why %PDF-1.4?</p>"},
		{"one column with commas", "a.csv", "question\na, b\nc\n", "question 2:a, b 3:c"},
		{"line breaks", "a.csv", "question,n\n\"a\r\n\nb\",1\n \nc\n", "question|n 2:a\r\n\nb|1 6:c|"},
		{
			"quotes", "a.tsv", "question\tn\n5\" nail\t1\n\"Hi\" he said\t2\n\"a\"\"b\"\t3\n",
			`question|n 2:5" nail|1 3:"Hi" he said|2 4:a"b|3`,
		},
		{"lines", "a.txt", "Hello, world\n\n\"Hi, text\n", `question 1:Hello, world 3:"Hi, text`},
		{"lines that end in a usual name", "-", "Define it, text\nWhy?\n", "question 1:Define it, text 2:Why?"},
		{"lines that start with brackets", "-", "[1] Why?\n{x} or y?\n", "question 1:[1] Why? 2:{x} or y?"},
		{"piped column", "-", "Question\nWhy, then?\n", "Question 2:Why, then?"},
		{
			"JSON Lines", "-", "{\"a\": \"x\\\",}\"}\n\n{}\n{\"b\":[{\"c\":1},2],\"a\":null}",
			`a|b 1:x",}| 4:|[{"c":1},2]`,
		},
		{
			"conversations", "-", "[{\"from\": \"human\"}]\r\n\n[{\"role\":\"user\"}]",
			`messages 1:[{"from":"human"}] 3:[{"role":"user"}]`,
		},
		{"conversations in an array", "a.json", "[[\n{\"role\": \"user\"}]]", `messages 1:[{"role":"user"}]`},
		{"an array of messages", "a.json", `[{"role":"user"},{"role":"user"}]`, "role 1:user 1:user"},
		{"JSON array", "a.json", "\ufeff[\n {\n  \"a\": 1e3\n },\n {\"a\": true}\n]\n", "a 2:1e3 5:true"},
		{
			"Python's floats", "-", `{"a":NaN,"b":"NaN \" NaN \\","c":[-Infinity,Infinity,-1,NaN]}`,
			`a|b|c 1:|NaN " NaN \|["-Inf","+Inf",-1,null]`,
		},
		{"lines that start like a picture", "-", "BMI of 20?\n", "question 1:BMI of 20?"},
		{"an apostrophe that is not ours", "a.csv", "question\n'=a\n", "question 2:'=a"},
		{"JSON strings", "-", `["a", "b"]`, "question 1:a 1:b"},
	} {
		r, rows, err := read(t, c.name, c.content)
		if err != nil {
			t.Errorf("%s: %v", c.about, err)
		} else if got := show(r.Layout, rows); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.about, got, c.want)
		}
	}
}

func TestReadFaults(t *testing.T) {
	big := strings.Repeat("x", MaxCell)
	nest := func(n int) string { return `{"a":` + strings.Repeat("[", n) + strings.Repeat("]", n) + "}" }
	var oversize bytes.Buffer
	z := zip.NewWriter(&oversize)
	_, err := z.CreateRaw(&zip.FileHeader{Name: sheetPart, UncompressedSize64: MaxWorkbook + 1})
	must(t, errors.Join(err, z.Close()))
	var document bytes.Buffer
	z = zip.NewWriter(&document)
	_, err = z.Create("word/document.xml")
	must(t, errors.Join(err, z.Close()))

	for _, c := range []struct{ name, content, want string }{
		{"a.csv", "question\nok\ncaf\xe9\n", "a.csv, line 3: this is not valid UTF-8"},
		{"a.jsonl", "{\"a\":1}\n{\"a\":\"\xe9\"}", "line 2: this is not valid UTF-8"},
		{"a.csv", utf16LE("question\nab")[2:], "not valid UTF-8"},
		{"a.csv", utf16LE("question\nab") + "\x00\xd8", "line 2: this is not valid"},
		{"a.csv", "id,question\n1,a, b\n", "line 2: the row has 3 cells and the header 2"},
		{"a.csv", "id,question\n1,\"a\n2,b\n", "line 2: a cell opens a quote"},
		{"a.csv", "id,question\n1,\"a\n2,\"b\"\n", "line 2: a cell opens a quote"},
		{"a.csv", "```csv\nquestion\na\n```", "code fence"},
		{"a.csv", "question\n" + big + "x", "line 2: a cell is over the limit of 1 MiB"},
		{"a.csv", "question" + strings.Repeat(",a", MaxColumns), "more columns than the limit"},
		{"a.txt", strings.Repeat(big, 9), "line 1: the row is over the limit of 8 MiB"},
		{"a.jsonl", `{"a":"` + big + `x"}`, "line 1: a cell is over"},
		{"a.jsonl", "{}\n{\"a\":\"" + strings.Repeat(big, 9), "line 2: the row is over"},
		{"a.jsonl", nest(MaxDepth), "nested deeper"},
		{"a.jsonl", nest(20_000), "nested deeper"},
		{"a.jsonl", "{\"a\":1}\n\n{\"a\":1\n{\"a\":2}\n", "line 3: not valid JSON"},
		{"a.jsonl", `{"a":Nan}`, "not valid JSON"},
		{"a.csv", "%PDF-1.4\n1 0 obj\n", "a.csv: this is a PDF"},
		{"-", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "a binary file (image/png)"},
		{"a.db", "SQLite format 3\x00\x10", "a SQLite database"},
		{"a.bin", "weights\x00\x01\x02\nmore", "a binary file"},
		{"a.xls", "\ufeff<HTML><table>", "a web page"},
		{"a.docx", document.String(), "a document such as .docx"},
		{
			"a.csv", "How do I sign in?,question\nIt broke again,complaint\nWhere is it?,question\n",
			"line 1: this reads like a row, not a header",
		},
		{"a.jsonl", `{"a":1,"a":2}`, `the key "a" appears twice`},
		{"a.jsonl", "12", "a row must be an object"},
		{"a.json", `[{"a":1},]`, "remove the comma"},
		{"a.json", `[{"a":1}`, "cut short"},
		{"a.json", `[{"a":1}] {"a":2}`, "more after the array"},
		{"a.xlsx", "question\na", "the content is not xlsx"},
		{"a.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .xlsx"},
		{"a.xlsx", "PK\x03\x04", "cannot read the workbook"},
		{"a.xlsx", oversize.String(), "limit of 512 MiB"},
		{"a.parquet", "PAR1 and no more", "cannot read it as Parquet"},
	} {
		if _, _, err := read(t, c.name, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.40q: got %v; want %q", c.name, c.content, err, c.want)
		}
	}
}

// workbookFile has a cover sheet, then a table of every kind of cell.
func workbookFile(t *testing.T, from04 bool) string {
	t.Helper()
	f := excelize.NewFile()
	must(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from04}))
	must(t, f.SetCellStr("Sheet1", "A1", "Read me"))
	_, err := f.NewSheet("Quiz")
	must(t, err)
	must(t, f.SetCellStr("Quiz", "A1", "Title"))
	must(t, f.SetSheetRow("Quiz", "A3", &[]any{"question", "n", "ok", "day", "share", "zip", "time"}))
	day := time.Date(2021, 12, 25, 0, 0, 0, 0, time.UTC)
	must(t, f.SetSheetRow("Quiz", "A5", &[]any{"007", -2.3, true, day, 0.07, 420, 0.5, nil, "aside"}))
	formats := map[string]string{"B5": `0.0 "days"`, "D5": "dd.mm.yyyy", "E5": "0%", "F5": "00000", "G5": "h:mm"}
	for cell, code := range formats {
		style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
		must(t, errors.Join(err, f.SetCellStyle("Quiz", cell, cell, style)))
	}
	buf, err := f.WriteToBuffer()
	must(t, err)
	return buf.String()
}

func TestReadWorkbook(t *testing.T) {
	for _, from04 := range []bool{false, true} {
		r, rows, err := read(t, "-", workbookFile(t, from04))
		must(t, err)
		const want = "question|n|ok|day|share|zip|time|| 5:007|-2.3|true|2021-12-25|7%|00420|12:00:00||aside"
		if got := show(r.Layout, rows); got != want || rows[0].Cells[3].Serial != 44555 {
			t.Errorf("got %q, %v\nwant %q", got, rows[0].Cells[3], want)
		}
		notes := strings.Join(r.Notes, "\n")
		if !strings.Contains(notes, `the sheet "Quiz"`) || !strings.Contains(notes, "row 3: took this as the header") {
			t.Errorf("notes = %q", notes)
		}
	}
}

func TestSheetCutShortIsAnError(t *testing.T) {
	whole := workbookFile(t, false)
	in, err := zip.NewReader(strings.NewReader(whole), int64(len(whole)))
	must(t, err)
	var cut bytes.Buffer
	out := zip.NewWriter(&cut)
	for _, f := range in.File {
		r, err := f.Open()
		must(t, err)
		data, _ := io.ReadAll(r)
		data, _, _ = bytes.Cut(data, []byte(`<row r="5"`))
		w, _ := out.Create(f.Name)
		_, err = w.Write(data)
		must(t, err)
	}
	must(t, out.Close())
	_, _, err = read(t, "a.xlsx", cut.String())
	if err == nil || !strings.Contains(err.Error(), "cannot read the workbook") {
		t.Errorf("err = %v", err)
	}
}

func TestReadParquet(t *testing.T) {
	type part struct {
		Tags []string `parquet:"tags,list"`
	}
	type record struct {
		Question string           `parquet:"question"`
		Price    int64            `parquet:"price,decimal(2:10)"`
		Day      int32            `parquet:"day,date"`
		ID       uint64           `parquet:"id"`
		Note     *string          `parquet:"note,optional"`
		Parts    []part           `parquet:"parts,list"`
		Names    map[int32]string `parquet:"names"`
	}
	var buf bytes.Buffer
	must(t, parquet.Write(&buf, []record{
		{"a <b>", -150, 18986, 1<<64 - 1, new("x"), []part{{[]string{"p", "q"}}, {}}, map[int32]string{1: "one"}},
		{Question: "b"},
	}, parquet.MaxRowsPerRowGroup(1)))
	r, rows, err := read(t, "a.parquet", buf.String())
	must(t, err)
	want := []Row{
		{Line: 1, Object: `{"question":"a <b>","price":-1.50,"day":"2021-12-25","id":18446744073709551615,` +
			`"note":"x","parts":[{"tags":["p","q"]},{"tags":[]}],"names":{"1":"one"}}`},
		{Line: 2, Object: `{"question":"b","price":0.00,"day":"1970-01-01","id":0,"note":null,"parts":[],"names":{}}`},
	}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Error(diff)
	}

	// Written as Parquet, each column has its type and its values again.
	again, back, err := read(t, "o.parquet", write(t, "o.parquet", r.Layout, rows))
	must(t, err)
	for i := range want {
		want[i].Object = strings.TrimSuffix(want[i].Object, "}") + `,"mirror_answer":"-4","mirror_confidence":0.75}`
	}
	if diff := cmp.Diff(want, back); diff != "" {
		t.Error(diff)
	}
	schema := again.Layout.parquetSource().Schema().String()
	if !strings.HasPrefix(fieldsOf(schema), fieldsOf(r.Layout.parquetSource().Schema().String())) {
		t.Errorf("the types changed: %s", schema)
	}
}

// fieldsOf returns what a schema has between its braces.
func fieldsOf(schema string) string {
	_, fields, _ := strings.Cut(schema, "{")
	return strings.TrimSuffix(fields, "}")
}

func TestParquetKeepsBytesAndTextApart(t *testing.T) {
	type record struct{ Data []byte }
	want := []record{{[]byte("good")}, {[]byte{0x82, 0x8a, 0x1d}}} // the second is "good" in base64
	var buf bytes.Buffer
	must(t, parquet.Write(&buf, want))
	r, rows, err := read(t, "a.parquet", buf.String())
	must(t, err)

	out := write(t, "o.parquet", r.Layout, rows)
	got, err := parquet.Read[record](strings.NewReader(out), int64(len(out)))
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
