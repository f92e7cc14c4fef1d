package proxy

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/testenv/browser"
)

// typeInto adds keys to the text of a field.
func typeInto(page *browser.Page, selector, keys string) {
	page.Do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func TestPage(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'">`
	right := "From 9:40 to 12:15 is 2 hours and 35 minutes.\nSo the answer is 155."
	model := gated(says(right, markup+" So the answer is 175.", right, right, right, right, right), 4)
	f := start(t, voting(model))
	policy := f.get("/").header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("the policy is %q", policy)
	}
	page := browser.Open(t, f.URL)

	// The first wave and its reflection show while the second is held back.
	typeInto(page, "#question", "How long is it from 9:40 to 12:15, in minutes?"+kb.Enter)
	page.WaitText("#checklist", "Count again.")
	page.WaitText("#votes", "3 votes")
	page.WaitText("#calls", markup)
	page.WaitText("#state", "voting")
	if browser.Eval[bool](page, `document.querySelector("main img") !== null`) {
		t.Error("a reply became markup")
	}

	typeInto(page, "#question", kb.Escape)
	page.WaitText("#state", "stopped")
	<-model.gaveUp

	close(model.open)
	typeInto(page, "#question", kb.Enter)
	page.WaitText("#state", "answered")
	page.WaitText("#answer", "155")
	page.WaitText("#confidence", "78%")
	page.WaitText("#cost", "7 replies · 1 reflection")
	page.Press("summary")
	page.Look()
}

func TestPageWithKey(t *testing.T) {
	c := voting(says(`{"name": "`+strings.Repeat("long", 40)+`", "size": 2}`, `{"size": 2}`))
	c.Key = "open-sesame"
	page := browser.Open(t, start(t, c).URL)
	typeInto(page, "#question", "Which jar?")
	typeInto(page, "#key", "open"+kb.Enter)
	page.WaitText("#error", "the key is missing or wrong")

	page.Choose("[name=kind]", "json")
	page.Fill("[name=samples]", "3")
	typeInto(page, "#key", "-sesame"+kb.Enter)
	page.WaitText("#state", "answered")
	page.WaitText("#fields", "/name\n67%")
	page.Look()
}

func TestPageTasks(t *testing.T) {
	model := votesFor("billing")
	triage := Task{Name: "triage", Template: "Which team takes this? {message}", OnAbstain: "error"}
	triage.Solver = mirror.Config{Model: model, MinConfidence: 0.9}
	triage.Solver.Choices = []string{"billing", "late, or lost"}
	pair := mirror.Config{Model: model, Profile: profile(t, mirror.Settings{})}
	pair.Profile.Template = "Is {reply} a fair reply to {message}?"
	pair.Profile.Map.Intercept = 7
	c := Config{Solver: pair, Tasks: []Task{triage}, Key: "open-sesame"}
	f := start(t, c)
	if page := f.get("/").text; strings.Contains(page, "triage") || strings.Contains(page, "fair reply") {
		t.Error("the page tells of the tasks before it has the key")
	}
	f.get("/page.json").refused(401, "", "key")
	page := browser.Open(t, f.URL)
	typeInto(page, "#key", c.Key+kb.Tab)

	// The server leaves a profile's template to its clients.
	page.WaitText("#template", pair.Profile.Template)
	typeInto(page, "#question", "Sorry")
	typeInto(page, "#slots textarea", "a late parcel"+kb.Enter)
	page.WaitText("#state", "answered")
	page.WaitText("#confidence-title", "(calibrated)")
	page.WaitText("#confidence", ">99%")
	asDocument(t, model.requests()).has("0.Question", `"Is Sorry a fair reply to a late parcel?"`)

	page.Choose("#task", "mirror:triage")
	if labels := page.Value("[name=choices]"); labels != `billing, "late, or lost"` {
		t.Errorf("the labels are %s", labels)
	}
	typeInto(page, "[name=choices]", ", other")
	typeInto(page, "#question", ", I paid twice."+kb.Enter)
	page.WaitText("#state", "abstained")
	page.WaitText("#answer", "Abstained")
	page.WaitText("#abstention", "best guess: billing")
	asked := model.requests()[0]
	prompt := asked.Messages[0].Content
	hasLabels := strings.Contains(prompt, "late, or lost") && strings.Contains(prompt, "other")
	if asked.Question != "Which team takes this? Sorry, I paid twice." || !hasLabels {
		t.Errorf("the model was asked %q", prompt)
	}
	page.Look()
}

