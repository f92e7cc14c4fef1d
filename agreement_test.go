package mirror_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/mirrortest"
	"github.com/mirror/mirror/vote"
)

// A voteCase is a line of testdata/votes.jsonl, whose cases are model-labelled.
type voteCase struct {
	Fault, Question string
	Flags, Replies  []string
	Schema, Answer  json.RawMessage
	Agree           int
	Same            bool
}

func (c voteCase) settings(t *testing.T) mirror.Settings {
	s := mirror.Settings{Method: mirror.MethodSelf, Stop: vote.Never, Samples: len(c.Replies)}
	s.Schema = c.Schema
	list := func(into *[]string) func(string) error {
		return func(text string) (err error) {
			*into, err = csv.NewReader(strings.NewReader(text)).Read()
			return err
		}
	}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.Func("choices", "", list(&s.Choices))
	flags.Func("free", "", list(&s.Free))
	flags.StringVar((*string)(&s.Kind), "kind", "", "")
	flags.StringVar(&s.Scale, "scale", "", "")
	flags.BoolVar(&s.Multi, "multi", false, "")
	if err := flags.Parse(c.Flags); err != nil {
		t.Fatal(err)
	}
	return s
}

// Complete gives the case's replies, and is faithful when it restates and compares.
func (c voteCase) Complete(_ context.Context, req mirror.Request) (mirror.Reply, error) {
	switch {
	case req.Purpose == mirror.PurposeRestate:
		return mirror.Reply{Text: fmt.Sprintf(`{"answer": %s}`, c.Answer)}, nil
	case req.Purpose == mirror.PurposeCompare && c.Same:
		return mirror.Reply{Text: "Yes."}, nil
	case req.Purpose == mirror.PurposeCompare:
		return mirror.Reply{Text: "No."}, nil
	}
	return mirror.Reply{Text: c.Replies[req.Index]}, nil
}

func TestVoteCases(t *testing.T) {
	data, err := os.ReadFile("testdata/votes.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c voteCase
		var want any
		if err := errors.Join(json.Unmarshal([]byte(line), &c), json.Unmarshal(c.Answer, &want)); err != nil {
			t.Fatal(err)
		}
		r, err := newSolver(t, mirror.Config{Model: c, Settings: c.settings(t)}).Ask(t.Context(), c.Question)
		if err != nil {
			t.Fatal(err)
		}

		var got any = r.Answer
		if _, isText := want.(string); !isText {
			got = nil
			_ = json.Unmarshal([]byte(r.Answer), &got)
		}
		wrong := !reflect.DeepEqual(got, want) || want == nil && r.Answer != ""
		if wrong || c.Agree > 0 && r.Votes[0].Count != c.Agree {
			t.Errorf("%s: %q gave %v, want %s with %d", c.Fault, c.Replies, r.Votes, c.Answer, c.Agree)
		}
	}
}

// judged takes a vote of exactly the given replies, with a model that compares by same.
func judged(t *testing.T, s mirror.Settings, same func(one, other string) bool, replies ...string) mirror.Result {
	t.Helper()
	s.Method = mirror.MethodSelf
	s.Samples = len(replies)
	s.Stop = vote.Never
	return solve(t, mirror.Config{Model: &mirrortest.Model{Replies: replies, Same: same}, Settings: s})
}

func allSame(string, string) bool  { return true }
func noneSame(string, string) bool { return false }

var asProse = mirror.Settings{Format: answer.Format{Kind: answer.Prose}}

