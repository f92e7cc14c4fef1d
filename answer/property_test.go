package answer_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror/answer"
)

// A slot is a word, sign or digit of an answer, with the values that it may take. No
// two of those are spellings of one thing.
type slot []string

var (
	digit     = slot{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}
	nonzero   = digit[1:]
	sign      = slot{"", "-"}
	units     = slot{" mg", " mcg", " g", " kg", " MB", " Mb", " mm", " Mm", " km", "%", " °C", " °F", " apples"}
	periods   = slot{" hour", " day", " week", " person", " litre"}
	direction = slot{" increase", " decrease", " before", " after", " more", " fewer", " profit", " loss", " north"}
	names     = slot{"Lima", "Cusco", "safe", "unsafe", "tenant", "landlord", "not", "Peña", "Pena", "An"}
	marks     = slot{"", "+", "++", "#", "-"}
)

// A shape is a sort of answer, and the formats under which it may be stated.
type shape struct {
	formats []answer.Format
	slots   []slot
}

func shapes() []shape {
	kinds := func(all ...answer.Kind) (formats []answer.Format) {
		for _, kind := range all {
			formats = append(formats, answer.Format{Kind: kind})
		}
		return formats
	}
	numeric := kinds(answer.Auto, answer.Number, answer.Math, answer.Text)
	free := kinds(answer.Auto, answer.Text)
	formulas := kinds(answer.Auto, answer.Math)
	dates := kinds(answer.Auto, answer.Date)
	labels := []string{"Billing", "Shipping", "Billing > Refund", "Shipping > Late", "C", "C++", "ER", "ER-", "Yes"}
	labelled := []answer.Format{{Choices: labels}, {Choices: labels, Multi: true}}
	label := slot{"Billing", "Shipping", "C", "ER", "Yes", "Legal"}

	return []shape{
		{numeric, []slot{sign, nonzero, digit, {"", ".5", ".25"}, units}},
		{numeric, []slot{nonzero, digit, units, direction}},
		{numeric, []slot{sign, {"$", "€", "£"}, nonzero, {",", "."}, digit, digit, nonzero, {" per"}, periods}},
		{numeric, []slot{nonzero, {"", " dozen", " million", " billion", " or more", " at most", " below zero"}}},
		{numeric, []slot{{"", "not ", "over ", "under ", "minus ", "<", ">", "±"}, nonzero, digit}},
		{numeric, []slot{nonzero, units, {" for ", " in "}, nonzero, periods}},
		{numeric, []slot{nonzero, {" + ", " - ", " * "}, {"11", "12", "13"}, {" = "}, nonzero, digit}},
		{numeric, []slot{nonzero, digit, {" ("}, nonzero, {" * 7", " + 70"}, {")"}}},
		{numeric, []slot{{"x", "y", "profit", "loss", "x_1", "f(2)"}, {" = "}, nonzero, {" cm", " km"}}},
		{numeric, []slot{nonzero, {" Mbps", " MBps", " Gbps", " GBps", " mbar", " Mbar", " mM", " mm"}}},
		{numeric, []slot{nonzero, {" mg, as a ", " mg, since "}, {"loss", "gain", "May", "June"}}},
		{formulas, []slot{{"x", "y"}, {" > ", " = ", " = 2t + "}, nonzero}},
		{free, []slot{{"", "0", "00", "+1555010"}, nonzero, digit, digit}},
		{free, []slot{names, {" ", ", ", " and ", " or ", " because ", " & ", "/"}, names, marks}},
		{free, []slot{names, {" ("}, names, {")"}}},
		{free, []slot{{"A", "AN", "B"}, {"-", "+", "/"}, nonzero, digit, {"", "a", "b"}}},
		{free, []slot{{"CO", "Co", "co", "US", "us", "CoCl2", "COCl2"}, {"", " levels"}}},
		{free, []slot{{"AB", "Ab", "WXYZ"}, {"-", " ", "/", "_"}, {"CD", "EF"}}},
		{labelled, []slot{{"", "[ ] ", "( ) ", "☐ ", "≠ "}, label}},
		{free, []slot{{"ls", "rm"}, {" -r", " -R", " --r"}, {" /tmp/", " ./tmp/"}, {"a", "A", "b"}}},
		{formulas, []slot{nonzero, {"x", "y"}, {" + ", " - ", " < ", " > ", ` \le `}, {"11", "12"}}},
		{formulas, []slot{nonzero, {`\sqrt{2}`, `\sqrt{3}`, `\pi`}, {`\text{ cm}`, `\text{ km}`}}},
		{formulas, []slot{{"x < "}, nonzero, {" or ", " and "}, {"x > 1"}, digit}},
		{dates, []slot{{"", "before ", "after "}, nonzero, {" May", " June"}, {" 202"}, digit}},
		{kinds(answer.Auto, answer.YesNo), []slot{{"", "not ", "partly "}, {"yes", "no"}, {"", ", but rarely", " if"}}},
		{labelled, []slot{{"", "not ", "pre-"}, label, marks}},
		{labelled, []slot{label, {" > ", ": ", ", but ", " or "}, {"Refund", "Late", "Invoice"}}},
	}
}

// draw returns two texts of the shape that differ in one slot.
func (s shape) draw(random *rand.Rand) (one, other string) {
	pick := func(from slot) string { return from[random.IntN(len(from))] }
	var parts []string
	for _, slot := range s.slots {
		parts = append(parts, pick(slot))
	}

	changed := slices.Clone(parts)
	for slices.Equal(changed, parts) {
		i := random.IntN(len(parts))
		changed[i] = pick(s.slots[i])
	}
	return strings.Join(parts, ""), strings.Join(changed, "")
}

