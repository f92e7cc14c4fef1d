package answer_test

import (
	"testing"

	"github.com/mirror/mirror/answer"
)

// Each pair comes to one value if a part of it is dropped or worked out.
func TestAnswersOfOneValueStayApart(t *testing.T) {
	const so = "So the answer is "
	auto := []answer.Format{{}}
	numeric := []answer.Format{{}, {Kind: answer.Number}, {Kind: answer.Math}}
	labels := []answer.Format{{Choices: []string{"High", "Low"}}}

	for _, c := range []struct {
		formats    []answer.Format
		one, other string
	}{
		{numeric, so + "x = 3.", so + "y = 3."},
		{numeric, so + "x = 2, y = 3.", so + "a = 2, b = 3."},
		{numeric, so + "10 - 20.", so + "20 - 30."},
		{numeric, so + "5-10%.", so + "10-15%."},
		{numeric, so + "$10-$20.", so + "$20-$30."},
		{numeric, so + "1.5-2.5 kg.", so + "2.5-3.5 kg."},
		{numeric, so + "3 - 1.", so + "2 - 0."},
		{numeric, so + "2x4.", so + "4x2."},
		{numeric, so + "1920 × 1080.", so + "1080 × 1920."},
		{numeric, so + "(555) 010-0199.", so + "(555) 011-0754."},
		{numeric, so + "US$40.", so + "A$40."},
		{numeric, so + "5 mg. Twice daily.", so + "5 mg. Once daily."},
		{numeric, so + "\nx = 1\ny = 2", so + "\nx = 1\ny = 3"},
		{numeric, "Answer: 5\nUnit: mg", "Answer: 5\nUnit: mcg"},
		{numeric, `{"unit": "mg", "answer": 5}`, `{"unit": "g", "answer": 5}`},
		{numeric, `-\boxed{5}`, `\boxed{5}`},
		{numeric, `It is not $\boxed{5}$.`, `\boxed{5}`},
		{numeric, `It costs €\boxed{5}.`, `It costs £\boxed{5}.`},
		{numeric, so + "3 years since it opened.", so + "3 years since it closed."},
		{numeric, so + "5% because sales fell sharply last year.", so + "5% because sales rose."},
		{numeric, so + "$200. This is a loss.", so + "$200. That is a net profit."},
		{numeric, `They owe you \boxed{300}.`, `You owe \boxed{300}.`},
		{numeric, so + "$200 as it is a loss.", so + "$200 as it is a gain."},
		{numeric, `Thus $x = 1$ and $y = \boxed{4}$.`, `Thus $x = 2$ and $y = \boxed{4}$.`},
		{numeric, `So $x = \boxed{4}$ or $x = 1$.`, `So $x = \boxed{4}$ or $x = -1$.`},
		{numeric, `Since 2020 it has fallen, by \boxed{5}%.`, `Since 2020 it has risen, by \boxed{5}%.`},
		{auto, so + "120/80 mmHg.", so + "135/90 mmHg."},
		{auto, so + "20/20.", so + "6/6."},
		{auto, so + "3, 1, 2.", so + "1, 2, 3."},
		{auto, so + "a.b.c", so + "abc"},
		{[]answer.Format{{Kind: answer.Date}}, so + "2021-05-01 09:00.", so + "2021-05-01T17:00Z."},
		{auto, so + "v1.10.", so + "v1.1."},
		{auto, so + "a.b@example.com.", so + "ab@example.com."},
		{auto, so + `the 5" pipe.`, so + "the 5 pipe."},
		{auto, so + "\nLima\nCusco", so + "\nLima\nPuno"},
		{auto, so + "yes, for adults.", so + "yes, for children."},
		{labels, so + "High, as well as Low.", so + "High."},
		{labels, "High ❌", "High"},
	} {
		for _, format := range c.formats {
			r := newReader(t, format)
			a, b := examine(t, r, "What is it?", c.one), examine(t, r, "What is it?", c.other)
			areSure := a.Outcome == answer.Sure && b.Outcome == answer.Sure
			if areSure && answer.Compare(a.Answer, b.Answer) == answer.Same {
				t.Errorf("%s: %q and %q agree as %q", format.Kind, c.one, c.other, a.WithUnit())
			}
		}
	}
}

func TestANameAndAUnitAreEachOptional(t *testing.T) {
	for _, kind := range []answer.Kind{answer.Auto, answer.Number, answer.Math} {
		r := newReader(t, answer.Format{Kind: kind})
		named := examine(t, r, "", "So the answer is x = 3 cm.")
		for known, want := range map[string]answer.Match{
			"3": answer.Same, "3 cm": answer.Same, "x=3": answer.Same, named.WithUnit(): answer.Same,
			"y = 3": answer.Undecided, "x = 3 km": answer.Undecided,
		} {
			a, err := r.Known("", known)
			if got := answer.Compare(named.Answer, a); err != nil || got != want {
				t.Errorf("%s: %q against %q is %v, want %v (%v)", kind, named.WithUnit(), known, got, want, err)
			}
		}
	}
}

