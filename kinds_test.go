package mirror_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/mirrortest"
	"github.com/mirror/mirror/vote"
)

// voteOn takes a vote of exactly the given replies.
func voteOn(t *testing.T, s mirror.Settings, replies ...string) mirror.Result {
	t.Helper()
	s.Samples, s.Stop = len(replies), vote.Never
	return solve(t, mirror.Config{Model: mirrortest.New(replies...), Settings: s})
}

// reflectionOf returns the prompt of a model's first reflection.
func reflectionOf(t *testing.T, model *mirrortest.Model) string {
	t.Helper()
	for _, req := range model.Requests() {
		if req.Purpose == mirror.PurposeReflect {
			return req.Messages[len(req.Messages)-1].Content
		}
	}
	t.Fatal("there was no reflection")
	return ""
}

func records(schema string, free ...string) mirror.Settings {
	s := mirror.Settings{Format: answer.Format{Kind: answer.JSON}, Free: free}
	if schema != "" {
		s.Schema = []byte(schema)
	}
	return s
}

func TestWhichFieldsAgree(t *testing.T) {
	const long = `"one two three four five six seven eight nine ten eleven twelve thirteen"`
	const other = `"a b c d e f g h i j k l m n"`
	for name, c := range map[string]struct {
		settings mirror.Settings
		a, b     string
		agree    bool
		free     []string
	}{
		"a name that says so": {records(""), `{"n":1,"Reason":"x"}`, `{"n":1,"Reason":"y"}`, true, []string{"/Reason"}},
		"only as a whole":     {records(""), `{"n":1,"denial_reason":"x"}`, `{"n":1,"denial_reason":"y"}`, false, nil},
		"only at the top":     {records(""), `{"l":[{"n":1,"reason":"x"}]}`, `{"l":[{"n":1}]}`, false, nil},
		"only of a string":    {records(""), `{"n":1,"thoughts":["x"]}`, `{"n":1,"thoughts":[]}`, false, nil},
		"long values":         {records(""), `{"n":1,"t":` + long + `}`, `{"n":1,"t":` + other + `}`, false, nil},
		"named, so no other":  {records("", "p"), `{"reason":"x"}`, `{"reason":"y"}`, false, nil},
		"as text":             {records(""), `{"v":"Café  Roma."}`, `{"v":"café roma"}`, true, nil},
		"a relative path":     {records(""), `{"v":"src/Main.go"}`, `{"v":"src/main.go"}`, false, nil},
		"null as a string":    {records(""), `{"n":1,"v":"null"}`, `{"n":1,"v":""}`, true, nil},
		"unique items have no order": {
			records(`{"uniqueItems":true}`, "why"), `[{"n":1,"why":"x"},{"n":2}]`, `[{"n":2},{"n":1,"why":"y"}]`,
			true, nil,
		},
		"a name that does not": {records(""), `{"n":1,"reason_code":"x"}`, `{"n":1,"reason_code":"y"}`, false, nil},
		"a number is not free": {records(""), `{"n":1,"note":1}`, `{"n":1,"note":2}`, false, nil},
		"only half are long":   {records(""), `{"n":1,"t":` + long + `}`, `{"n":1,"t":"x"}`, false, nil},
		"an enum behind a ref": {records(`{"properties":{"reason":{"anyOf":[{"$ref":"#/$defs/r"},` +
			`{"type":"null"}]}},"$defs":{"r":{"enum":["x","y"]}}}`),
			`{"n":1,"reason":"x"}`, `{"n":1,"reason":"y"}`, false, nil},
		"named": {records("", "p"), `{"n":1,"p":0.8}`, `{"n":1,"p":0.9}`, true, []string{"/p"}},
		"by pointer": {
			records("", "/l/*/p"), `{"l":[{"n":1,"p":1}]}`, `{"l":[{"n":1,"p":2}]}`, true, []string{"/l/0/p"},
		},
		"none": {records("", "none"), `{"n":1,"note":"x"}`, `{"n":1,"note":"y"}`, false, nil},
		"a format keeps signs": {
			records(`{"properties":{"v":{"format":"email"}}}`), `{"v":"a.b@c.d"}`, `{"v":"ab@c.d"}`, false, nil,
		},
		"a command keeps case":  {records(""), `{"v":"ls -r src"}`, `{"v":"ls -R src"}`, false, nil},
		"and its signs":         {records(""), `{"v":"rm -rf ."}`, `{"v":"rm -rf /"}`, false, nil},
		"and its spaces":        {records(""), `{"v":"rm -r /tmp/x"}`, `{"v":"rm -r / tmp/x"}`, false, nil},
		"so does a path":        {records(""), `{"v":"/srv/Data"}`, `{"v":"/srv/data"}`, false, nil},
		"and a filter":          {records(""), `{"v":"state != open"}`, `{"v":"state = open"}`, false, nil},
		"and an address":        {records(""), `{"v":"a.b@c.d"}`, `{"v":"ab@c.d"}`, false, nil},
		"a slash keeps no case": {records(""), `{"v":"N/A"}`, `{"v":"n/a"}`, true, nil},
		"nor does SQL":          {records(""), `{"v":"SELECT a FROM t;"}`, `{"v":"select a from t"}`, true, nil},
		"null is absent":        {records(""), `{"n":1,"v":null}`, `{"n":1}`, true, nil},
		"null is no object":     {records(""), `{"v":null}`, `{"v":{"n":1}}`, false, nil},
		"a list has an order":   {records(""), `{"v":[1,2]}`, `{"v":[2,1]}`, false, nil},
		"labels have none": {
			records(`{"properties":{"v":{"items":{"enum":[1,2]}}}}`), `{"v":[1,2]}`, `{"v":[2,1,2]}`, true, nil,
		},
	} {
		r := voteOn(t, c.settings, c.a, c.b)
		if agree := len(r.Votes) == 1; agree != c.agree || r.Invalid > 0 || !cmp.Equal(r.Free, c.free) ||
			r.Compared != mirror.ComparedFields {
			t.Errorf("%s: votes %v, %d invalid, free %v, compared by %s", name, r.Votes, r.Invalid, r.Free, r.Compared)
		}
	}
}

