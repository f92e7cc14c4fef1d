package table

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAlike(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true: {
			{"00420", "420"}, {"1.50", "1.5"}, {"1.5", "1,5"}, {"1,200.50", "1200.5"}, {"$5", "$5.00"}, {"(4)", "-4"},
			{"+4930123", "4930123"}, {"50%", "50.00%"}, {"12E3", "1.20E+04"}, {"0.30000000000000004", "0.3"},
			{"1234567890123456789", "1.23457E+18"}, {"1234567890123456789", "1234567890123460000"},
			{"2026-03-04", "3/4/2026"}, {"2026-03-04", "04.03.26"}, {"4 March 2026", "04-Mar-26"}, {"1-2", "02-Jan"},
			{"3/4", "03/04/26"}, {"1.5", "01. Mai"}, {"9:30", "09:30:00 AM"}, {"2026-03-04T15:30:00", "3/4/26 3:30 PM"},
			{"1 1/2", "1.5"}, {"12:00 AM", "00:00:00"},
			{"true", "TRUE"}, {"false", "FALSCH"}, {"a\r\nb ", "a\nb"}, {"=1+1", "'=1+1"}, {"café", "cafÃ©"},
			{"café", "cafe\u0301"},
		},
		false: {
			{"420", "421"}, {"1.4", "1"}, {"1.5", "15"}, {"5", "-5"}, {"5", ""}, {"1.5", "5.1"}, {"true", "FALSE"},
			{"2026-03-04", "2026-04-03"}, {"2026-03-04", "3/5/2026"}, {"2026-03-04", "3/4/2025"},
			{"Ticket 1", "Ticket 10"}, {"2+3", "2*3"}, {"1+2", "2+1"}, {"1+2", "1+2+3"}, {"猫", "犬"},
			{"true", "no"}, {"false", "done"}, {"true", "FALSCH"},
			{"123456789012", "123456789013"}, {"555-1234", "555-1235"}, {"Market 5", "Marker 5"},
		},
	} {
		for _, pair := range pairs {
			if Alike(Cell{Text: pair[0]}, Cell{Text: pair[1]}) != want {
				t.Errorf("Alike(%q, %q) is not %v", pair[0], pair[1], want)
			}
		}
	}
	if !Alike(Cell{Kind: Number, Text: "1234.567", Format: "#,##0.00"}, Cell{Text: "1,234.57"}) {
		t.Error("a number saved as it is shown is not alike")
	}
}

func TestWorkbookCutsOnlyASummary(t *testing.T) {
	long := strings.Repeat("x", 40_000)
	path := filepath.Join(t.TempDir(), "o.xlsx")
	w, err := Create(path, nil, Layout{}, []string{"mirror_answer"})
	must(t, err)
	defer w.Close()

	err = w.Write(Row{Line: 3}, nil, []any{long})
	if err == nil || !strings.Contains(err.Error(), "mirror_answer for line 3") {
		t.Errorf("got %v", err)
	}
	must(t, w.Write(Row{}, nil, []any{Summary(long)}))
	must(t, w.Commit())

	r, err := Open(path, nil, []string{"mirror_answer"})
	must(t, err)
	defer r.Close()
	row, err := r.Next()
	must(t, err)
	if !strings.HasSuffix(row.Cells[0].Text, cutMark) || !Alike(Cell{Text: long}, row.Cells[0]) {
		t.Errorf("the cell has %d bytes, and no mark", len(row.Cells[0].Text))
	}
}
