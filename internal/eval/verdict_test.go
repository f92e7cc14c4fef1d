package eval_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/evaltest"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// says wants a sentence for each pattern, and no others. A * stands for any text.
func says(t *testing.T, sentences []string, patterns ...string) {
	t.Helper()
	matches := func(sentence, pattern string) bool {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		return regexp.MustCompile("^" + expression + "$").MatchString(sentence)
	}
	if !slices.EqualFunc(sentences, patterns, matches) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(sentences, "\n"), strings.Join(patterns, "\n"))
	}
}

// gain returns 20 questions, of which a vote of three gains and loses some against one reply.
func gain(gained, lost int) []evaltest.Question {
	return slices.Concat(times(gained, "2 1 1"), times(lost, "1 2 2"), times(20-gained-lost, "1 1 1"))
}

// voted returns a run of one reply and a vote of three, on some data sets.
func voted(t *testing.T, sets ...[]evaltest.Question) *evaltest.Run {
	run := new(evaltest.Run)
	for i, questions := range sets {
		name := string(rune('a' + i))
		run.Add(t, name, "m", evaltest.CoT, questions)
		run.Add(t, name, "m", evaltest.Self(3), questions)
	}
	return run
}

// reflected returns a run of a plain vote of three and one that may reflect.
func reflected(t *testing.T, questions []evaltest.Question) *evaltest.Run {
	run := new(evaltest.Run)
	run.Add(t, "d", "m", evaltest.Self(3), questions)
	run.Add(t, "d", "m", evaltest.Mirror(3), questions)
	return run
}

// rescued returns eight questions that only a checklist gets right.
func rescued() []evaltest.Question { return reflecting(8, "2 1 2 2 2", "_ _ 1 1 1", checklist) }

func TestVerdict(t *testing.T) {
	check := func(want string, sets ...[]evaltest.Question) {
		t.Helper()
		says(t, evaluate(t, voted(t, sets...)).Verdict, want)
	}
	check("Voting helps: self@3 gets 100.0% of 20 questions right, 30.0 points above cot "+
		"(95% interval +4.8 to +49.7), for 3.0 calls a question against 1.0.", gain(6, 0))
	check("Voting hurts: self@3 gets 70.0% of 20 questions right, 30.0 points below cot *", gain(0, 6))
	check("Voting shows no clear effect: self@3 gets 90.0% of 20 questions right, level with cot "+
		"(95% interval -21.8 to +21.8), for 3.0 calls a question against 1.0.", gain(2, 2))
	check("* 10.0 points above cot *; a true gap of this size would take about 170 questions to show.", gain(3, 1))

	// Alone, six to none is significant at p = 0.03. Tested twice, it is not.
	check("Voting helps on average over 2 cases: self@3 is 15.0 points above cot (95% interval +0.8 to +26.5), * "+
		"Case by case, it is unclear in 2.", gain(6, 0), gain(0, 0))
	check("Voting shows no clear effect on average over 3 cases: self@3 is 5.0 points above cot * "+
		"Case by case, it is better in 1, unclear in 1 and worse in 1.", gain(10, 0), gain(0, 8), gain(1, 0))
}

func TestVerdictDoesNotDependOnTheOrderOfMethods(t *testing.T) {
	for _, questions := range [][]evaltest.Question{gain(8, 0), gain(3, 1), gain(2, 2)} {
		var backwards evaltest.Run
		backwards.Add(t, "a", "m", evaltest.Self(3), questions)
		backwards.Add(t, "a", "m", evaltest.CoT, questions)
		same(t, "verdict", evaluate(t, &backwards).Verdict, evaluate(t, voted(t, questions)).Verdict)
	}
}

