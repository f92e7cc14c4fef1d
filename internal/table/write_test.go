package table

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

var added = []string{"mirror_answer", "mirror_confidence"}

// stored returns v as a store would give it back.
func stored[T any](t testing.TB, v T) (back T) {
	t.Helper()
	data, err := json.Marshal(v)
	must(t, err)
	must(t, json.Unmarshal(data, &back))
	return back
}

func write(t testing.TB, name string, in Layout, rows []Row) string {
	t.Helper()
	return writeJob(t, "", name, in, rows)
}

// writeJob is write for the job of a prefix.
func writeJob(t testing.TB, prefix, name string, in Layout, rows []Row) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	var columns []string
	for _, column := range added {
		columns = append(columns, prefix+strings.TrimPrefix(column, DefaultPrefix))
	}
	if prefix == "" {
		columns = added
	}
	w, err := Create(path, nil, stored(t, in), columns)
	must(t, err)
	w.Prefix = prefix
	defer w.Close()
	for _, row := range rows {
		must(t, w.Write(stored(t, row), map[string]string{"answer": "<a>"}, []any{"-4", 0.75}))
	}
	must(t, w.Commit())
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestWrite(t *testing.T) {
	const old = `{"confidence":1,"abstained":false}`
	const result = `"mirror":{"answer":"<a>"}}`
	for _, c := range []struct{ about, name, content, out, want string }{
		{
			"JSON values stay", "a.jsonl",
			`{"z": 12345678901234567890, "a": {"y": [1.0, "\u00e9<"]}, "mirror": ` + old + "}",
			"o.jsonl", `{"z":12345678901234567890,"a":{"y":[1.0,"\u00e9<"]},` + result + "\n",
		},
		{
			"array", "a.txt", "a\nb", "o.json",
			"[\n{\"question\":\"a\"," + result + ",\n{\"question\":\"b\"," + result + "\n]\n",
		},
		{
			"keys are made unique", "a.csv", "question,,x,x,mirror,\n007,b,c,d,e,\n",
			"o.ndjson", `{"question":"007","column_2":"b","x":"c","x_4":"d","mirror_5":"e",` + result + "\n",
		},
		{
			"keys of all rows", "a.jsonl", `{"a":1,"mirror":` + old + `}{"b":[1,2],"a":null}`,
			"o.csv", "a,b,mirror_answer,mirror_confidence\n1,,-4,0.75\n,\"[1,2]\",-4,0.75\n",
		},
		{
			"dialect", "a.csv", "\ufeffQuestion ;n\r\n\"a\nb\";-3,5\r\n",
			"o.csv", "\ufeffQuestion ;n;mirror_answer;mirror_confidence\r\n\"a\nb\";-3,5;-4;0,75\r\n",
		},
		{
			"sep line", "a.csv", "sep=;\nquestion;n\na;1\n", "o.csv",
			"sep=;\nquestion;n;mirror_answer;mirror_confidence\na;1;-4;0.75\n",
		},
		{
			"former output", "a.csv", "question,mirror_answer,mirror_url,mirror_correct\na,old,u,true\n",
			"o.tsv", "question\tmirror_url\tmirror_answer\tmirror_confidence\na\tu\t-4\t0.75\n",
		},
		{
			"every former column", "a.csv", "mirror,Mirror_Voters ,mirror.total,mirror.total.agreement," +
				"mirror_final,mirror_source,mirror_label.total,mirror_labels\na,1,2,3,4,5,6,b\n",
			"o.csv", "mirror,mirror_labels,mirror_answer,mirror_confidence\na,b,-4,0.75\n",
		},
		{
			"formulas", "a.csv", "question,=A1\n@a,-1\n", "o.csv",
			"question,'=A1,mirror_answer,mirror_confidence\n'@a,-1,-4,0.75\n",
		},
	} {
		r, rows, err := read(t, c.name, c.content)
		must(t, err)
		if got := write(t, c.out, r.Layout, rows); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.about, got, c.want)
		}
	}
}

func TestDefuse(t *testing.T) {
	formulas := []string{
		"=1+1", "+A1", "-1+1", "-2+3+f(x)", "@SUM(A1)", "\t=A1", "\r=A1", " =A1", "＝A1", "- item", "-1\n=A1",
	}
	for _, text := range formulas {
		if got := Defuse(text); got != "'"+text {
			t.Errorf("Defuse(%q) = %q", text, got)
		}
	}
	for _, text := range []string{"", "a=b", "-4", "-3,5", "-1.5e-3", "-1 234,5", "-.5", "-5%", "-1/3", "+7", "-"} {
		if got := Defuse(text); got != text {
			t.Errorf("Defuse(%q) = %q", text, got)
		}
	}
}