var statementForms = []string{
	"Step one is done.\n\nSo the answer is %s.", "Answer: %s", "**Final answer:** %s", `\boxed{%s}`,
	"<answer>%s</answer>", "The answer is **%s**.",
}

// Change one word, sign or digit of a stated answer, and the two replies never agree
// by rule: one of them is left to a model, or they differ, or a model must compare them.
func TestAChangedAnswerNeverAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 1))

	compared := 0
	for _, shape := range shapes() {
		for _, format := range shape.formats {
			r := newReader(t, format)
			for range 150 {
				one, other := shape.draw(random)
				form := statementForms[random.IntN(len(statementForms))]
				one = fmt.Sprintf(form, one)
				other = fmt.Sprintf(form, other)
				a, b := examine(t, r, "", one), examine(t, r, "", other)
				if a.Outcome != answer.Sure || b.Outcome != answer.Sure {
					continue
				}
				compared++
				if answer.Compare(a.Answer, b.Answer) == answer.Same {
					t.Errorf("%+v: %q and %q agree as %q", format.Kind, one, other, a.WithUnit())
				}
			}
		}
	}
	if compared < 4000 {
		t.Errorf("only %d pairs were read for sure, which shows little", compared)
	}
}

// The same holds for the sentence around a value, however the value is marked. Not even
// the guesses agree, since a restatement may leave that sentence out.
func TestAChangedSentenceNeverAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 3))
	questions := []string{"How much did it change?", "Sales rose in May, and fell in June. By how much did costs rise?"}
	marks := []string{`\boxed{5}`, `$\boxed{5}$`, "\n\\[\\boxed{5}\\]\n", "<answer>5</answer>", "**5**", "5"}
	sentences := []shape{
		{slots: []slot{{"Sales", "Costs"}, {" fell", " rose", " shrank"}, {" by ", " to "}, {"@"}}},
		{slots: []slot{{"The answer is a "}, {"loss", "gain", "debt"}, {" of @"}}},
		{slots: []slot{{"The answer is: it "}, {"fell", "rose", "climbed"}, {" by @"}, {" today", " overnight"}}},
		{slots: []slot{{"It is @"}, {" miles", " feet"}, {" north", " south"}}},
		{slots: []slot{{"Tom owes Ann", "Ann owes Tom", "Tom lends Ann"}, {" @"}, {" in May", " in June"}}},
		{slots: []slot{{"He", "She", "They", "We", "I"}, {" paid "}, {"him", "her", "us", "you"}, {" @"}}},
		{slots: []slot{{"Plan "}, {"A", "B", "C"}, {" costs @"}, {"", " more", " less", " times more"}}},
	}

	compared := 0
	for _, kind := range []answer.Kind{answer.Auto, answer.Number, answer.Math} {
		r := newReader(t, answer.Format{Kind: kind})
		for range 800 {
			question := questions[random.IntN(len(questions))]
			mark := marks[random.IntN(len(marks))]
			one, other := sentences[random.IntN(len(sentences))].draw(random)
			one = strings.Replace(one, "@", mark, 1)
			other = strings.Replace(other, "@", mark, 1)

			a, b := examine(t, r, question, one), examine(t, r, question, other)
			if a.Key == "5" && b.Key == "5" {
				compared++
			}
			if answer.Compare(a.Answer, b.Answer) == answer.Same {
				t.Errorf("%s: %q and %q agree as %q", kind, one, other, a.WithUnit())
			}
		}
	}
	if compared < 1600 {
		t.Errorf("only %d pairs were read as their number, which shows little", compared)
	}
}

// The other half of the rule: what differs in spelling alone agrees, with no call.
func TestSpellingsOfAnAnswerAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 2))
	r := newReader(t, answer.Format{})
	for _, spellings := range [][]string{
		{"1,200 km", "1200km", "1200.0 kilometres", "1.2e3 km"},
		{"$20 per hour", "$20/hr", "20 dollars an hour", "$20.00 Per Hour"},
		{"5% increase", "5 percent increase", "a 5 % Increase"},
		{"-0.5", "−1/2", "-.50", `-\frac{1}{2}`},
		{"The Nile delta", "nile  delta", "NILE-DELTA"},
		{"Paris", "PARIS", "paris"},
		{"2021-05-01", "May 1st, 2021", "Saturday, 1 May 2021"},
	} {
		want, err := r.Known("", spellings[0])
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			form := statementForms[random.IntN(len(statementForms))]
			reply := fmt.Sprintf(form, spellings[random.IntN(len(spellings))])
			got := examine(t, r, "", reply)
			agrees := answer.Compare(got.Answer, want) == answer.Same
			if got.Outcome != answer.Sure || !agrees || got.UnitKey != want.UnitKey {
				t.Errorf("%q reads as %v, want %v", reply, got, want)
			}
		}
	}
}

func TestFractionsAgreeAcrossSpellings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	forms := []string{"So the answer is %d/%d.", `\boxed{\frac{%d}{%d}}`, `Answer: $\dfrac{%d}{%d}$`}
	for _, kind := range []answer.Kind{answer.Auto, answer.Number, answer.Math} {
		r := newReader(t, answer.Format{Kind: kind})
		for range 300 {
			top := random.Int64N(2e6) - 1e6
			bottom := random.Int64N(200) + 1
			want, err := r.Known("", big.NewRat(top, bottom).RatString())
			if err != nil {
				t.Fatal(err)
			}
			for _, form := range forms {
				reply := fmt.Sprintf(form, 3*top, 3*bottom)
				if got := examine(t, r, "", reply); got.Key != want.Key {
					t.Fatalf("%s: %q reads as %v, want %v", kind, reply, got, want)
				}
			}
		}
	}
}
