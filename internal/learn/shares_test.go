package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mirror/mirror/calibrate"
)

// reviewJudge simulates the review of 1,000 rows, of which a judge passes 83% and
// people 71%. Its wrong passes lie anywhere in the ranking from firstWrong on.
func reviewJudge(random *rand.Rand, maxError float64, firstWrong int) Share {
	const size = 1000
	pass, fail := []string{"pass"}, []string{"fail"}

	rows := slices.Repeat([]Outcome{{Answer: pass, Label: pass}}, size)
	for i := range 170 {
		rows[i] = Outcome{Answer: fail, Label: fail}
	}
	for _, i := range random.Perm(size - firstWrong)[:120] {
		rows[firstWrong+i].Label = fail
	}

	audit := calibrate.Audit{Rows: size, MaxError: maxError, Delta: 0.1}
	var audited, places []int
	for _, row := range random.Perm(size)[:audit.Length()] {
		rows[row].Reviewed = true
		audited = append(audited, row)
		if slices.Equal(rows[row].Answer, rows[row].Label) {
			row = -1
		}
		places = append(places, row)
		if audit.Keep(places) == size {
			break
		}
	}

	ranking := make([]int, size)
	keep := audit.Keep(places)
	for row := range ranking {
		ranking[row] = row
		rows[row].Reviewed = rows[row].Reviewed || row >= keep
	}
	return Shares(pass, rows, ranking, audited, 0.1)[0]
}

func TestSharesHoldTheTruthAfterAnAudit(t *testing.T) {
	const reviews, truth = 60, 0.71

	random := rand.New(rand.NewPCG(1, 0))
	for _, maxError := range []float64{0.05, 0.2} {
		for _, firstWrong := range []int{170, 700} {
			missed := 0
			var mean, width float64
			for range reviews {
				share := reviewJudge(random, maxError, firstWrong)
				if truth < share.Low || truth > share.High {
					missed++
				}
				mean += share.Value / reviews
				width += (share.High - share.Low) / reviews
			}
			// An audit ends early when it sees few errors, so the value leans a little to the judge's 83%.
			if missed > reviews/10 || math.Abs(mean-truth) > 0.04 || width > 0.5 {
				t.Errorf("limit %v, errors from %d: missed %d, mean %.3f, width %.3f",
					maxError, firstWrong, missed, mean, width)
			}
		}
	}
}

func TestCountBoundsHoldAfterEveryDraw(t *testing.T) {
	const total, trials = 120, 150

	random := rand.New(rand.NewPCG(2, 0))
	for _, marked := range []int{0, 6, 25, total} {
		missed := 0
		for range trials {
			found := 0
			for i, row := range random.Perm(total) {
				if row < marked {
					found++
				}
				low, high := countBounds(total, i+1, found, 0.1)
				if marked < low || marked > high {
					missed++
					break
				}
			}
		}
		if missed > trials/10 {
			t.Errorf("with %d marked, the bounds failed in %d of %d trials", marked, missed, trials)
		}
	}
}

func TestSharesAreExactOnlyIfAllRowsAreReviewed(t *testing.T) {
	a, both := []string{"a"}, []string{"a", "b"}
	rows := []Outcome{
		{Answer: a, Label: a, Reviewed: true},
		{Answer: a, Label: both, Reviewed: true},
		{Answer: both, Reviewed: true},
		{Label: a, Reviewed: true},
	}
	check := func(want ...Share) {
		t.Helper()
		if got := Shares(both, rows, []int{0, 1, 2}, []int{1}, 0.1); !slices.Equal(got, want) {
			t.Errorf("shares = %v, want %v", got, want)
		}
	}

	check(Share{"a", 0.75, 0.75, 0.75}, Share{"b", 0.25, 0.25, 0.25})
	rows[0].Reviewed = false
	check(Share{"a", 0.75, 0.5, 0.75}, Share{"b", 0.25, 0.25, 0.5})
	rows[3].Reviewed = false
	check(Share{"a", 0.5, 0.25, 0.75}, Share{"b", 0.25, 0.25, 0.75})
}