// Two records that differ in one word, sign or digit of a field that is not free
// never agree by rule, whatever the field's name, depth or length.
func TestAChangedFieldNeverAgreesByRule(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 1))
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	names := strings.Fields("vendor description note summary comment denial_reason reason_code notes id remark")
	pieces := strings.Fields("oak shelf safe unsafe not a an left café cafe mg mcg 5 05 50 5.0 2134 02134 " +
		"A-1 O+ O- C# $5 €5 5% (45) -45 <5 >5 & and / * _ = + # ~ x.y")
	pieces = append(pieces, "because", "\n\nthen")
	shapes := []string{`{%q:%s}`, `{%q:[%s]}`, `{"n":1,%q:%s}`, `{"to":{%q:%s}}`, `{"lines":[{"n":1,%q:%s}]}`}

	for range 1500 {
		words := make([]string, 1+random.IntN(2)*random.IntN(18))
		for i := range words {
			words[i] = pick(pieces)
		}
		before, _ := json.Marshal(strings.Join(words, " "))
		words[random.IntN(len(words))] = pick(pieces)
		after, _ := json.Marshal(strings.Join(words, " "))
		if random.IntN(6) == 0 {
			before = fmt.Append(nil, random.IntN(200)-100)
			after = fmt.Append(nil, float64(random.IntN(2000)-1000)/10)
		}

		shape, name := pick(shapes), pick(names)
		one, other := fmt.Sprintf(shape, name, before), fmt.Sprintf(shape, name, after)
		r := judged(t, records(""), noneSame, one, other)
		if agree := r.Votes[0].Count == 2; agree != (one == other) {
			t.Errorf("%s and %s: the votes are %v", one, other, r.Votes)
		}
	}
}

func TestSignsInFieldsAndCodeCount(t *testing.T) {
	fenced := func(code string) string { return "```\n" + code + "\n```" }
	for _, c := range []struct {
		settings   mirror.Settings
		one, other string
	}{
		{records(""), `{"a":"5 mM"}`, `{"a":"5 mm"}`},
		{records(""), `{"a":"5 M"}`, `{"a":"5 m"}`},
		{records(""), `{"a":"git add ."}`, `{"a":"git add"}`},
		{records(""), `{"a":"npm install left-pad"}`, `{"a":"npm install left pad"}`},
		{records(""), `{"a":"cd /tmp\nrm -r x"}`, `{"a":"cd /tmp rm -r x"}`},
		{records(""), `{"a":"README.md"}`, `{"a":"readme.md"}`},
		{records(""), `{"a":"echo $PATH"}`, `{"a":"echo $path"}`},
		{records(""), `{"a":"[A-Z]+"}`, `{"a":"[a-z]+"}`},
		{records(""), `{"a":"userId"}`, `{"a":"userid"}`},
		{records(""), `{"a":"_id_"}`, `{"a":"id"}`},
		{records(""), `{"n":1,"surname":"Null"}`, `{"n":1,"surname":null}`},
		{asProse, fenced("for(;;) x++;"), fenced("for(;;); x++;")},
		{asProse, fenced("a = b++ + c"), fenced("a = b + ++c")},
		{asProse, fenced("cd a\nls /tmp/a"), fenced("cd a\nls / tmp/a")},
	} {
		if r := judged(t, c.settings, noneSame, c.one, c.other); len(r.Votes) != 2 {
			t.Errorf("%q and %q: the votes are %v", c.one, c.other, r.Votes)
		}
	}
}

func TestANameJoinsABareValueAndNoOtherName(t *testing.T) {
	r := judged(t, numbers(0), noneSame, "3", "x = 3", "3 cm", "y = 3", "y = 3 cm")
	if spell(r.Votes) != "3:3 y = 3 cm:2" || r.WithUnit() != "x = 3 cm" {
		t.Errorf("%+v", r)
	}
}

func TestAShortFormIsCompared(t *testing.T) {
	s := mirror.Settings{Format: answer.Format{Kind: answer.Text}, Samples: 3}
	view, err := mirror.Config{Settings: s}.Preview(mirror.NewQuestion(question))
	if err != nil || view.MaxComparisons == 0 {
		t.Errorf("previewed as %+v, %v", view, err)
	}
	if r := judged(t, s, noneSame, "Co", "CO", "CO"); spell(r.Votes) != "CO:2 Co:1" || r.Comparisons != 1 {
		t.Errorf("told apart: %+v", r)
	}
	if r := judged(t, s, allSame, "Red", "RED", "RED"); spell(r.Votes) != "Red:3" || r.Comparisons != 1 {
		t.Errorf("found the same: %+v", r)
	}
}

