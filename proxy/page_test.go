package proxy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mirror/mirror/internal/testenv/browser"
)

func typeInto(page *browser.Page, selector, keys string) {
	page.Do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func waitForText(page *browser.Page, id, text string) {
	page.Wait(fmt.Sprintf("document.getElementById(%q).innerText.includes(%q)", id, text))
}

func TestPage(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'">`
	right := "From 9:40 to 12:15 is 2 hours and 35 minutes.\nSo the answer is 155."
	model := gated(says(right, markup+" So the answer is 175.", right, right, right, right, right), 4)
	f := start(t, voting(model))
	if policy := f.get("/").header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("the policy is %q", policy)
	}
	page := browser.Open(t, f.URL)

	// The first wave and its reflection show while the second is held back.
	typeInto(page, "#question", "How long is it from 9:40 to 12:15, in minutes?"+kb.Enter)
	waitForText(page, "checklist", "Count again.")
	waitForText(page, "votes", "3 votes")
	waitForText(page, "calls", markup)
	waitForText(page, "state", "voting")
	if browser.Eval[bool](page, `document.querySelector("main img") !== null`) {
		t.Error("a reply became markup")
	}

	typeInto(page, "#question", kb.Escape)
	waitForText(page, "state", "stopped")
	<-model.gaveUp

	close(model.open)
	typeInto(page, "#question", kb.Enter)
	waitForText(page, "state", "answered")
	waitForText(page, "answer", "155")
	waitForText(page, "confidence", "78%")
	waitForText(page, "cost", "7 replies · 1 reflection")
	page.Do(chromedp.Click(chromedp.CSS("summary")))
	page.Look()
}

func TestPageWithKey(t *testing.T) {
	c := voting(says(`{"name": "`+strings.Repeat("long", 40)+`", "size": 2}`, `{"size": 2}`))
	c.Key = "open-sesame"
	page := browser.Open(t, start(t, c).URL)
	typeInto(page, "#question", "Which jar?")
	typeInto(page, "#key", "open"+kb.Enter)
	waitForText(page, "error", "the key is missing or wrong")

	page.Do(chromedp.SetValue(chromedp.CSS("[name=kind]"), "json"), chromedp.SetValue(chromedp.CSS("[name=samples]"), "3"))
	typeInto(page, "#key", "-sesame"+kb.Enter)
	waitForText(page, "state", "answered")
	waitForText(page, "fields", "/name\n67%")
	page.Look()
}
