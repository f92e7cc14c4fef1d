package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/store"
)

func labelTask(template string, labels ...string) store.Task {
	task := store.Task{Settings: mirror.Settings{Format: answer.Format{Kind: answer.Auto, Choices: labels}}}
	task.Template = template
	return task
}

// grown returns the fixture's rows in reverse, after some new ones.
func (f *fixture) grown(more int) []row {
	rows := tickets(len(f.rows) + more)
	slices.Reverse(rows)
	return rows
}

// labelsByText returns the answers of a review's labels.
func (f *fixture) labelsByText(r *Review) map[string]string {
	f.status(r)
	labels := map[string]string{}
	for row, label := range r.labels {
		labels[f.rows[row].text] = label.Answer
	}
	return labels
}

func (f *fixture) change(r *Review, row int, text string) {
	f.Helper()
	_, err := r.serveLabel(f.Context(), request{Row: row + 1, Answer: text, Change: true})
	must(f.T, err)
}

func wantNote(t *testing.T, r *Review, part string) {
	t.Helper()
	if notes := strings.Join(r.Notes(), "\n"); !strings.Contains(notes, part) {
		t.Errorf("the notes are %q; want one with %q", notes, part)
	}
}

func TestLabelsOutliveTheirRun(t *testing.T) {
	f := ticketRun(t, 200)
	old := f.begin(store.Terms{})
	given := f.work(old, Audit).Reviewed

	task := labelTask("", "account", "billing", "delivery")
	task.Settings.Descriptions = map[string]string{"billing": "money"}
	g := f.another(task, f.grown(20))
	warning, err := Elsewhere(t.Context(), g.st, g.run)
	must(t, err)
	equal(t, warning, fmt.Sprintf("run %s has %d labels for these rows, which this run lacks; "+
		"'mirror review %s' takes them", f.run.ID, given, g.run.ID))

	r := g.begin(store.Terms{})
	wantNote(t, r, fmt.Sprintf("Took %d labels from run %s", given, f.run.ID))
	equal(t, g.labelsByText(r), f.labelsByText(old))
	s := g.status(r)
	equal(t, []int{s.Earlier, s.MayDiffer, r.audit.Rows}, []int{given, 11, 220 - given})
	warning, err = Elsewhere(t.Context(), g.st, g.run)
	must(t, err)
	equal(t, warning, "")

	// A later correction wins in both runs, and the labels stay when their run goes.
	first := old.order[0]
	g.change(r, 219-first, "?")
	equal(t, f.begin(store.Terms{}).labels[first].Answer, "")
	must(t, f.st.Remove(f.run.ID))
	h := g.another(labelTask("", teams...), f.grown(30))
	equal(t, h.labelsByText(h.begin(store.Terms{})), g.labelsByText(r))
}

func TestAnotherQuestionNeedsADecision(t *testing.T) {
	f := ticketRun(t, 100)
	old := f.begin(store.Terms{})
	given := f.work(old, Audit).Reviewed

	system := labelTask("", teams...)
	system.Settings.System = "Be strict."
	for differs, task := range map[string]store.Task{
		"another template":      labelTask("Who takes this? {message}", teams...),
		"another system prompt": system,
		"other choices":         labelTask("", "billing", "delivery", "account", "fraud"),
	} {
		g := f.another(task, f.grown(1))
		g.refuses(Options{}, fmt.Sprintf("has %d labels for these rows, but had %s", given, differs))
		equal(t, g.status(g.start(Options{LabelsFrom: NoRun})).Reviewed, 0)
		equal(t, g.status(g.start(Options{})).Reviewed, 0)
		equal(t, g.labelsByText(g.start(Options{LabelsFrom: f.run.ID[:6]})), f.labelsByText(old))
		equal(t, g.status(g.start(Options{LabelsFrom: NoRun})).Reviewed, 0)

		// The decision stands when the sheet grows again.
		g.give(g.start(Options{}), 0, "billing", true)
		h := f.another(task, f.grown(2))
		equal(t, h.status(h.start(Options{})).Reviewed, 1)
		must(t, f.st.Remove(g.run.ID))
		must(t, f.st.Remove(h.run.ID))
	}
}

func TestLabelThatIsNoLongerAllowedIsAskedAgain(t *testing.T) {
	f := sure(t, 90)
	old := f.begin(store.Terms{})
	for row := range 3 {
		f.give(old, row, teams[row], true)
	}

	rows := slices.Clone(f.rows)
	for i := range rows {
		rows[i] = row{text: rows[i].text, truth: "Billing", Result: voted("Billing", "", 10)}
	}
	g := f.another(labelTask("", "Billing", "late delivery", "account"), rows)
	r := g.start(Options{Terms: store.Terms{MaxError: 0.5}, LabelsFrom: f.run.ID})
	wantNote(t, r, "does not allow 1 label")
	equal(t, g.labelsByText(r), map[string]string{"Ticket 0": "Billing", "Ticket 2": "account"})
	g.work(r, Audit)
	g.work(r, Queue)
	equal(t, g.finals(r)[1].Source, sourceReview)
}