func TestMeanGainCountsAQuestionOnce(t *testing.T) {
	// A second model that does just the same on the same questions is no more evidence.
	run := voted(t, gain(6, 0))
	says(t, evaluate(t, run).Verdict, "* (95% interval +4.8 to +49.7)*")
	run.Add(t, "a", "another", evaltest.CoT, gain(6, 0))
	run.Add(t, "a", "another", evaltest.Self(3), gain(6, 0))
	says(t, evaluate(t, run).Verdict, "* over 2 cases: self@3 is 30.0 points above cot (95% interval +4.8 to +49.7)*")
}

func TestClaimAndIntervalFollowOneRule(t *testing.T) {
	// Five to none falls just short of significance, and six to none does once it is one test of several.
	says(t, evaluate(t, voted(t, gain(5, 0))).Verdict, "Voting shows no clear effect: * (95% interval 0.0 to +*")
	for gained := range 10 {
		for _, c := range evaluate(t, voted(t, gain(gained, 0), gain(0, gained), gain(gained, 1))).Comparisons {
			if in := c.Difference; c.Significant != (in.Low > 0 || in.High < 0) || c.Significant != (c.Holm <= 0.05) {
				t.Errorf("significant is %v at %v, beside %+v", c.Significant, c.Holm, in)
			}
		}
	}
}

func TestCauseIsNamedOnlyWhereNothingElseDiffers(t *testing.T) {
	for name, change := range map[string]func(*store.Task){
		"template":                    func(task *store.Task) { task.Template = "Say: {question}" },
		"system prompt":               func(task *store.Task) { task.Settings.System = "Be exact." },
		"prompts":                     func(task *store.Task) { task.Settings.Prompts.Sample = "[QUESTION]?" },
		"temperature (1 against 0.7)": func(task *store.Task) { task.Settings.Temperature = new(1.0) },
		"max tokens":                  func(task *store.Task) { task.Settings.MaxTokens = 50 },
		"question column":             func(task *store.Task) { task.QuestionColumn = "body" },
		"param":                       func(task *store.Task) { task.Settings.Params = map[string]any{"top_p": 0.5} },
		"examples":                    func(task *store.Task) { task.Settings.ExamplesDigest = "0a1b" },
		"model":                       func(task *store.Task) { task.Models = append(task.Models, calibrate.Source{}) },
	} {
		run := voted(t, gain(0, 8))
		change(&run.Parts[1].Task)
		says(t, evaluate(t, run).Verdict, "self@3 does worse than cot: * They differ in *"+name+"*")

		run = reflected(t, rescued())
		change(&run.Parts[1].Task)
		ev := evaluate(t, run)
		says(t, ev.Verdict, "mirror@3 does better than self@3: * They differ in *"+name+"*")
		says(t, ev.Tables("reflection")[0].Notes[:1], "mirror@3 also differs from self@3 in "+name+", *")
	}
}

func TestParamThatChangesNoReplyIsNoDifference(t *testing.T) {
	run := voted(t, gain(8, 0))
	run.Parts[1].Settings.Params = map[string]any{"service_tier": "flex"}
	says(t, evaluate(t, run).Verdict, "Voting helps: *")
}

func TestReflectionIsNamedOnlyBetweenLikeVotes(t *testing.T) {
	early := evaltest.Mirror(3)
	early.Stop = vote.Decided
	for want, settings := range map[string]mirror.Settings{
		"Reflection helps: mirror@3 *": evaltest.Mirror(3),
		"mirror@5 does better than self@3: * They differ in method (mirror against self) and samples (5 against 3), " +
			"so this does not show what any one of those does.": evaltest.Mirror(5),
		"* They differ in method (mirror against self) and stop (decided against never), *": early,
	} {
		var run evaltest.Run
		run.Add(t, "d", "m", evaltest.Self(3), rescued())
		run.Add(t, "d", "m", settings, rescued())
		says(t, evaluate(t, &run).Verdict[:1], want)
	}
}