func TestWorkbookKeepsTypes(t *testing.T) {
	r, rows, err := read(t, "a.xlsx", workbookFile(t, true))
	must(t, err)
	rows = append(rows, Row{Cells: []Cell{{Text: "=1+1"}, {Kind: Number, Text: "12345678901234567890"}}})
	f, err := excelize.OpenReader(strings.NewReader(write(t, "o.xlsx", r.Layout, rows)))
	must(t, err)
	defer f.Close()
	got, err := f.GetRows("Quiz")
	must(t, err)
	want := [][]string{
		{"question", "n", "ok", "day", "share", "zip", "time", "", "", "mirror_answer", "mirror_confidence"},
		{"007", "-2.3 days", "TRUE", "25.12.2021", "7%", "00420", "12:00", "", "aside", "-4", "0.75"},
		{"=1+1", "12345678901234567890", "", "", "", "", "", "", "", "-4", "0.75"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for cell, want := range map[string]excelize.CellType{
		"A3": excelize.CellTypeInlineString, "B3": excelize.CellTypeInlineString, "C2": excelize.CellTypeBool,
		"B2": excelize.CellTypeUnset, "D2": excelize.CellTypeUnset, "K2": excelize.CellTypeUnset, // numbers
	} {
		if got, _ := f.GetCellType("Quiz", cell); got != want {
			t.Errorf("%s has type %v; want %v", cell, got, want)
		}
	}
}

// Any text survives each format, and CSV as encoding/csv writes it is read.
func TestTextSurvives(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"a", "é", "👩", ",", ";", "\t", `"`, "\n", "\r\n", "\r", " ", "\x00", "\x1b", "_x0041_", "_x0041", "<", "&", `\`,
	})
	tables := rapid.SliceOfN(rapid.SliceOfN(rapid.SliceOfN(piece, 0, 5), 2, 2), 1, 4)
	for seed := range 30 {
		layout := Layout{Columns: []string{"question", "answer", "id"}}
		records := [][]string{layout.Columns}
		var rows []Row
		for _, p := range tables.Example(seed) {
			a := strings.Join(p[0], "")
			b := strings.Join(p[1], "")
			rows = append(rows, Row{Cells: []Cell{{Text: a}, {Text: b}, {Text: "x"}}})
			records = append(records, []string{a, b, "x"})
		}
		var plain strings.Builder
		must(t, csv.NewWriter(&plain).WriteAll(records))
		files := map[string]string{"plain.csv": plain.String()}
		for _, name := range []string{"o.csv", "o.tsv", "o.xlsx", "o.json", "o.jsonl", "o.parquet"} {
			files[name] = write(t, name, layout, rows)
		}
		for name, content := range files {
			r, back, err := read(t, name, content)
			must(t, err)
			same := func(a, b Row) bool { return slices.Equal(a.Cells, r.Layout.Pick(b, []int{0, 1, 2})) }
			if !slices.EqualFunc(rows, back, same) {
				t.Fatalf("seed %d, %s: wrote %q, read %q", seed, name, records, show(r.Layout, back))
			}
		}
	}
}

func TestStoredForm(t *testing.T) {
	data, err := json.Marshal([]Row{
		{Line: 2, Cells: []Cell{{Text: "a"}, {Date, "2021-12-25", "d/m/yy", 44555}}},
		{Line: 3, Object: `{"a":1}`},
	})
	must(t, err)
	const want = `[{"line":2,"cells":["a",{"kind":"date","text":"2021-12-25","format":"d/m/yy","serial":44555}]},` +
		`{"line":3,"object":"{\"a\":1}"}]`
	if string(data) != want {
		t.Errorf("got %s", data)
	}
}

func TestCreateRefuses(t *testing.T) {
	r, _, err := read(t, "a.txt", "a\n"+strings.Repeat("x", sheetCell+1))
	must(t, err)
	dir := t.TempDir()
	reasons := map[string]string{
		"o.xlsx":   "line 2 of the input",
		"o.pdf":    "end its name in",
		"o":        "end its name in",
		"no/o.csv": "create the folder",
	}
	for name, want := range reasons {
		_, err := Create(filepath.Join(dir, name), nil, r.Layout, added)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", name, err, want)
		}
	}
	w, err := Create(filepath.Join(dir, "o.csv"), nil, r.Layout, added)
	must(t, err)
	must(t, w.Close())
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestStandardOutputGetsEachRowAtOnce(t *testing.T) {
	var out strings.Builder
	w, err := Create("-", &out, Layout{Objects: true}, added)
	must(t, err)
	must(t, w.Write(Row{Object: `{"a":1}`}, 2, nil))
	if got := out.String(); got != `{"a":1,"mirror":2}`+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestSameFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a", nil, 0o600))
	must(t, os.WriteFile("b", nil, 0o600))
	must(t, os.Link("a", "link"))
	for other, want := range map[string]bool{"./a": true, "link": true, "b": false, "missing": false} {
		if got := SameFile("a", other); got != want {
			t.Errorf("SameFile(a, %s) = %v", other, got)
		}
	}
}
