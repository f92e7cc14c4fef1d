package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

func TestPageAndSheetReadAlike(t *testing.T) {
	date := answer.Format{Kind: answer.Date}
	number := answer.Format{Kind: answer.Number}
	auto := answer.Format{Kind: answer.Auto}
	for _, c := range []struct {
		format          answer.Format
		question, typed string
		want, refusal   string
	}{
		{format: date, typed: "03.04.2026", want: "2026-04-03"},
		{format: date, typed: "due 3.4.26", want: "2026-04-03"},
		{format: date, typed: "25/04/2026", want: "2026-04-25"},
		{format: date, typed: "04/04/2026", want: "2026-04-04"},
		{format: date, typed: "2026-04-03", want: "2026-04-03"},
		{format: date, typed: "03/04/2026", refusal: "may be 3 April or 4 March; write 2026-04-03 or 2026-03-04"},
		{format: date, typed: "31.02.2026", refusal: "is not a date"},
		{format: date, question: "When, as MM/DD/YYYY?", typed: "03/04/2026", want: "2026-03-04"},
		{format: date, question: "When, as MM/DD/YYYY?", typed: "03.04.2026", refusal: "may be"},
		{format: answer.Format{Kind: answer.Date, DayFirst: true}, typed: "03/04/2026", want: "2026-04-03"},
		{format: auto, typed: "03.04.2026", want: "2026-04-03"},
		{format: auto, typed: "1,234", refusal: "write 1234 or 1.2340"},
		{format: number, typed: "1.200,50 €", want: "€1200.5"},
		{format: number, typed: "3,5", want: "3.5"},
		{format: number, typed: "0.125", want: "0.125"},
		{format: number, typed: "1.200", refusal: "write 1200 or 1.2000"},
		{format: number, typed: "about 1,234 kg", refusal: "two readings"},
		{format: number, typed: "3.142", want: "3.142"}, // the vote
	} {
		rows := []row{{text: c.question + " ", Result: voted("3.142", "", 10)}}
		f := storeRun(t, mirror.Settings{Format: c.format}, rows)
		r := f.begin(store.Terms{})
		e, err := r.entry(t.Context(), 0)
		must(t, err)

		got, err := r.form.read(e, c.typed, nil)
		if got != c.want || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("page: %+v: got %q, %v", c, got, err)
		}

		path, lines := f.export(r)
		lines[1][len(lines[1])-1] = c.typed
		f.save(path, ';', lines)
		im := f.load(r, path)
		if got := r.labels[0].Answer; got != c.want || !strings.Contains(fmt.Sprint(im.Refused), c.refusal) {
			t.Errorf("sheet: %+v: got %q, %v", c, got, im.Refused)
		}
		if shown := im.Readings != nil; shown != (c.want != "" && c.want != c.typed) {
			t.Errorf("sheet: %+v: the readings are %q", c, im.Readings)
		}
	}
}

func TestRefusalNamesItsField(t *testing.T) {
	r := invoices(t, 1).begin(store.Terms{})
	e, err := r.entry(t.Context(), 0)
	must(t, err)

	for _, c := range [][2]string{
		{"total", "many"}, {"total", "-1"}, {"total", ""}, {"total", "1,200"}, {"paid", ""}, {"vendor", "?"},
		{"tags", "goods; food"}, {"due", "01/02/2026"}, {"bank.code", "7.5"},
	} {
		fields := r.form.values(e.Result.Answer)
		fields[c[0]] = c[1]
		_, err := r.form.read(e, "", fields)
		refused, _ := errors.AsType[fieldError](err)
		if refused.Field != c[0] || !llm.IsInvalid(err) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}

func TestEmptyFieldKeepsTheGuessThatWasShown(t *testing.T) {
	f := invoices(t, 6)
	r := f.begin(store.Terms{})
	must(t, r.SetAudit(t.Context(), 0))
	due := f.status(r).due
	path, lines := f.export(r)
	for i, cells := range []string{
		"||99,5||||",
		`{"total": 5, "vendor": "Other"}||6||||`,
		"||||-|-|-",
		"?||7||||",
		"||8||||",
	} {
		copy(lines[i+1][6:], strings.Split(cells, "|"))
	}
	lines[5][3] = "" // the guess
	f.save(path, ',', lines)

	im := f.load(r, path)
	equal(t, im.Readings, []string{`line 2: read total "99,5" as 99.5`})
	equal(t, im.Refused, []string{
		"line 5: total: it is filled in, but mirror_label says that you cannot tell; keep one",
		"line 6: vendor: it is empty; fill it in, or write - if it has no value",
	})
	vote := f.rows[0].Answer
	equal(t, r.labels[due[0]].Answer, strings.Replace(vote, "1200.5", "99.5", 1))
	equal(t, r.labels[due[1]].Answer, strings.NewReplacer("1200.5", "6", "Acme", "Other").Replace(vote))
	equal(t, r.labels[due[2]].Answer,
		`{"bank":null,"paid":true,"summary":"Paper.","tags":[],"total":1200.5,"vendor":"Acme"}`)
}

func TestSheetSortedWithoutItsKey(t *testing.T) {
	f := ticketRun(t, 40)
	r := f.begin(store.Terms{})
	path, lines := f.export(r)
	for _, line := range lines[1:] {
		line[3] = "billing"
	}
	lines[1][2], lines[2][2] = lines[2][2], lines[1][2]
	lines[3][0] += ".00"
	f.save(path, ',', lines)

	im := f.load(r, path)
	equal(t, []int{im.Added, len(im.Refused)}, []int{len(lines) - 3, 2})
	if !strings.Contains(im.Refused[0], "sorted without that column") {
		t.Error(im.Refused)
	}
}

func TestOlderSheetRevertsNothing(t *testing.T) {
	f := ticketRun(t, 40)
	r := f.begin(store.Terms{})
	row := f.status(r).due[0]
	path, lines := f.export(r)

	var said []string
	for _, step := range [][2]string{
		{"billing", "billing"},
		{"account", "account"},
		{"billing", "account"},
		{"!billing", "billing"},
		{"!billing", "billing"},
		{"delivery", "delivery"},
		{"!billing", "delivery"},
		{"!!billing", "billing"},
	} {
		lines[1][3] = step[0]
		f.save(path, ',', lines)
		im := f.load(r, path)
		equal(t, r.labels[row].Answer, step[1])
		said = slices.Concat(said, im.Changes, im.Outdated)
	}
	equal(t, said[:2], []string{
		fmt.Sprintf(`line 2: changed row %d from "billing" to "account"`, row+1),
		fmt.Sprintf(`line 2: row %d keeps "account", which corrected this sheet's "billing"; `+
			"to go back, begin its mirror_label with !", row+1),
	})
}

func TestCodeThatLostItsZerosIsRefused(t *testing.T) {
	rows := []row{
		{text: "Order 12 has the code 0012.", Result: voted("0012", "", 10)},
		{text: "The code is 0034.", Result: voted("none", "", 10)},
		{text: "On 2026-03-04 we sent some.", Result: voted("none", "", 10)},
	}
	f := storeRun(t, mirror.Settings{Format: answer.Format{Kind: answer.Text}}, rows)
	r := f.begin(store.Terms{})
	path, lines := f.export(r)
	for _, line := range lines[1:] {
		line[len(line)-1] = []string{"12", "34", "3"}[parseKey(line[2]).row]
	}
	f.save(path, ',', lines)

	im := f.load(r, path)
	equal(t, strings.Count(fmt.Sprint(im.Refused), "lost its leading zeros"), 2)
	equal(t, r.labels[2].Answer, "3")
}