func TestAutoKeepsFiguresAsWritten(t *testing.T) {
	r := newReader(t, answer.Format{})
	for _, text := range []string{"120/80", "121/80 mmHg", "5-10%", "$10-$20", "1920x1080"} {
		got := examine(t, r, "What is it?", "So the answer is "+text+".\nConfidence: high")
		if got.Outcome != answer.Sure || got.WithUnit() != text {
			t.Errorf("%q reads as %+v", text, got)
		}
	}
}

// Each pair differs in one small word or sign, which the rules may not take for spelling.
func TestSmallDifferencesCount(t *testing.T) {
	const so = "So the answer is "
	const change = "How far up and down does it go, before and after lunch?"
	const options = "Which?\nA. one\nB. two"
	auto := answer.Format{}
	spam := answer.Format{Choices: []string{"spam", "ham"}}

	for _, c := range []struct {
		format               answer.Format
		question, one, other string
	}{
		{auto, "", `\boxed{\log 2}`, `\boxed{\ln 2}`},
		{auto, "", `\boxed{\log x}`, `\boxed{\log_{10} x}`},
		{auto, change, `So \boxed{5} lamps are on.`, `So \boxed{5} lamps are off.`},
		{auto, change, `It is up \boxed{5}.`, `It is down \boxed{5}.`},
		{auto, change, `It is \boxed{5} before.`, `It is \boxed{5} after.`},
		{auto, change, `Tom got \boxed{5} for Ann.`, `Tom got \boxed{5} from Ann.`},
		{auto, change, `The bus to Lima costs \boxed{5}.`, `The bus from Lima costs \boxed{5}.`},
		{auto, change, `It is due on \boxed{2021-05-01}.`, `It is due before \boxed{2021-05-01}.`},
		{auto, change, `It is due on \boxed{2021-05-01}.`, `It is due by \boxed{2021-05-01}.`},
		{auto, change, "Their sales then fell\n\\[\\boxed{5}\\]", "Their sales then rose\n\\[\\boxed{5}\\]"},
		{auto, change, `The answer in mg is \boxed{5}.`, `The answer in mcg is \boxed{5}.`},
		{auto, change, `{"direction": "up", "answer": 5}`, `{"direction": "down", "answer": 5}`},
		{auto, change, `I'm not saying the answer is \boxed{5}.`, `\boxed{5}`},
		{auto, change, `The answer is > \boxed{5}.`, `\boxed{5}`},
		{auto, "Which Python version added match?", so + "3.10.", so + "3.1."},
		{auto, "", so + "A.B.", so + "AB."},
		{auto, "", so + "class a.b", so + "class ab"},
		{auto, options, so + "B'.", so + "B."},
		{answer.Format{Kind: answer.Choice}, options, `\boxed{B'}`, "B"},
		{answer.Format{Choices: []string{"A", "B"}}, "", "B'", "B"},
		{answer.Format{Choices: []string{"B", "B'"}}, "", so + "b'.", so + "b."},
		{spam, "", "#spam", "spam"},
		{spam, "", `If it were an advert, the label is \boxed{spam}.`, "spam"},
		{spam, "", `Maybe the label \boxed{spam}.`, "spam"},
		{spam, "", `It is not the label \boxed{spam}.`, "spam"},
	} {
		r := newReader(t, c.format)
		a, b := examine(t, r, c.question, c.one), examine(t, r, c.question, c.other)
		areSure := a.Outcome == answer.Sure && b.Outcome == answer.Sure
		if areSure && answer.Agree(a.Answer, b.Answer) {
			t.Errorf("%q and %q agree as %q", c.one, c.other, a.WithUnit())
		}
	}
}

func TestWhatIsOnlySpellingStaysTogether(t *testing.T) {
	r := newReader(t, answer.Format{})
	for reply, known := range map[string]string{
		"So the answer is U.S.A.":           "USA",
		"So the answer is N.A.S.A.":         "NASA",
		"So the answer is the U.S.":         "US",
		"So the answer is Washington, D.C.": "Washington, DC",
		"So the answer is J.K. Rowling.":    "JK Rowling",
		"So the answer is C. S. Lewis.":     "C.S. Lewis",
		"So the answer is T. S. Eliot.":     "T S Eliot",
		"So the answer is March 5th.":       "5 March",
		"So the answer is Mar 2020.":        "March 2020",
		"So the answer is 'B'.":             "B",
		`\boxed{2\log 2}`:                   `\log 4`,
		`\boxed{\log_e 2}`:                  `\ln 2`,
	} {
		got := examine(t, r, "", reply)
		want, err := r.Known("", known)
		if got.Outcome != answer.Sure || answer.Compare(got.Answer, want) != answer.Same {
			t.Errorf("%q reads as %v, and %q as %v, %v", reply, got, known, want, err)
		}
	}
}

func TestAFormulaOrACodeIsNotSpelledAsNo(t *testing.T) {
	r := newReader(t, answer.Format{})
	for question, want := range map[string]string{
		"What is the formula of nitric oxide?": "NO",
		"Which country code does Norway have?": "NO",
		"Is Oslo in Sweden?":                   "no",
		"What do you say, yes or no?":          "no",
	} {
		if got := examine(t, r, question, "So the answer is NO."); got.Text != want {
			t.Errorf("%q is answered %q, want %q", question, got.Text, want)
		}
	}
}