func TestPageControls(t *testing.T) {
	shared := browser.Open(t, "about:blank")
	for _, device := range browser.Devices {
		t.Run("kinds by "+string(device), func(t *testing.T) { testKindControls(t, shared, device) })
		t.Run("tasks by "+string(device), func(t *testing.T) { testTaskControls(t, shared, device) })
	}
}

func testKindControls(t *testing.T, shared *browser.Page, device browser.Device) {
	const long = "The kettle switches off because steam bends a strip of two metals in its handle, " +
		"and the strip then pushes the switch open, which is why it boils on for so long when the lid is left up."
	replies := map[string]*script{
		"Tags?":    votesFor("red, blue"),
		"Rate it.": votesFor("4"),
		"Why?":     says(long),
		"Jar?":     says(`{"size": 2, "reason": "` + long + `"}`),
	}
	c := voting(mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		return replies[req.Question].Complete(ctx, req)
	}))
	c.Solver.Method = mirror.MethodCoT
	page := shared.Visit(t, start(t, c).URL, device)
	page.Wait(`document.getElementById("question").placeholder`)
	ask := func(question, answer string) {
		t.Helper()
		page.Fill("#question", question)
		page.Press("#ask")
		page.WaitText("#answer", answer)
		page.WaitText("#state", "answered")
	}

	page.Choose("[name=method]", "self")
	page.Fill("[name=choices]", "red, green, blue")
	page.Choose("[name=multi]", "any number")
	ask("Tags?", `["red","blue"]`)
	page.WaitText("#cost", "1 reply ") // as the form shows, though the method's default is ten
	page.Press("summary")
	page.WaitText("details[open] > p", "red, blue")

	page.Fill("[name=samples]", "3")
	page.Choose("[name=kind]", "scale")
	page.Fill("[name=scale]", "1-5")
	ask("Rate it.", "4")

	page.Choose("[name=kind]", "prose")
	ask("Why?", long)
	page.WaitText("#warnings", "how alike their words are")

	page.Choose("[name=kind]", "json")
	page.Fill("[name=schema]", sizeSchema)
	ask("Jar?", long)
	page.WaitText("#warnings", "cast no vote: /reason")
	page.WaitText("#votes", long)
	const clipped = `[...document.querySelectorAll("#answer, #votes span")].some((e) => e.scrollWidth > e.clientWidth)`
	if browser.Eval[bool](page, clipped) {
		t.Error("a long answer is clipped")
	}
	page.Look()
}

func testTaskControls(t *testing.T, shared *browser.Page, device browser.Device) {
	model := gated(votesFor("7"), 0)
	c := voting(model)
	c.Key = "key"
	c.Tasks = []Task{{Name: "sum", Template: "Add {a} and {b}.", Solver: c.Solver}}
	page := shared.Visit(t, start(t, c).URL, device)

	page.Fill("#key", c.Key)
	page.Fill("#question", "3")
	page.Choose("#task", "mirror:sum")
	page.Fill("#slots textarea", "4")
	page.Press("#ask")
	<-model.waiting
	page.Press("#stop")
	page.WaitFor("#stop:disabled")
	<-model.gaveUp

	close(model.open)
	page.Press("#ask")
	page.WaitText("#state", "answered")
	page.WaitText("#answer", "7")
}

func TestPageWaits(t *testing.T) {
	model := gated(votesFor("1"), 0)
	f := start(t, voting(model), func(s *server) { s.keepAlive = 10 * time.Millisecond })
	page := browser.Open(t, "about:blank").Visit(t, f.URL, browser.Touch)
	page.Fill("#question", "How many jars?")
	page.Press("#ask")
	for range 4 {
		<-model.waiting
	}
	page.Press("#ask")

	browser.Eval[bool](page, `((now) => (Date.now = () => now() + 30_000, true))(Date.now)`)
	page.WaitText("#delay", "The model has not replied for")
	page.Look()
	close(model.open)
	page.WaitText("#state", "answered")
	page.Wait(`document.getElementById("delay").hidden`)
	if len(model.waiting)+len(model.gaveUp) > 0 {
		t.Errorf("a second tap cancelled %d calls and made %d", len(model.gaveUp), len(model.waiting))
	}
}