func TestWhatHasNoBearingIsNoDifference(t *testing.T) {
	run := reflected(t, rescued())
	task := &run.Parts[1].Task
	task.Reflector = &calibrate.Source{Name: "another"}
	task.Settings.Prompts.Guided = "[QUESTION] [CHECKLIST]"
	task.Prices = map[string]store.Price{"m": {Input: 1}}
	task.MinConfidence = 0.5
	ev := evaluate(t, run)
	says(t, ev.Verdict[:1], "Reflection helps: *")
	same(t, "differences", ev.Comparisons[0].DiffersIn, []string{"method"})
}

func TestVerdictTakesThePairThatDiffersLeast(t *testing.T) {
	var run evaltest.Run
	brief := evaltest.Self(3)
	brief.System = "Be brief."
	run.Add(t, "d", "m", evaltest.CoT, gain(10, 0))
	run.Add(t, "d", "m", brief, gain(0, 10))
	run.Add(t, "d", "m", evaltest.Self(3), gain(10, 0))
	run.Parts[1].Label = "brief"
	says(t, evaluate(t, &run).Verdict[:1], "Voting helps: self@3 *")
}

func TestOtherCauses(t *testing.T) {
	var run evaltest.Run
	run.Add(t, "d", "m", evaltest.CoT, rescued())
	run.Add(t, "d", "m", evaltest.Mirror(3), rescued())
	says(t, evaluate(t, &run).Verdict, "Voting with reflection helps: *")

	run = evaltest.Run{}
	run.Add(t, "d", "m", evaltest.CoT, times(8, "2"))
	run.Add(t, "d", "m", evaltest.CoT, times(8, "1"))
	run.Parts[1].Label = "long"
	says(t, evaluate(t, &run).Verdict, "long does better than cot: * Their settings are the same, *")
	run.Parts[1].Template = "Think: {question}"
	says(t, evaluate(t, &run).Verdict, "The change of template helps: long gets *")
}

func TestReflectionThatGuidedNothingIsNotJudged(t *testing.T) {
	for _, questions := range [][]evaltest.Question{times(8, "1 1 1"), reflecting(8, "2 1 1", "", "<STOP!>")} {
		says(t, evaluate(t, reflected(t, questions)).Verdict, "Reflection was not put to the test: *")
	}
}

const noConclusion = "No conclusion can be drawn from *"

func TestFaultComesFirstAndNothingRestsOnIt(t *testing.T) {
	copies := times(8, "1 1 1")
	for i := range copies {
		copies[i].Reasoning = strings.Repeat("The same words. ", 20)
	}
	for fault, run := range map[string]*evaltest.Run{
		"Some rows failed. No reply came for 8 of 16 results: 8 of 8 for cot. *": voted(t, times(8, "! 1 1")),

		"Some replies were cut off. *":               voted(t, times(8, "… … 1")),
		"Some votes are short of replies. *":         voted(t, times(8, "2 ! 1")),
		"Many replies held no answer. *":             voted(t, times(8, "? ? 1")),
		"Some replies were byte for byte the same.*": voted(t, copies),
		"Some reflections failed. *":                 reflected(t, reflecting(8, "2 1 2", "", "!")),
		"Many reflections were of no use. *":         reflected(t, reflecting(8, "2 1 2", "", "Hard to say.")),
	} {
		ev := evaluate(t, run)
		says(t, ev.Verdict[:1], fault)
		says(t, ev.Findings, noConclusion)
		says(t, columns(ev.Tables("comparisons")[0], "Points"), "* !")
	}
}

func TestFaultOfOneMethodLeavesTheOthersFindings(t *testing.T) {
	questions := reflecting(8, "2 1 1", "", "!")
	run := voted(t, questions)
	run.Add(t, "a", "m", evaltest.Mirror(3), questions)
	says(t, evaluate(t, run).Verdict,
		"Some reflections failed. *",
		"Voting helps: *",
		"No conclusion can be drawn from mirror@3 against self@3: *",
		"No method can be called the cheapest good one *")

	run = voted(t, gain(8, 0), times(8, "! 1 1"))
	says(t, evaluate(t, run).Findings, "No conclusion * for m on b: *", "Voting helps for m on a: *")
}