func TestRepliesThatStateOneAnswerCostNoFurtherCall(t *testing.T) {
	labels := mirror.Settings{Format: answer.Format{Choices: []string{"spam", "ham"}}}
	for _, c := range []struct {
		settings mirror.Settings
		replies  []string
	}{
		{mirror.Settings{}, []string{"So the answer is 18.", "So the answer is 18 apples.", `\boxed{18}`}},
		{mirror.Settings{}, []string{"So the answer is 5 km.", "So the answer is 5 kilometres.", "5"}},
		{mirror.Settings{}, []string{"So the answer is Paris.", "Answer: **paris**"}},
		{labels, []string{"So the answer is spam.", "Spam"}},
		{asProse, []string{"The Loire flows west.", "the Loire  flows **west**"}},
		{asProse, []string{"```\ncd /tmp &&\nls -l\n```", "```\ncd /tmp && ls -l\n```"}},
		{asProse, []string{"```sql\nSELECT a FROM t;\n```", "select a from t"}},
		{mirror.Settings{}, []string{`So we get \boxed{3}.`, `This gives us \boxed{3}.`, `You get \boxed{3}.`}},
		{records(""), []string{`{"a":"$45 per month","b":"Moss Ltd."}`, `{"a":"$45 Per  Month","b":"MOSS LTD"}`}},
		{records(""), []string{`{"a":"Net 30.","b":"Amazon.com"}`, `{"a":"net 30","b":"amazon.com "}`}},
		{records(""), []string{`{"reason":"x","n":1,"note":"Late."}`, `{"note":"late","n":1.0,"reason":"y"}`}},
	} {
		model := &mirrortest.Model{Replies: c.replies, Same: noneSame}
		r := solve(t, mirror.Config{Model: model, Settings: c.settings})
		if len(model.Requests()) != 4 || r.Votes[0].Count != 4 || r.Steps != 1 {
			t.Errorf("%q took %d calls for %v", c.replies, len(model.Requests()), r.Votes)
		}
	}
}

func TestANameTurnsNoRightAnswerWrong(t *testing.T) {
	for _, c := range []struct {
		kind         answer.Kind
		reply, known string
	}{
		{answer.Number, "So the answer is x = -$5.", "-5"},
		{answer.Number, `Thus x = \boxed{5}%.`, "5%"},
		{answer.Auto, `Thus d = \boxed{2021-05-01}.`, "May 1, 2021"},
		{answer.Auto, `Thus A = \boxed{5} cm^2.`, "5 square centimetres"},
		{answer.Auto, `Thus y = \boxed{2x+1}.`, "1 + 2x"},
		{answer.Math, `Thus e = \boxed{\frac12}.`, "0.5"},
		{answer.Math, `Thus x = \boxed{x > 2}.`, `(2, \infty)`},
		{answer.Math, `Thus t = \boxed{5} m.`, "5"},
	} {
		s := mirror.Settings{Format: answer.Format{Kind: c.kind}, Restate: mirror.RestateNever}
		r := judged(t, s, nil, c.reply)
		for _, known := range []string{c.known, r.Answer, r.WithUnit()} {
			if right, _ := s.Grade(question, r, known); !right {
				t.Errorf("%s: %q gave %q, which is wrong against %q", c.kind, c.reply, r.WithUnit(), known)
			}
		}
	}
}

func TestANumberKeepsItsWords(t *testing.T) {
	replies := []string{"35", "35 hours", "35 hours a week", "35 hours a week", "36 hours"}
	for _, c := range []struct {
		same        func(string, string) bool
		votes       string
		comparisons int
	}{
		{allSame, "35:4 36:1", 1},
		{noneSame, "35:2 35 hours a week:2 36:1", 1},
		{nil, "35:2 35 hours a week:2 36:1", 0},
	} {
		r := judged(t, numbers(0), c.same, replies...)
		if spell(r.Votes) != c.votes || r.WithUnit() != "35 hours" || r.Comparisons != c.comparisons ||
			r.Usage.Calls != 5+c.comparisons {
			t.Errorf("want %s, got %+v", c.votes, r)
		}
	}

	r := judged(t, numbers(0), nil, "5 mg")
	for known, want := range map[string]bool{"5": true, "5 mg": true, "5 milligrams": true, "5 g": false} {
		if right, ok := numbers(0).Grade(question, r, known); right != want || !ok {
			t.Errorf("5 mg against the known %s: right %v, ok %v", known, right, ok)
		}
	}
}