func TestRecordStopsEarlyAndReflectsOnFields(t *testing.T) {
	model := mirrortest.New()
	for i, total := range []int{9, 5, 5, 5, 5, 5, 5} {
		model.Replies = append(model.Replies, fmt.Sprintf(`{"reasoning": "way %d", "total": %d, "vendor": `+
			`"Acme"}`, i, total))
	}
	r := solve(t, mirror.Config{Model: model, Settings: records("")})
	if r.Answer != `{"reasoning":"way 1","total":5,"vendor":"Acme"}` || r.Samples != 7 ||
		r.Trace[2].Answer != r.Answer {
		t.Errorf("%+v", r)
	}
	if diff := cmp.Diff(map[string]float64{"/total": 6.0 / 7, "/vendor": 1}, r.Fields); diff != "" {
		t.Error(diff)
	}
	if prompt := reflectionOf(t, model); !strings.Contains(prompt, `differ in these fields: "total".`) {
		t.Errorf("the reflection is not told the field:\n%s", prompt)
	}
}

func TestTiedRecords(t *testing.T) {
	r := voteOn(t, records(""),
		`{"a":9,"b":1,"c":1}`, `{"a":1,"b":9,"c":1}`, `{"a":1,"b":1,"c":1}`, `{"a":1,"b":1,"c":9}`)
	if r.Answer != `{"a":1,"b":1,"c":1}` || r.Votes[0].Answer != r.Answer || !r.Tie {
		t.Errorf("%+v", r)
	}
}

func TestRecordOfFreeFieldsIsProse(t *testing.T) {
	r := voteOn(t, records(""),
		`{"summary":"Rain is likely."}`, `{"summary":"The parcel came late."}`, `{"summary":"A late parcel."}`)
	if r.Answer != `{"summary":"The parcel came late."}` || r.Compared != mirror.ComparedWords ||
		r.Votes[0].Count != 2 {
		t.Errorf("%+v", r)
	}
}

func TestRecordOverTheLimit(t *testing.T) {
	r := voteOn(t, records(""), "["+strings.Repeat(`{"a":1},`, 10_000)+`{"a":1}]`, `{"a":1}`)
	if r.Answer != `{"a":1}` || r.Invalid != 1 || len(r.Warnings) != 1 {
		t.Errorf("answer %.20s, %d invalid, warnings %v", r.Answer, r.Invalid, r.Warnings)
	}
}

