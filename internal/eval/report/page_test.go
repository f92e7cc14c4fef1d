package report

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/evaltest"
	"github.com/mirror/mirror/internal/testenv/browser"
)

// openRun opens a run's report at an address that ends in hash.
func openRun(t *testing.T, run *evaltest.Run, hash string) page {
	t.Helper()
	return page{browser.Open(t, writeReport(t, run)+hash), t}
}

// writeReport writes a run's report, and returns its address.
func writeReport(t *testing.T, run *evaltest.Run) string {
	t.Helper()
	ev, err := eval.Evaluate(run.Run, run.Source)
	if err != nil {
		t.Fatal(err)
	}
	var b bytes.Buffer
	path := filepath.Join(t.TempDir(), "report.html")
	if err := errors.Join(Write(&b, ev, run.Source), os.WriteFile(path, b.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return "file://" + filepath.ToSlash(path)
}

func (p page) do(statements string) {
	p.t.Helper()
	browser.Eval[bool](p.Page, "{"+statements+"}; true")
}

func (p page) at(hash string) {
	p.t.Helper()
	p.Wait(fmt.Sprintf("location.hash === %q", hash))
}

func TestFirstScreenSaysWhatIsMissing(t *testing.T) {
	questions := slices.Repeat([]evaltest.Question{{Text: "Which?", Known: "1", Replies: "1 1 1"}}, 10)
	questions[0].Replies = "! ! !"
	questions[1].Reasoning = strings.Repeat("The same words. ", 20)
	run := new(evaltest.Run)
	run.Add(t, "d", "m", evaltest.CoT, questions)
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	run.Add(t, "d", "m", evaltest.Mirror(3), questions)
	run.Entries[1] = run.Entries[1][:6]
	run.Entries[2] = nil

	p := openRun(t, run, "")
	p.shows("title", "mirror: unfinished: m on d")
	p.shows(".fault strong",
		"This run is unfinished.", "Some rows failed.", "Some replies were byte for byte the same.")
	p.WaitText("#verdict", "It lacks 14 of 30 results: 4 of 10 for self@3; 10 of 10 for mirror@3.")
	p.Emulate("screen", "light", 375)
	p.Wait(`[...document.querySelectorAll(".fault")].every(e => e.getBoundingClientRect().bottom < innerHeight)`)
	p.Press("#filter-copied")
	p.Press("#verdict summary")
	p.WaitFor("#verdict details[open]")
	p.shows(".question .number", "2")
	p.Look()
}

func TestAddressHoldsTheView(t *testing.T) {
	run, _ := sample(t)
	p := openRun(t, run, "#method=self@5&q=31&vote=cot")
	p.shows("#shown", "Showing 26 to 34 of 34.")
	p.shows(".question[open] .number", "31")
	p.shows(".call .badge", "2")
	p.Wait(`Math.abs($("q-31").getBoundingClientRect().top - innerHeight / 2) < innerHeight / 2`)
	p.click("#earlier")
	p.shows("#shown", "Showing 17 to 34 of 34.")

	p.click("#filter-wrong")
	p.set("search", "value", "f", "input")
	p.set("search", "value", "fo", "input")
	p.click(".question summary")
	p.click("nav a")
	p.at("#method=self@5&filter=wrong&search=fo&q=33")
	p.Do(chromedp.Reload())
	p.Wait(`document.querySelector("#q-33[open] .call") && $("search").value === "fo"`)

	p.do("history.go(-2)") // the two keys were one step
	p.at("#method=self@5&filter=wrong")
	p.shows(".question .number", "31", "33", "34")
	p.shows(".question[open]")
	p.do("history.back()")
	p.Wait(`document.querySelector("#q-31[open]")`)
	p.shows("#filters [aria-pressed=true]", "All34")
	p.do("history.forward()")
	p.Wait(`$("filter-wrong").ariaPressed === "true"`)

	p.do(`location.hash = "group=9&method=none&filter=x&q=99"`)
	p.Wait(`!$("absent").hidden`)
	p.shows("#absent", "This page has no question 99 for mirror@5.")
	p.do(`location.hash = "group=2&q=2"`)
	p.Wait(`$("group").selectedIndex === 1 && $("q-2").open`)
}

func TestPageControls(t *testing.T) {
	run, _ := sample(t)
	address := writeReport(t, run)
	shared := browser.Open(t, "about:blank")
	for _, device := range browser.Devices {
		t.Run(string(device), func(t *testing.T) {
			testControls(page{shared.Visit(t, address+"#q=31", device), t})
		})
	}
}

func testControls(p page) {
	p.Press("#earlier")
	p.WaitText("#shown", "Showing 17 to 34 of 34.")
	for filter, first := range map[string]string{"wrong": "32", "unanimous": "33", "spoiled": "32", "failed": "34"} {
		p.Press("#filter-" + filter)
		p.at("#method=mirror@5&filter=" + filter)
		p.WaitText(".question .number", first)
	}

	p.Press("#filter-rescued")
	p.Press(".question summary")
	p.Press(".opened .chip:first-child")
	p.Press(".opened .link")
	p.at("#method=mirror@5&filter=rescued&q=31&vote=cot")
	p.Press(".question summary")
	p.shows(".question[open]")

	p.Press("#filter-all")
	p.Press("#more")
	p.WaitText("#shown", "Showing 34 of 34.")
	p.Fill("#search", "fools")
	p.shows(".question .number", "33")
	p.Choose("#method", "cot")
	p.at("#method=cot&search=fools")
	p.Press("#settings summary")
	p.WaitFor("#settings[open]")
	p.Choose("#group", browser.Eval[string](p.Page, `$("group").options[1].text`))
	p.shows("#caption", "self@5 · All · “fools”") // the only method of that group

	for _, section := range []string{"#tables", "#figures", "#questions"} {
		p.Press(fmt.Sprintf("nav [href=%q]", section))
		p.WaitFor(section + ":focus")
	}
}

func TestKeyboardAloneAndPrint(t *testing.T) {
	run, _ := sample(t)
	p := openRun(t, run, "")
	press := func(keys, focused string) {
		t.Helper()
		p.Do(chromedp.KeyEvent(keys))
		p.Wait(fmt.Sprintf("document.activeElement.matches(%q)", focused))
	}
	press("\t\t\t"+kb.Enter, "#questions")
	press("\t\t\t\t"+kb.Enter, "#filter-wrong")
	press("\t\t\t\t\t"+kb.Enter, "#q-32[open] > summary")
	press("\t"+kb.Enter, ".opened .chip:first-child[aria-pressed=true]")
	p.at("#method=mirror@5&filter=wrong&q=32&vote=cot")
	p.click("#filter-all")
	p.do(`$("more").focus()`)
	press(kb.Enter, "#q-26 > summary") // the button has gone

	p.Emulate("print", "dark", 700)
	p.Wait(`$("subject").checkVisibility() && $("caption").checkVisibility()`)
	p.shows("#subject", "model on halves")
	p.Wait(`[...document.querySelectorAll(".group")].every(e => e.checkVisibility())`)
	p.Wait(`[...document.querySelectorAll(".sheet, .asked")].every(e => e.scrollWidth <= e.clientWidth)`)
	p.Emulate("screen", "light", 375)
	p.Wait(`[...document.querySelectorAll(".sheet")].every(e => e.scrollWidth <= e.clientWidth)`)
}

func TestCountsLeadToTheirQuestions(t *testing.T) {
	labels := evaltest.CoT
	labels.Choices = []string{"ham", "spam"}
	worded := func(wording string, replies ...string) []evaltest.Question {
		var questions []evaltest.Question
		for i, reply := range replies {
			text := fmt.Sprint(wording, i+1)
			questions = append(questions, evaltest.Question{Text: text, Known: "ham", Replies: reply})
		}
		return questions
	}
	run := new(evaltest.Run)
	run.Add(t, "mail", "small", labels, worded("Terse ", "spam", "ham", "spam", "ham"))
	run.Add(t, "mail", "small", labels, worded("Long ", "ham", "spam", "ham", "ham"))
	run.Add(t, "mail", "large", labels, worded("Terse ", "spam", "ham", "ham", "ham"))
	run.Parts[1].Label = "long & <b>"

	address := writeReport(t, run)
	shared := browser.Open(t, "about:blank")
	for _, device := range browser.Devices {
		t.Run(string(device), func(t *testing.T) {
			p := page{shared.Visit(t, address, device), t}
			p.Press(`#table-comparisons tr:first-child [data-name="Gained"] a`)
			p.WaitFor("#questions:focus")
			p.shows(".asked", "Long 1", "Long 3")
			p.shows("#filters [aria-pressed=true]", "Gained against cot2")
			p.Press("#filter-lost")
			p.Press(".question summary")
			p.Press(".opened .chip:first-child")
			p.shows(".asked, .wording", "Long 2", "Terse 2")

			p.Press(`#table-comparisons tr:last-child [data-name="Gained"] a`) // against another model
			p.WaitText("#questions h2", "large on mail")
			p.shows(".asked", "Terse 3")
			p.Press(".question summary")
			p.shows(".opened .chip", "cot of small✗", "cot✓")

			p.Press("#table-confusions tr:first-child a")
			p.WaitText("#questions h2", "small on mail")
			p.shows(".asked", "Terse 1", "Terse 3")
			p.shows("#filters [aria-pressed=true]", "Gave spam for ham2")
		})
	}
}

func TestUnitsAndComparisonsAreShown(t *testing.T) {
	run := new(evaltest.Run)
	questions := []evaltest.Question{{Text: "How much?", Known: "5 mg", Replies: "5mg 5g 5mg"}}
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	p := openRun(t, run, "#q=1")
	p.shows(".votes > span", "5 mg", "2 of 3", "5 g", "1 of 3")
	p.shows(".call .badge.good", "5 mg", "5 mg")
	p.WaitText(".opened", "Comparison of reply 2")
}

func TestTextSetsItsOwnDirection(t *testing.T) {
	run := new(evaltest.Run)
	run.Add(t, "d", "m", evaltest.Self(3), []evaltest.Question{
		{Text: "كم يساوي 3 + 4؟", Known: "7", Replies: "7 8 7", Reasoning: "نجمع العددين، فيكون الناتج كما يلي.\n"},
		{Text: "How much?", Known: "7", Replies: "7 7 7"},
	})
	p := openRun(t, run, "#q=1")
	const texts = `[...document.querySelectorAll(".asked, .call:first-of-type .verbatim")]`
	got := browser.Eval[[]string](p.Page, texts+".map(e => getComputedStyle(e).direction)")
	if !slices.Equal(got, []string{"rtl", "rtl", "ltr"}) {
		t.Errorf("the directions are %v", got)
	}
	p.Look()
}

func TestRecordsAndCosts(t *testing.T) {
	self := evaltest.Self(3)
	self.Kind = answer.JSON
	const good, bad = `{"reason":"x","paid":true,"total":5}`, `{"reason":"y","paid":true,"total":6}`
	questions := []evaltest.Question{{Text: "Read it.", Known: good, Replies: bad + " " + bad + " " + good}}
	run := new(evaltest.Run)
	for i, model := range []string{"small", "large"} {
		run.Add(t, "d", model, self, questions)
		run.Entries[i][0].Result.Usage.Cost = 0.001 + 0.02*float64(i)
	}
	p := openRun(t, run, "#q=1")
	p.shows(".fields td",
		"total", "✗ 6", "5", "67%",
		"paid", "✓ true", "true", "100%",
		"reason", ` "y"`, `"x"`, "no vote")
	p.shows("#table-fields tbody tr:first-child .label", "small", "self@3", "total")
	p.shows(".group:not([hidden]) .costs .key", "self@3 of small", "self@3 of large")
	p.Wait(`document.images[0].alt.includes("self@3 of large: 0.0% at 21.") && document.images[0].naturalWidth > 0`)
	p.Look()
}

func TestManyMethodsStayApart(t *testing.T) {
	for n := 1; n <= 40; n++ {
		for _, th := range []theme{light, dark} {
			seen := map[color.NRGBA]bool{}
			for i := -1; i < n; i++ {
				seen[style{i, n}.color(th)] = true
			}
			if len(seen) != n+1 {
				t.Errorf("%d methods have %d colours", n+1, len(seen))
			}
		}
	}

	questions := []evaltest.Question{
		{Text: "Which?", Known: "1", Replies: "2 1 1 2 2 1 1 1 2 1"},
		{Text: "And?", Known: "1", Replies: "1 2 2 1 1 2 1 1 1 1"},
	}
	run := new(evaltest.Run)
	run.Add(t, "d", "m", evaltest.CoT, questions)
	for n := 2; n <= 10; n++ {
		run.Add(t, "d", "m", evaltest.Self(n), questions)
	}
	p := openRun(t, run, "")
	const keys = `[...document.querySelectorAll(".stats .key")]`
	p.Wait(`new Set(` + keys + `.map(e => getComputedStyle(e, "::before").backgroundColor)).size === 10`)
	p.Wait(`new Set([...document.images].map(i => i.alt)).size === 8`)
	p.Wait(`[...document.images].every(i => i.alt.includes("self@10"))`)
	p.Look()
}