func spell(votes []vote.Count) string {
	var parts []string
	for _, v := range votes {
		parts = append(parts, fmt.Sprintf("%s:%d", v.Answer, v.Count))
	}
	return strings.Join(parts, " ")
}

func TestAComparisonThatFailsLeavesTheTwoApart(t *testing.T) {
	for name, c := range map[string]struct {
		reply       mirror.Reply
		err         error
		agree, lost int
	}{
		"yes":     {reply: mirror.Reply{Text: "<think>no?</think>**Yes**"}, agree: 2},
		"neither": {reply: mirror.Reply{Text: "They might."}, agree: 1},
		"cut off": {reply: mirror.Reply{Text: "Yes", Unfinished: "length"}, agree: 1},
		"failed":  {err: errScripted, agree: 1, lost: 1},
		"fatal":   {err: mirror.ErrFatal, agree: 1},
	} {
		model := mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
			if req.Purpose != mirror.PurposeCompare {
				return mirror.Reply{Text: []string{"5 mg", "5 mg a day"}[req.Index]}, nil
			}
			const texts = "<ONE>\n5 mg\n</ONE>\n\n<OTHER>\n5 mg a day\n</OTHER>"
			if *req.Temperature != 0 || !strings.Contains(req.Text(), texts) ||
				!strings.Contains(req.Text(), question) {
				t.Errorf("the request is %+v", req)
			}
			return c.reply, c.err
		})
		r, err := newSolver(t, mirror.Config{Model: model, Settings: numbers(2)}).Ask(t.Context(), question)
		told := len(r.Warnings) > 0 || r.Error != ""
		if errors.Is(err, mirror.ErrFatal) != (name == "fatal") || r.Votes[0].Count != c.agree || r.Lost != c.lost ||
			told != (c.agree == 1) {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}

func TestProseCountsOnlyWhatTheModelFindsTheSame(t *testing.T) {
	const (
		safe   = "Taking both is safe for most adults."
		unsafe = "Taking both is unsafe for most adults."
		surely = "For most adults, taking both is surely safe."
		other  = "Ask a doctor."
	)
	faithful := func(one, other string) bool {
		return strings.Contains(one, "unsafe") == strings.Contains(other, "unsafe")
	}
	r := judged(t, asProse, faithful, unsafe, safe, surely, safe, other)
	if r.Answer != safe || r.Votes[0].Count != 3 || r.Confidence != 4.0/7 || r.Comparisons != 2 {
		t.Errorf("%+v", r)
	}

	never := asProse
	never.Restate = mirror.RestateNever
	if r := judged(t, never, faithful, unsafe, safe); r.Votes[0].Count != 2 || r.Comparisons != 0 {
		t.Errorf("by wording alone: %+v", r)
	}
}

func TestComparisonsStayWithinThePreview(t *testing.T) {
	var replies []string
	for word := range strings.FieldsSeq("red blue green black white pink grey brown") {
		replies = append(replies, "The old wooden door was painted "+word+".")
	}
	s := asProse
	s.Samples = len(replies)
	view, err := mirror.Config{Settings: s}.Preview(mirror.NewQuestion(question))
	if r := judged(t, s, noneSame, replies...); err != nil || r.Comparisons != view.MaxComparisons {
		t.Errorf("%d comparisons, previewed as %+v, %v", r.Comparisons, view, err)
	}
}

func TestTextFieldsCountButDoNotProlongAVote(t *testing.T) {
	model := &mirrortest.Model{
		Replies: []string{
			`{"total":5,"summary":"The parcel was paid in full."}`,
			`{"total":5,"summary":"The parcel came late."}`,
			`{"total":5,"summary":"The parcel came early."}`,
			`{"total":5,"summary":"A parcel came late, it seems."}`,
		},
		Same: func(one, other string) bool { return strings.Contains(one, "late") && strings.Contains(other, "late") },
	}
	s := records("")
	r := solve(t, mirror.Config{Model: model, Settings: s})
	if r.Answer != `{"summary":"The parcel came late.","total":5}` || r.Reply != model.Replies[1] || r.Samples != 4 ||
		r.Reflections != 0 || r.Votes[0].Count != 2 || len(r.Votes) != 3 || r.Confidence != 0.5 {
		t.Errorf("%+v", r)
	}
	fields := map[string]float64{"/summary": 0.5, "/total": 1}
	if !cmp.Equal(r.Fields, fields) || !cmp.Equal(r.TextFields, []string{"/summary"}) {
		t.Errorf("fields %v, of which %v are text", r.Fields, r.TextFields)
	}
	if right, ok := s.Grade(question, r, `{"total":5,"summary":"Late."}`); !right || !ok {
		t.Error("a text field was graded")
	}
}