func TestFewFailedRowsBarOnlyWhatTheyDecide(t *testing.T) {
	failed := times(3, "! 1 1")
	says(t, evaluate(t, voted(t, slices.Concat(failed, gain(4, 0)))).Findings, noConclusion)
	says(t, evaluate(t, voted(t, slices.Concat(failed, gain(8, 0)))).Findings,
		"Voting helps, with 3 failed rows counted as wrong: *")
}

func TestFailedRowsShowNoCalibration(t *testing.T) {
	for _, table := range evaluate(t, voted(t, times(8, "! 1 1"))).Tables("calibration", "scores") {
		same(t, "ECE with no reply", table.Rows[0][1].Text, "-")
	}
}

func TestUnfinishedVerdictKeepsToCommonQuestions(t *testing.T) {
	run := voted(t, slices.Concat(times(8, "2 1 1"), times(2, "2 2 2")))
	run.Entries[0] = run.Entries[0][:8]
	ev := evaluate(t, run)
	same(t, "unfinished", ev.Unfinished, true)
	says(t, ev.Verdict,
		"This run is unfinished. *",
		"Voting helps so far: self@3 gets 100.0% of 8 questions right, 100.0 points above cot *")

	run.Entries[1] = run.Entries[1][8:]
	says(t, evaluate(t, run).Findings, "* no question in common yet.")
}

// graded returns a run in which cot is clearly worse than self@5, and self@3 by one question.
func graded(t *testing.T, questions int) *evaltest.Run {
	rows := slices.Concat(times(12, "2 1 1 1 1"), times(1, "2 2 1 1 1"), times(questions-13, "1 1 1 1 1"))
	run := new(evaltest.Run)
	for _, settings := range []mirror.Settings{evaltest.Self(5), evaltest.Self(3), evaltest.CoT} {
		run.Add(t, "d", "m", settings, rows)
	}
	return run
}

func TestCheapestThatIsNotMeasurablyWorse(t *testing.T) {
	const claim = "The cheapest method that is not measurably worse than the best"
	run := graded(t, 100)
	choice := func() []string { return evaluate(t, run).Verdict[1:] }
	price := func(part int, cost float64) {
		for i := range run.Entries[part] {
			run.Entries[part][i].Result.Usage.Cost = cost
		}
	}
	says(t, choice(), claim+" is self@3: it is 1.0 points below self@5 (95% interval -4.3 to +2.3), "+
		"and takes 120 tokens a question against 200.")

	run.Add(t, "d", "small", evaltest.CoT, times(100, "1"))
	price(0, 0.05)
	price(1, 0.03)
	price(2, 0.01)
	says(t, choice(), claim+", of those with a price, is self@3 of m: it is 1.0 points below self@5 of m *, "+
		"and costs 30.00 for 1,000 questions against 50.00.")
	price(3, 0.0002)
	says(t, choice(), claim+" is cot of small: none beats its accuracy of 100.0%, and it costs 0.200 for 1,000 *")

	run.Entries[3] = run.Entries[3][:1]
	same(t, "choices in an unfinished run", len(evaluate(t, run).Cheapest), 0)
}

func TestTooFewQuestionsChooseNothing(t *testing.T) {
	ev := evaluate(t, graded(t, 20))
	says(t, ev.Verdict[1:], "There are too few questions to choose a method: self@3 * (95% interval -19.9 to +10.8), *")
	same(t, "choices", len(ev.Cheapest), 0)

	// Nor does the cheapest win by being the best on a handful.
	run := voted(t, times(3, "1 1 1 1 1"))
	run.Add(t, "a", "m", evaltest.Self(5), times(3, "1 1 1 1 1"))
	says(t, evaluate(t, run).Verdict[1:], "There are too few questions to choose a method: cot *")
}