func TestModelsLabelsNeverPassForAPersons(t *testing.T) {
	byModel := store.Terms{Model: "openai/large"}
	f := ticketRun(t, 100)
	f.give(f.begin(store.Terms{}), 0, "?", true)

	g := f.another(labelTask("", teams...), tickets(101))
	r := g.begin(byModel)
	_, err := g.by(r, never)
	must(t, err)
	s := g.status(r)
	equal(t, []any{s.Stage, s.ByPerson, r.labels[0].Answer}, []any{Done, 1, ""})

	must(t, f.st.Remove(f.run.ID))
	for i, c := range []struct {
		terms  store.Terms
		labels int
	}{{store.Terms{}, 1}, {store.Terms{Model: "openai/other"}, 1}, {byModel, s.Reviewed}} {
		h := f.another(labelTask("", teams...), tickets(102+i))
		equal(t, h.status(h.begin(c.terms)).Reviewed, c.labels)
	}
}

func TestEqualRowsAreAskedOnce(t *testing.T) {
	rows := slices.Repeat(tickets(60), 3)
	f := storeRun(t, labelTask("", teams...).Settings, rows)
	r := f.begin(store.Terms{})

	first := f.status(r).due[0]
	equal(t, f.give(r, first, "billing", true).Reviewed, 3)
	f.change(r, (first+60)%180, "account")
	equal(t, r.labels[first].Answer, "account")
	v, err := r.serveUndo(t.Context(), request{Row: (first+60)%180 + 1})
	must(t, err)
	equal(t, v.Reviewed, 0)

	audited := f.work(r, Audit)
	s := f.work(r, Queue)
	equal(t, []int{s.Reviewed, s.Copies}, []int{3 * s.Asked, 2 * s.Asked})
	if audited.Audited < s.Length || audited.Asked >= s.Length {
		t.Errorf("every copy must count in the audit, and none be asked: %+v", audited)
	}
}

func TestAttachmentsCountByContent(t *testing.T) {
	key := func(name, digest string) string {
		q := mirror.NewQuestion("What is the total?")
		q.Attachments = []mirror.Attachment{{Name: name, MediaType: "image/png", SHA256: digest}}
		return rowKey(q, store.Row{})
	}
	if key("a.png", "01") != key("moved.png", "01") || key("a.png", "01") == key("a.png", "02") {
		t.Error("a row's key must follow the content of its attachments, and not their names")
	}
}

func TestKnownAnswersAreInHand(t *testing.T) {
	rows := tickets(100)
	for i := range 30 {
		rows[i].known = teams[i%3]
	}
	f := storeRun(t, labelTask("", teams...).Settings, rows)
	r := f.begin(store.Terms{})
	wantNote(t, r, "30 known answers as labels in hand")
	f.work(r, Audit)
	s := f.work(r, Queue)
	for i, got := range f.finals(r)[:30] {
		equal(t, got, final{&rows[i].known, sourceKnown})
	}
	if !strings.Contains(s.Promise(), "It takes 30 known answers on trust.") {
		t.Error(s.Promise())
	}

	// A correction outlasts the known answer that it corrected, but not a new one.
	f.change(r, 0, "account")
	f.change(r, 1, "account")
	rows = append(slices.Clone(rows), row{text: "New", Result: voted("billing", "", 10)})
	rows[1].known = "billing"
	next := f.another(labelTask("", teams...), rows).begin(store.Terms{})
	equal(t, []string{next.labels[0].Answer, next.labels[1].Answer}, []string{"account", "billing"})

	for i := range rows {
		rows[i].known = "billing"
	}
	full := storeRun(t, labelTask("", teams...).Settings, rows)
	r = full.begin(store.Terms{})
	wantNote(t, r, "--check")
	equal(t, full.status(r).Reviewed, 0)
}

