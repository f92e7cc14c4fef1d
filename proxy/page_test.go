package proxy

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/testenv/browser"
	"github.com/mirror/mirror/provider"
)

// typeInto adds keys to the text of a field.
func typeInto(page *browser.Page, selector, keys string) {
	page.Do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// clickSlowly holds the mouse's button down on a control for as long as a person may.
func clickSlowly(page *browser.Page, selector string) {
	bounds := `document.querySelector("` + selector + `").getBoundingClientRect().toJSON()`
	box := browser.Eval[struct{ X, Y float64 }](page, bounds)
	left := []chromedp.MouseOption{chromedp.ButtonLeft, chromedp.ClickCount(1)}
	page.Do(
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, box.X+10, box.Y+10, left...),
		chromedp.Sleep(300*time.Millisecond),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, box.X+10, box.Y+10, left...),
	)
}

func TestPage(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'">`
	right := "From 9:40 to 12:15 is 2 hours and 35 minutes.\nSo the answer is 155."
	model := gated(says(right, markup+"\nSo the answer is 175.", right, right, right, right, right), 4)
	f := start(t, voting(model))
	policy := f.get("/").header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("the policy is %q", policy)
	}
	page := browser.Open(t, f.URL)

	// The first wave and its reflection show while the second is held back.
	typeInto(page, "#question", "How long is it from 9:40 to 12:15, in minutes?"+kb.Enter)
	page.WaitText("#checklist", "Count again.")
	page.WaitText("#basis", "3 of 4 agree")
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
	page.WaitText("#confidence", "0.78")
	page.WaitText("#cost", "8 calls (7 replies, 1 reflection)")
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
	page.WaitText("#votes", "67% agree")
	page.Look()
}

func TestPageTasks(t *testing.T) {
	model := votesFor("billing")
	triage := Task{Name: "triage", Template: "Which team takes this? {message}", OnAbstain: "error"}
	triage.Solver = mirror.Config{Model: model, MinConfidence: 0.9}
	triage.Solver.Choices = []string{"billing", "late, or lost"}
	triage.Solver.Descriptions = map[string]string{"billing": "charges and refunds"}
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
	page.WaitText("#basis", ", calibrated")
	page.WaitText("#confidence", "0.99")
	asDocument(t, model.requests()).has("0.Question", `"Is Sorry a fair reply to a late parcel?"`)

	page.Choose("#task", "mirror:triage")
	page.WaitFor("#vote[hidden]") // the answer was another task's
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
	if !strings.Contains(prompt, `"billing": charges and refunds`) {
		t.Errorf("the edited labels lost their descriptions: %q", prompt)
	}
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
		t.Run("first ask by "+string(device), func(t *testing.T) { testFirstAsk(t, shared, device) })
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
	page.WaitText("#votes", "green\nout\n0")
	page.WaitText("#cost", "(1 reply)") // as the form shows, though the method's default is ten
	page.Press("summary")
	page.WaitText("details[open] > p", "red, blue")

	page.Fill("[name=samples]", "3")
	page.Choose("[name=kind]", "scale")
	page.Fill("[name=scale]", "1-5")
	ask("Rate it.", "4")
	page.WaitText("#votes", "4\nmedian\n2")

	page.Choose("[name=kind]", "prose")
	ask("Why?", long)
	page.WaitText("#warnings", "compared by their words")

	page.Choose("[name=kind]", "json")
	page.Fill("[name=schema]", `{"properties":{"size":{"type":"integer"},"reason":{"type":"string"}}}`)
	ask("Jar?", long)
	page.WaitText("#votes", "free: cast no vote")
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
	page.Fill("#slots textarea", "  ")
	page.Press("#ask")
	page.WaitFor("#slots textarea:invalid:focus")
	if len(model.waiting) > 0 {
		t.Error("a blank slot was voted on")
	}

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

// Leaving the key's box loads the tasks, and the form grows while Ask is being pressed.
func testFirstAsk(t *testing.T, shared *browser.Page, device browser.Device) {
	c := voting(votesFor("7"))
	c.Key = "key"
	c.Template = "Think it over.\n\n\n\n\n\n\n\nAdd {numbers}."
	c.Tasks = []Task{{Name: "other", Solver: c.Solver}}
	page := shared.Visit(t, start(t, c).URL, device)
	page.Fill("#question", "3 and 4")
	page.Fill("#key", c.Key)

	if device == browser.Mouse {
		clickSlowly(page, "#ask")
	} else {
		page.Press("#ask")
	}
	page.WaitText("#state", "answered")
	const inView = `(({top, bottom}) => top >= 0 && bottom <= innerHeight)(answer.getBoundingClientRect())`
	if !browser.Eval[bool](page, inView) {
		t.Error("the answer is off the screen")
	}
}

func TestPageShowsAFailure(t *testing.T) {
	page := browser.Open(t, start(t, voting(failsAfter(4, votesFor("7", "7", "8")))).URL)
	typeInto(page, "#question", "How many jars?"+kb.Enter)
	page.WaitText("#state", "failed")
	page.WaitText("#failure", "no credit")
	page.WaitText("#abstention", "The vote failed after 4 replies")
	page.WaitText("#votes", "7\n3\n8\n1")
	page.Look()
}

func TestPageTellsWhyItWaits(t *testing.T) {
	limited := &provider.Error{Status: 429, Retryable: true, RetryAfter: time.Minute, Message: "slow down"}
	model := provider.Retry(fails(limited), provider.RetryConfig{})
	f := start(t, voting(model), func(s *server) { s.keepAlive = 10 * time.Millisecond })
	page := browser.Open(t, f.URL)
	typeInto(page, "#question", "How many jars?"+kb.Enter)
	page.WaitText("#delay", "because the service's rate limit is reached (slow down)")
	page.Press("#stop")
	page.WaitFor("#vote[hidden]")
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