func TestToolsAreSettledBeforeArguments(t *testing.T) {
	call := func(arguments string) mirror.Reply {
		return mirror.Reply{ToolCalls: []mirror.ToolCall{{Name: "find", Arguments: arguments}}}
	}
	none := mirror.Reply{Text: "It is cold."}
	ask := func(replies ...mirror.Reply) mirror.Result {
		_, config := replying(replies...)
		q := conversation(t, `{"tools": [`+findTool+`], "messages": [{"role": "user", "content": "Where?"}]}`)
		r, err := newSolver(t, config).Answer(t.Context(), q)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	r := ask(none, none, call(`{"city":"Oslo"}`), call(`{"city":"Bern"}`), call(`{"city":"Rome"}`))
	if len(r.ToolCalls) != 1 || r.Votes[0].Count != 1 || r.Confidence != 2.0/7 ||
		!cmp.Equal(r.Fields, map[string]float64{"/0/name": 0.6, "/0/arguments/city": 0.2}) {
		t.Errorf("arguments in doubt: %+v", r)
	}
	r = ask(none, call(`{"city":"Oslo","reason":"x"}`), call(`{"city":"Oslo","reason":"y"}`))
	if r.Votes[0].Count != 2 || !cmp.Equal(r.Free, []string{"/0/arguments/reason"}) || len(r.Warnings) > 0 {
		t.Errorf("a free argument: %+v", r)
	}
	text := func(s string) mirror.Reply { return mirror.Reply{Text: s} }
	r = ask(text("3"), text("4"), text("4"), text("6"))
	if r.Answer != "[]" || r.Reply != "4" || r.Confidence != 0.5 || r.Fields[""] != 1 {
		t.Errorf("no call, and unlike texts: %+v", r)
	}
	r = ask(text("I cannot tell."), text("I cannot tell."))
	if r.Reply == "" || r.Confidence != 0.75 || r.Compared != mirror.ComparedWords {
		t.Errorf("no call, and no answer: %+v", r)
	}
	const query = `{"city":"select a, b, c from t where a > 1 and b = 2 order by %s"}`
	r = ask(call(fmt.Sprintf(query, "a")), call(fmt.Sprintf(query, "b")), none)
	if len(r.ToolCalls) != 1 || r.Votes[0].Count != 1 || r.Compared != mirror.ComparedWords {
		t.Errorf("only a free argument: %+v", r)
	}
}

func TestSwappedPair(t *testing.T) {
	settings := mirror.Settings{Format: answer.Format{Choices: []string{"A", "B", "tie"}}, Swap: []string{"x", "y"}}
	judge := func(model *mirrortest.Model) mirror.Result {
		config := mirror.Config{Model: model, Settings: settings}
		r, err := newSolver(t, config).AskPair(t.Context(), "x or y?", "y or x?")
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	fair := mirrortest.New("B", "A")
	if r := judge(fair); r.Answer != "B" || r.Reply != "B" || r.Samples != 4 || r.Votes[0].Count != 4 || *r.Flipped {
		t.Errorf("a fair judge: %+v", r)
	}
	for _, req := range fair.Requests() {
		if swapped := strings.HasPrefix(req.Messages[0].Content, "y or x?"); swapped != (req.Index%2 == 1) {
			t.Errorf("reply %d was asked %q", req.Index, req.Messages[0].Content)
		}
	}
	if r := judge(mirrortest.New("tie")); r.Answer != "tie" || *r.Flipped {
		t.Errorf("a tie: %+v", r)
	}

	biased := mirrortest.New("A")
	biased.Checklist = "1. Check that A is short.\n2. Check the facts of a text.\n3. Prefer the second one."
	if r := judge(biased); r.Confidence != 0.5 || !*r.Flipped || r.Checklist != "2. Check the facts of a text." {
		t.Errorf("a judge that takes the first: %+v", r)
	}
	prompt := reflectionOf(t, biased)
	if !strings.Contains(prompt, "The second reply saw the pair in the other order") {
		t.Errorf("the reflection is not told of the order:\n%s", prompt)
	}

	settings.Method = mirror.MethodCoT
	if r := judge(biased); r.Samples != 1 || r.Flipped != nil || len(r.Warnings) != 1 {
		t.Errorf("one reply must warn of its one order: %+v", r)
	}
	_, err := newSolver(t, mirror.Config{Model: fair, Settings: settings}).Ask(t.Context(), question)
	wantRefusal(t, err, "swap")
}

func TestEachVoterSeesBothOrders(t *testing.T) {
	c := mirror.Config{
		Settings: mirror.Settings{Format: answer.Format{Choices: []string{"A", "B"}}, Swap: []string{"x", "y"}},
	}
	for range 3 {
		c.Panel = append(c.Panel, mirror.Voter{Model: mirrortest.New("A", "B")})
	}
	r, err := newSolver(t, c).AskPair(t.Context(), "x or y?", "y or x?")
	if err != nil || r.Samples != 6 || r.Votes[0].Count != 6 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestKindsRefuseWhatCannotWork(t *testing.T) {
	pair, labels := []string{"x", "y"}, answer.Format{Choices: []string{"A", "B"}}
	for name, all := range map[string][]mirror.Settings{
		"swap": {{Swap: pair}, {Swap: pair[:1], Format: labels}, {Swap: pair, Format: labels, Samples: 1}},
		"free": {
			records(`{"properties":{"note":{}}}`, "notes"), records("", "none", "a"), {Free: pair, Format: labels},
		},
	} {
		for _, s := range all {
			_, err := mirror.New(mirror.Config{Model: play(""), Settings: s})
			wantRefusal(t, err, name)
		}
	}
}

func TestAsIs(t *testing.T) {
	model := mirrortest.New("spam", "ham", "spam")
	model.Checklist = "Look at the sender."
	config := mirror.Config{
		Model:    model,
		Settings: mirror.Settings{AsIs: true, Format: answer.Format{Choices: []string{"spam", "ham"}}},
	}
	solve(t, config)
	requests := model.Requests()
	first, last := requests[0].Messages[0].Content, requests[len(requests)-1].Messages[0].Content
	if first != question || !strings.Contains(last, model.Checklist) || strings.Contains(last, "So the answer is") {
		t.Errorf("first %q, last %q", first, last)
	}
}

func TestSet(t *testing.T) {
	s := mirror.Settings{Format: answer.Format{Choices: []string{"c", "a&b", "b"}, Multi: true}}
	for _, c := range []struct {
		replies, want string
		count         int
		tie           bool
	}{
		{"b, c|c, b|c", `["c","b"]`, 2, false},
		{"b, c|c, a&b|a&b, b", `["c","a&b","b"]`, 0, false},
		{"b|c|none", `[]`, 1, false},
		{"b, c|b|a parrot", `["b"]`, 1, true},
	} {
		stated := "So the answer is " + strings.ReplaceAll(c.replies, "|", "|So the answer is ")
		r := voteOn(t, s, strings.Split(stated, "|")...)
		if r.Answer != c.want || r.Votes[0].Answer != c.want || r.Votes[0].Count != c.count || r.Tie != c.tie ||
			r.Confidence != float64(c.count+1)/5 {
			t.Errorf("%s: %+v", c.replies, r)
		}
	}
	model := mirrortest.New("b, c", "b", "b", "b", "b")
	s.Samples, s.Stop = 5, vote.Never
	r := solve(t, mirror.Config{Model: model, Settings: s})
	if !cmp.Equal(r.Fields, map[string]float64{"b": 1, "c": 0.8, "a&b": 1}) ||
		!strings.Contains(reflectionOf(t, model), `differ in these labels: "c".`) {
		t.Errorf("fields %v, reflection:\n%s", r.Fields, reflectionOf(t, model))
	}
}

func TestScale(t *testing.T) {
	s := mirror.Settings{Format: answer.Format{Scale: "1-5"}}
	for replies, want := range map[string]struct {
		answer string
		count  int
	}{
		"4/5|4 out of 5|5|1": {"4", 2},
		"1|1|3|4|5":          {"3", 1},
		"5|2":                {"2", 1},
		"9|9|2":              {"2", 1},
	} {
		r := voteOn(t, s, strings.Split(replies, "|")...)
		if r.Answer != want.answer || r.Votes[0].Count != want.count ||
			r.Scores.Agreement != float64(want.count)/float64(r.Samples) {
			t.Errorf("%s: %+v", replies, r)
		}
	}
}

// A vote that stops as decided has the answer that all the replies would give.
func TestDecidedMeansDecided(t *testing.T) {
	const story = "She walked along the old harbour wall for most of that long grey afternoon, and then she went " +
		"slowly home again to her cold and empty house by the "
	kinds := []struct {
		format  answer.Format
		replies []string
	}{
		{answer.Format{Scale: "1-5"}, []string{"1", "2", "3", "5", "?"}},
		{answer.Format{Choices: []string{"x", "y", "z"}, Multi: true}, []string{"x", "x, y", "y, z", "none", "?"}},
		{answer.Format{Kind: answer.JSON}, []string{`{"a":1,"b":1}`, `{"a":1,"b":2}`, `{"a":2,"b":2}`, "?"}},
		{answer.Format{}, []string{"1", "2", story + "sea.", "?"}},
	}
	rapid.Check(t, func(rt *rapid.T) {
		kind := rapid.SampledFrom(kinds).Draw(rt, "kind")
		replies := rapid.SliceOfN(rapid.SampledFrom(kind.replies), 2, 9).Draw(rt, "replies")
		s := mirror.Settings{Format: kind.format, Method: mirror.MethodSelf, Samples: len(replies), Stop: vote.Decided}
		early, all := solve(t, mirror.Config{Model: mirrortest.New(replies...), Settings: s}), voteOn(t, s, replies...)
		if early.Compared != all.Compared || early.Answer != all.Answer && all.Compared != mirror.ComparedWords {
			rt.Fatalf("%q after %d replies, but %q after all", early.Answer, early.Samples, all.Answer)
		}
	})
}

func TestProse(t *testing.T) {
	const seine, loire = "The Seine.", "It is the Loire, which flows west."
	model := mirrortest.New(seine, loire, "The Loire, by far.", "Surely the Loire.", "")
	config := mirror.Config{
		Model:    model,
		Settings: mirror.Settings{Format: answer.Format{Kind: answer.Prose}, Samples: 5, Stop: vote.Never},
	}
	r := solve(t, config)
	// Each two on the Loire share one of the shorter's two words.
	if r.Answer != loire || r.Reply != loire || r.Votes[0].Count != 3 || r.Invalid != 1 || r.Confidence != 3.0/7 ||
		r.Compared != mirror.ComparedWords {
		t.Errorf("%+v", r)
	}
	if prompt := model.Requests()[0].Messages[0].Content; prompt != question || r.Reflections != 1 {
		t.Errorf("prompt %q, %d reflections", prompt, r.Reflections)
	}
}

func TestProseWarnsOfAWinnerThatIsLikeEverything(t *testing.T) {
	for replies, warnings := range map[string]int{
		"Oslo.|Bern.|Oslo, Bern or Rome.|Rome.":                       1,
		"Sorry.|Sorry, the disk filled up.|Sorry, a key has expired.": 1,
		"Oslo.|Oslo, surely.|It is Oslo.":                             0,
	} {
		r := voteOn(t, mirror.Settings{Format: answer.Format{Kind: answer.Prose}}, strings.Split(replies, "|")...)
		if len(r.Warnings) != warnings {
			t.Errorf("%s: %+v", replies, r)
		}
	}
}

func TestAutoPicksNothingOutOfProse(t *testing.T) {
	const (
		bees = "Bees gather nectar from many flowers and carry it back to the hive, where others fan it dry with " +
			"their wings and seal it away, as they have done for 100 years."
		ships = "Ships float because their hulls push aside more water than they weigh themselves, which any " +
			"child can try in the bath with a bowl, as people have for 100 years."
	)
	asIs := mirror.Settings{AsIs: true}
	for name, c := range map[string]struct {
		settings mirror.Settings
		replies  []string
		compared mirror.Comparison
		count    int
	}{
		"unlike paragraphs": {mirror.Settings{}, []string{bees, ships}, mirror.ComparedWords, 1},
		"a short one joins": {mirror.Settings{}, []string{bees, ships, "Nectar."}, mirror.ComparedWords, 2},
		"most state a value": {
			mirror.Settings{}, []string{bees, "So the answer is 100.", "100"}, mirror.ComparedValue, 2,
		},
		"unlike queries": {
			asIs,
			[]string{
				"```sql\nSELECT a FROM t LIMIT 10\n```",
				"```sql\nSELECT b FROM t LIMIT 10\n```",
				"select c from t limit 10",
			},
			mirror.ComparedWords, 1},
		"records": {
			asIs,
			[]string{
				"Sure:\n```json\n{\"n\": 1, \"reason\": \"x\"}\n```",
				`{"reason": "y", "n": 1}`,
				`Here: {"n": 2, "reason": "z"}`,
				"1",
			},
			mirror.ComparedFields, 2},
		"code with a map in it": {
			asIs,
			[]string{"```python\nx = {\"alpha\": 1, \"beta\": 2}\n```", "```python\ny = {\"alpha\": 1, \"beta\": " +
				"2}\n```"},
			mirror.ComparedWords, 1},
		"one word": {asIs, []string{"Positive", "positive."}, mirror.ComparedValue, 2},
	} {
		c.settings.Samples, c.settings.Stop = len(c.replies), vote.Never
		config := mirror.Config{Model: mirrortest.New(c.replies...), Settings: c.settings}
		r, err := newSolver(t, config).Ask(t.Context(), "Tell me something.")
		if err != nil || r.Compared != c.compared || r.Votes[0].Count != c.count ||
			!slices.Contains(c.replies, r.Reply) {
			t.Errorf("%s: %+v", name, r)
		}
	}
}