func TestSheetThatIsOutWhileTheFileGrows(t *testing.T) {
	for _, audited := range []int{0, 5} {
		f := ticketRun(t, 200)
		old := f.begin(store.Terms{})
		path, lines := f.export(old)
		for _, line := range lines[1:] {
			line[3] = f.rows[parseKey(line[2]).row].truth
		}
		f.save(path, ',', lines)

		g := f.another(labelTask("", teams...), f.grown(20))
		r := g.begin(store.Terms{})
		for _, row := range g.status(r).due[:audited] {
			g.give(r, row, g.rows[row].truth, true)
		}
		equal(t, g.load(r, path).Added, len(lines)-1)

		labels := g.labelsByText(r)
		for text, label := range f.labelsByText(old) {
			equal(t, labels[text], label)
		}
		// They leave the audit unless it has begun, and then count as they agree.
		equal(t, r.audit.Labelled > 0, audited == 0)
		for row := range r.labels {
			equal(t, r.wrong(row), r.place[row] >= 0 && g.rows[row].Answer != g.rows[row].truth)
		}
		equal(t, g.load(r, path).Same, len(lines)-1)
		_, err := r.Export(t.Context(), path)
		must(t, err)
	}
}

func TestReviewOfFormat2GoesOnAndGivesItsLabels(t *testing.T) {
	rows := tickets(600)
	rows[0].known = "billing"
	f := storeRun(t, labelTask("", teams...).Settings, rows)
	plan := *f.start(Options{Teach: new(0), Dry: true}).plan
	plan.InHand = false
	for number, step := range []store.Step{{Plan: &plan}, {Labels: []store.Label{{Row: 5, Answer: "account"}}}} {
		_, err := f.st.AddStep(f.run.ID, number, step)
		must(t, err)
		s := f.status(f.start(Options{}))
		equal(t, []any{s.Stage, s.Reviewed, s.Length}, []any{Audit, number, 85})
	}

	g := f.another(labelTask("", teams...), f.grown(1))
	equal(t, g.labelsByText(g.start(Options{})), map[string]string{"Ticket 5": "account"})
}

func TestLabelOutlastsAVoteThatChanges(t *testing.T) {
	f := ticketRun(t, 100)
	r := f.begin(store.Terms{})
	f.work(r, Audit)
	before := f.labelsByText(r)
	for i := range f.rows {
		f.rows[i].Result = voted("account", "", 10)
		f.put(i)
	}

	r = f.begin(store.Terms{})
	equal(t, f.labelsByText(r), before)
	f.work(r, Queue)
	for row, got := range f.finals(r) {
		if got.Source == sourceVote && r.revoted(row) {
			t.Errorf("row %d keeps a vote that no audit has seen", row)
		}
	}
}

func TestAnotherColumnIsAnotherQuestion(t *testing.T) {
	task := labelTask("", teams...)
	task.QuestionColumn = "message"
	f := ticketRun(t, 20).another(task, tickets(21))
	f.give(f.begin(store.Terms{}), 0, "billing", true)

	task.QuestionColumn = "id"
	g := f.another(task, f.rows)
	g.refuses(Options{}, "had its questions in another column")
	equal(t, g.status(g.start(Options{LabelsFrom: f.run.ID})).Reviewed, 1)
}

func TestAnotherQuestionCostsNoLabelsOfThisOne(t *testing.T) {
	for _, declined := range []bool{true, false} {
		f := ticketRun(t, 20)
		f.give(f.begin(store.Terms{}), 0, "billing", true)
		g := f.another(labelTask("Who takes this? {message}", teams...), f.rows)
		opt := Options{LabelsFrom: f.run.ID}
		if declined {
			opt.LabelsFrom = NoRun
		}
		g.give(g.start(opt), 1, "account", true)

		h := f.another(labelTask("", teams...), f.grown(1))
		opt = Options{}
		if !declined {
			h.refuses(opt, "or --labels-from "+f.run.ID+" to take only")
			opt.LabelsFrom = f.run.ID
		}
		equal(t, h.labelsByText(h.start(opt)), map[string]string{"Ticket 0": "billing"})
	}
}

func TestLatestOfThreeLabelsHolds(t *testing.T) {
	f := ticketRun(t, 20)
	f.give(f.begin(store.Terms{}), 0, "billing", true)
	for i, label := range []string{"account", "billing"} {
		g := f.another(labelTask("", teams...), tickets(21+i))
		g.change(g.begin(store.Terms{}), 0, label)
	}

	warning, err := Elsewhere(t.Context(), f.st, f.run)
	must(t, err)
	equal(t, warning, "")
	equal(t, f.begin(store.Terms{}).labels[0].Answer, "billing")
}

func TestSecondReviewStaysIndependent(t *testing.T) {
	f := ticketRun(t, 20)
	f.give(f.begin(store.Terms{}), 0, "billing", true)
	second := f.another(labelTask("", teams...), tickets(21))
	second.start(Options{LabelsFrom: NoRun})

	grown := f.another(labelTask("", teams...), tickets(22))
	equal(t, grown.status(grown.start(Options{})).Reviewed, 1)
	equal(t, second.status(second.start(Options{})).Reviewed, 0)
}