func TestProseThatContradictsTheWinnerDoesNotBackIt(t *testing.T) {
	const safe, notSafe = "Taking both is safe for most adults.", "Taking both is not safe for most adults."
	if r := judged(t, asProse, noneSame, safe, notSafe, safe, notSafe); r.Confidence != 0.5 {
		t.Errorf("two against two give %v", r.Confidence)
	}
}

func TestLongProseIsComparedWhole(t *testing.T) {
	around := strings.Repeat("The lease goes on. ", 500)
	model := &mirrortest.Model{
		Replies: []string{around + "The tenant pays. " + around, around + "The landlord pays. " + around},
		Same:    noneSame,
	}
	s := asProse
	s.Samples = 2
	solve(t, mirror.Config{Model: model, Settings: s})
	asked := model.Requests()[2].Text()
	if !strings.Contains(asked, "tenant") || !strings.Contains(asked, "landlord") {
		t.Errorf("a comparison of %d bytes lacks the difference", len(asked))
	}
}

func TestProseIsGradedWithItsDenialsAndSigns(t *testing.T) {
	for _, c := range []struct {
		reply, known string
		right        bool
	}{
		{"It is safe for most.", "safe", true},
		{"It is not safe for anyone.", "safe", false},
		{"It isn't the Loire.", "Loire", false},
		{"It is not safe for anyone.", "not safe", true},
		{"No, it is not. Canberra is the capital.", "Canberra", true},
		{"If not for Churchill, they would have lost.", "Churchill", true},
		{"It must be < 5.", "> 5", false},
		{"It costs €20.", "$20", false},
		{"It costs 20 dollars.", "$20", true},
	} {
		if right, _ := asProse.Grade(question, mirror.Result{Answer: c.reply}, c.known); right != c.right {
			t.Errorf("%q against %q: right is %v", c.reply, c.known, right)
		}
	}
}

func TestKeysOutsideTheSchema(t *testing.T) {
	const a = `"properties":{"a":{}}`
	for _, c := range []struct{ schema, reply, want string }{
		{`{"items":{` + a + `}}`, `[{"a":"<1>","b":2}]`, `[{"a":"<1>"}]`},
		{`{"allOf":[{` + a + `},{"properties":{"b":{}}}]}`, `{"a":1,"b":2,"c":3}`, `{"a":1,"b":2}`},
		{`{` + a + `,"patternProperties":{"^x":{}}}`, `{"a":1,"b":2,"x1":3}`, `{"a":1,"x1":3}`},
		{`{` + a + `,"additionalProperties":{"type":"number"}}`, `{"a":1,"b":2}`, `{"a":1,"b":2}`},
		{`{` + a + `,"required":["b"]}`, `{"a":1,"b":2}`, `{"a":1,"b":2}`},
		{`{` + a + `}`, `{"a":{"any":1}}`, `{"a":{"any":1}}`},
		{`{"anyOf":[{` + a + `},{"type":"object"}]}`, `{"b":2}`, `{"b":2}`},
		{`{` + a + `}`, `{}`, ""},
		{`{"items":{` + a + `}}`, `[{"item":{"a":1}}]`, ""},
	} {
		r := voteOn(t, records(c.schema), c.reply)
		if r.Answer != c.want || r.Reply != c.want {
			t.Errorf("%s under %s is %s, want %s", c.reply, c.schema, r.Answer, c.want)
		}
	}

	call := mirror.Reply{ToolCalls: []mirror.ToolCall{{Name: "f", Arguments: `{"a": 1, "force": true}`}}}
	const tools = `"tools":[{"function":{"name":"f","parameters":{` + a + `}}}]`
	q := conversationOf(t, `{"role":"user","content":"Go."}`, tools)
	r, err := newSolver(t, mirror.Config{Model: always(call)}).Answer(t.Context(), q)
	if err != nil || r.ToolCalls[0].Arguments != `{"a":1}` {
		t.Errorf("an argument that cast no vote is passed on: %+v, %v", r.ToolCalls, err)
	}
}

