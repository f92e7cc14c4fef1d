package eval_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/evaltest"
	"github.com/mirror/mirror/vote"
)

// checklistOf compares self with mirror at its defaults. The known answer is 1.
func checklistOf(t *testing.T, self mirror.Settings, questions []evaltest.Question) *eval.Evaluation {
	t.Helper()
	for i := range questions {
		questions[i].Text = "Which number?"
		questions[i].Known = "1"
		questions[i].Reflection = checklist
	}
	var run evaltest.Run
	run.Add(t, "d", "m", self, questions)
	run.Add(t, "d", "m", mirror.Settings{Method: mirror.MethodMirror, Stop: vote.Beta}, questions)
	return evaluate(t, &run)
}

func TestChecklistTakesTheFirstGuidedWaveOnly(t *testing.T) {
	questions := []evaltest.Question{
		{Replies: "1 1 1 1 1 1 1 1 1 1"}, // never reflects
		// After 3–1 a wave is three replies. The next follows with no reflection between.
		{Replies: "1 1 2 1 1 2 2 2 2 2", Guided: "_ _ _ _ 1 1 ? 1 1 1"},
		{Replies: "2 2 1 2 2 2 ! 1 1 1", Guided: "_ _ _ _ 1 2 1 2 2 2"}, // a failed call is no reply
	}
	c := checklistOf(t, evaltest.Self(10), questions).Reflections[0].Checklist
	figures := func(e eval.Effect) []float64 {
		return []float64{float64(e.Difference.N), e.Guided, e.Plain, e.Difference.Value}
	}
	same(t, "leader right", figures(c.LeaderRight), []float64{1, 2. / 3, 1. / 3, 1. / 3})
	same(t, "leader wrong", figures(c.LeaderWrong), []float64{1, 0.5, 0, 0.5})
	same(t, "all", figures(c.All), []float64{2, 7. / 12, 1. / 6, 5. / 12})

	c = checklistOf(t, evaltest.Self(4), questions).Reflections[0].Checklist
	same(t, "beside a self that drew no further", c, (*eval.Checklist)(nil))
}

func TestChecklistsArePooledOverDataSets(t *testing.T) {
	question := func(replies, guided string) evaltest.Question {
		return reflecting(1, replies, guided, checklist)[0]
	}
	gain := question("2 2 1 2 2 2 2 2 2 2", "_ _ _ _ 1 1 1 1 1 1")
	loss := question("1 1 2 1 1 1 1 1 1 1", "_ _ _ _ 2 2 2 2 2 2")
	var run evaltest.Run
	add := func(dataset, model string, questions ...evaltest.Question) {
		run.Add(t, dataset, model, evaltest.Self(10), questions)
		run.Add(t, dataset, model, mirror.Settings{Method: mirror.MethodMirror, Stop: vote.Beta}, questions)
	}
	add("d", "m", gain, gain, gain)
	add("e", "m", loss)
	verdict := strings.Join(evaluate(t, &run).Verdict, " ")
	if !strings.Contains(verdict, "on the 4 questions that reflected") {
		t.Errorf("verdict: %s", verdict)
	}
	add("d", "another", loss)
	pools := evaluate(t, &run).Pools
	same(t, "pools", len(pools), 1)
	c := pools[0].Checklist
	differences := []float64{c.All.Difference.Value, c.LeaderWrong.Difference.Value, c.LeaderRight.Difference.Value}
	same(t, "differences", differences, []float64{0.5, 1, -1})
}

// A guidance gives the chance of a right reply under a checklist, from the plain chance and the first wave's leader.
type guidance func(plain float64, leaderRight bool) float64

// simulated returns questions of mixed difficulty.
func simulated(random *rand.Rand, n int, guided guidance) []evaltest.Question {
	draw := func(chance float64) []string {
		var replies []string
		for range 10 {
			if random.Float64() < chance {
				replies = append(replies, "1")
			} else {
				replies = append(replies, "2")
			}
		}
		return replies
	}

	var questions []evaltest.Question
	for range n {
		chance := 0.2 + 0.6*random.Float64()
		plain := draw(chance)
		right := strings.Count(strings.Join(plain[:4], ""), "1")
		leaderRight := right > 2 || right == 2 && plain[0] == "1"
		questions = append(questions, evaltest.Question{
			Replies: strings.Join(plain, " "),
			Guided:  strings.Join(draw(guided(chance, leaderRight)), " "),
		})
	}
	return questions
}

var studies = flag.Int("studies", 20, "how many studies to simulate for each effect")

// The stand-in shows that the interval is sound, and nothing of real checklists.
func TestChecklistSimulation(t *testing.T) {
	studies := *studies
	for _, effect := range []float64{0, 0.15} {
		random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // a simulation
		var covered, shown, questions, mean, width float64
		share := 1 / float64(studies)
		guided := func(plain float64, _ bool) float64 { return plain + effect }
		for range studies {
			ev := checklistOf(t, evaltest.Self(10), simulated(random, 72, guided))
			d := ev.Reflections[0].Checklist.All.Difference
			questions += share * float64(d.N)
			mean += share * d.Value
			width += share * (d.High - d.Low)
			if d.Low <= effect && effect <= d.High {
				covered += share
			}
			if d.Low > 0 || d.High < 0 {
				shown += share
			}
		}
		t.Logf("effect %.2f: on %.0f questions, mean %.3f ± %.3f; covered in %.3f of %d studies, and "+
			"clear of 0 in %.3f",
			effect, questions, mean, width/2, covered, studies, shown)
		if covered < 0.9 || mean < effect-0.02 || mean > effect+0.02 || effect > 0 && shown < 0.6 {
			t.Errorf("the interval misses an effect of %v", effect)
		}
	}
}

func TestChecklistVerdict(t *testing.T) {
	for finding, guided := range map[string]guidance{
		"shows no clear effect": func(p float64, _ bool) float64 { return p },
		"helps":                 func(p float64, _ bool) float64 { return p + 0.2 },
		"harms":                 func(p float64, _ bool) float64 { return p - 0.2 },
		"draws replies to the leading answer, right or wrong": func(_ float64, right bool) float64 {
			return map[bool]float64{true: 0.95, false: 0.2}[right]
		},
	} {
		random := rand.New(rand.NewPCG(3, 4)) //nolint:gosec // a simulation
		ev := checklistOf(t, evaltest.Self(10), simulated(random, 300, guided))
		if !strings.Contains(strings.Join(ev.Verdict, " "), "the checklist "+finding+":") {
			t.Errorf("the verdict lacks %q: %q", finding, ev.Verdict)
		}
	}
}
