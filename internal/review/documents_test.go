package review

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/document/pdf"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/testenv/browser"
)

// scanRun stores a run of records, each row with one of the example invoices and the same question.
func scanRun(t *testing.T, names ...string) *fixture {
	const schema = `{"type": "object", "required": ["vendor", "total", "currency"], "properties": {
		"vendor": {"type": "string"}, "total": {"type": "number"}, "currency": {"enum": ["EUR", "GBP"]}}}`
	const record = `{"vendor":"Moss Hill","total":255,"currency":"GBP"}`
	result := voted(record, `{"vendor":"Moss Hill","total":306,"currency":"GBP"}`, 6)
	result.Fields = map[string]float64{"/vendor": 1, "/total": 0.6, "/currency": 1}

	rows := make([]row, len(names))
	for i := range rows {
		rows[i] = row{text: "Extract this invoice: (see the attached document)", Result: result}
	}
	f := storeRun(t, mirror.Settings{Format: answer.Format{Kind: answer.JSON, Schema: json.RawMessage(schema)}}, rows)
	for i, name := range names {
		f.attach(i, name)
	}
	return f
}

func (f *fixture) attach(row int, name string) {
	content, err := os.ReadFile("../../examples/invoices/" + name)
	must(f.T, err)
	d := store.Document{Name: name, MediaType: http.DetectContentType(content)}
	d.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
	read := func(mirror.Attachment) ([]byte, error) { return content, nil }
	must(f.T, f.st.KeepDocument(f.Context(), f.run.ID, mirror.Attachment{SHA256: d.SHA256}, read))

	e, err := f.st.Entry(f.Context(), f.run.ID, 0, row)
	must(f.T, err)
	e.Row.Documents = []store.Document{d}
	must(f.T, f.st.Put(f.run.ID, e))
}

func TestRowsAreEqualByTheirDocuments(t *testing.T) {
	f := scanRun(t, "alder-bakery.png", "heron-cycles.png", "alder-bakery.png")
	r := f.start(Options{})
	equal(t, r.distinct([]int{0, 1, 2}), []int{0, 1})
}

func TestReviewingModelGetsTheAttachment(t *testing.T) {
	f := scanRun(t, "alder-bakery.png", "heron-cycles.png")
	want, err := os.ReadFile("../../examples/invoices/heron-cycles.png")
	must(t, err)

	var got []byte
	for item, err := range f.start(Options{}).items(t.Context(), asTheRun, []int{1}) {
		must(t, err)
		content, err := item.Question.Attachments[0].Open()
		must(t, err)
		got, _ = io.ReadAll(content)
	}
	equal(t, got, want)
}

func testDocuments(t *testing.T, open opener) {
	const width = `document.querySelector(".frame img").getBoundingClientRect().width`
	_, _ = pdf.Draw(t.Context(), nil, 0) // on a busy machine, PDFium starts more slowly than the page is waited for
	p := open(scanRun(t, "moss-gardens.pdf"))
	p.WaitText(".page-number", "1 / 2")
	p.Press(`[aria-label="Next page"]`)
	p.WaitText(".page-number", "2 / 2")
	p.Wait(`document.querySelector(".frame img").naturalWidth > 0`)
	p.Look()

	fitted := browser.Eval[float64](p.Page, width)
	p.Press(`[aria-label="Zoom in"]`)
	p.Wait(fmt.Sprintf("%s > %v", width, 1.4*fitted))
	p.Wait(`document.documentElement.scrollWidth <= innerWidth`)
	p.Press(`[aria-label="Fit the width"]`)
	p.Wait(fmt.Sprintf("%s < %v", width, 1.1*fitted))
}

func testAccepting(t *testing.T, open opener) {
	const shownFields = `document.querySelectorAll(".field:not([hidden])").length`
	p := open(scanRun(t, "heron-cycles.png"))
	p.Wait(`document.querySelector(".frame img")?.naturalWidth === 512`)
	p.stopAudit()

	p.Press(".accept")
	p.Wait(shownFields + " === 1")
	p.Type(kb.F2)
	p.Wait(shownFields + " === 3")
	p.Type(kb.F2)
	p.Wait(shownFields + " === 1")
	p.Fill(`[aria-label="total"]`, "73")
	p.pressGives(`{"currency":"GBP","total":73,"vendor":"Moss Hill"}`, "#save")
}