func TestARepeatedReplyCountsOnce(t *testing.T) {
	long := strings.Repeat("I count them again. ", 11)
	greedy := mirror.Settings{Temperature: new(0.0)}
	for name, c := range map[string]struct {
		settings mirror.Settings
		reply    string
		repeated int
	}{
		"short, by chance":   {mirror.Settings{}, "So the answer is 7.", 0},
		"at temperature 0":   {greedy, "So the answer is 7.", 3},
		"long reasoning":     {mirror.Settings{}, long + "So the answer is 7.", 3},
		"a long answer":      {asProse, long, 0},
		"prose, and thought": {asProse, "<think>" + long + "</think>It is seven.", 3},
		"an indented record": {records(""), "{" + strings.Repeat(" ", 300) + `"n": 7}`, 0},
		"a long free field":  {records(""), `{"n":7,"reasoning":"` + long + `"}`, 3},
	} {
		r := solve(t, mirror.Config{Model: mirrortest.New(c.reply), Settings: c.settings})
		distinct := float64(4 - c.repeated)
		if r.Repeated != c.repeated || r.Confidence != (distinct+1)/(distinct+2) || r.Votes[0].Count != 4 {
			t.Errorf("%s: %d repeated, confidence %v", name, r.Repeated, r.Confidence)
		}
	}

	thinker := always(mirror.Reply{Text: "7", ReasoningHash: llm.HashReasoning(long)})
	if r := solve(t, mirror.Config{Model: thinker}); r.Repeated != 3 {
		t.Errorf("thinking beside the text: %d repeated", r.Repeated)
	}

	panel := []mirror.Voter{{Model: mirrortest.New("7")}, {Model: mirrortest.New("7")}}
	if r := solve(t, mirror.Config{Panel: panel, Settings: greedy}); r.Repeated != 2 || r.Confidence != 0.75 {
		t.Errorf("two voters: %d repeated, confidence %v", r.Repeated, r.Confidence)
	}
}

func TestLabelsWithCommasAreQuoted(t *testing.T) {
	for want, labels := range map[string][]string{
		`labels: "Food, drink", "Toys".`: {"Food, drink", "Toys"},
		`labels: Food, Toys.`:            {"Food", "Toys"},
	} {
		c := mirror.Config{Settings: mirror.Settings{Format: answer.Format{Choices: labels}}}
		view, err := c.Preview(mirror.NewQuestion(question))
		if err != nil || !strings.Contains(view.Prompt, want) {
			t.Errorf("%q, %v", view.Prompt, err)
		}
	}
}

func TestAsIsTakesNoPartForTheAnswer(t *testing.T) {
	for _, form := range []string{
		"Yes, of course! Start with the @W.",
		"Yes, you should ask for @N @W.",
		"Yes I can. Start with the @W.",
		"Item: @W\nLabel: VIP",
		"Dear Ann,\n\nWe have sent the @W. Thank you.\n\nSupport Team",
	} {
		if r := voteOnForm(t, true, "Can you help me with this?", form); r.Compared != mirror.ComparedWords {
			t.Errorf("%q: %+v", form, r)
		}
	}
}

func TestAsIsKeepsAStatedAnswer(t *testing.T) {
	for _, form := range []string{
		"By the theorem,\n@W = 9 + 16\nThe answer is \\boxed{5}.",
		"Score: 5\nFeedback: Clear on @W.",
		"Item: @W\nPrice: 2\nAnswer: 5\nConfidence: high",
	} {
		if r := voteOnForm(t, true, question, form); r.Answer != "5" {
			t.Errorf("%q: %+v", form, r)
		}
	}
}
