package calibrate

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func TestAuditWorkedValues(t *testing.T) {
	f, err := os.Open("testdata/audit.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for dec := json.NewDecoder(f); dec.More(); {
		c := struct {
			Rows, Audited   int
			Delta, Evidence float64
			MaxError        float64 `json:"max_error"`
			Allowed         int     `json:"errors_allowed"`
		}{Allowed: -1}
		if err := dec.Decode(&c); err != nil {
			t.Fatal(err)
		}
		a := Audit{Rows: c.Rows, MaxError: c.MaxError, Delta: c.Delta}
		if got := a.evidence(c.Audited, max(c.Allowed, 0)); math.Abs(got-c.Evidence) > 1e-4 {
			t.Errorf("%+v: the evidence is %.4f", c, got)
		}
		if c.Allowed >= 0 && a.Needed(c.Allowed) > c.Audited || a.Needed(c.Allowed+1) <= c.Audited {
			t.Errorf("%+v: %d rows allow one error more", c, a.Needed(c.Allowed+1))
		}
	}
}

// exactly is the test as it is defined, in whole numbers, for Delta = 1/10.
func exactly(rows, limit, n, k int) bool {
	w := func(wrong int) *big.Int {
		w := new(big.Int).Binomial(int64(wrong), int64(k))
		return w.Mul(w, new(big.Int).Binomial(int64(rows-wrong), int64(n-k)))
	}
	if k > min(n, limit) {
		return false
	}
	sum := new(big.Int)
	against := w(limit + 1)
	for wrong := range limit + 1 {
		sum.Add(sum, w(wrong))
	}
	return sum.Cmp(against.Mul(against, big.NewInt(int64(10*(limit+1))))) >= 0
}

func TestAuditKeepsWhatItsDefinitionDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		rows := 1 + rng.IntN(60)
		percent := 1 + rng.IntN(40)
		rate := rng.Float64()
		a := Audit{Rows: rows, MaxError: float64(percent) / 100, Delta: 0.1}
		limit := rows * percent / 100
		var audited []int
		reached := limit
		for _, place := range rng.Perm(rows) {
			if rng.Float64() > rate*float64(place)/float64(rows) {
				place = -1
			}
			audited = append(audited, place)
			wrongIn := func(top int) (k int) {
				for _, p := range audited {
					if 0 <= p && p < top {
						k++
					}
				}
				return k
			}
			for reached < rows && exactly(rows, limit, len(audited), wrongIn(reached+1)) {
				reached++
			}
			want := reached
			for want > limit && wrongIn(want)*rows > len(audited)*limit {
				want--
			}
			if got := a.Keep(audited); got != want {
				t.Fatalf("%+v keeps %d after %v, want %d", a, got, audited, want)
			}
		}
	}
}

func TestLaterRowsWithdrawAnEarlyPass(t *testing.T) {
	a := Audit{Rows: 3000, MaxError: 0.05, Delta: 0.1}
	audited := slices.Repeat([]int{-1}, 80)
	if got := a.Keep(audited); got != 3000 {
		t.Fatalf("80 right answers keep %d rows, want all", got)
	}

	for i := range 167 {
		audited = append(audited, 17*i)
	}
	// 247 rows may find 12 errors, and the thirteenth is at place 204.
	if got := a.Keep(audited); got != 204 {
		t.Errorf("167 wrong answers later, %d rows are kept, want 204", got)
	}
}

// TestAuditHoldsWheneverItStops takes the worst sheet, with one error too many,
// and adds up the exact chance that some n allows the errors seen by then.
func TestAuditHoldsWheneverItStops(t *testing.T) {
	audits := []Audit{
		{Rows: 10, MaxError: 0.05, Delta: 0.1},
		{Rows: 100, MaxError: 0.29, Delta: 0.1},
		{Rows: 500, MaxError: 0.05, Delta: 0.1},
		{Rows: 1000, MaxError: 0.1, Delta: 0.01},
		{Rows: 2000, MaxError: 0.02, Delta: 0.5},
	}
	for _, a := range audits {
		wrong := a.MayDiffer() + 1
		broken := 0.0
		going := append([]float64{1}, make([]float64, wrong)...) // by the errors seen
		for n := range a.Rows {
			for k := wrong - 1; k >= 0; k-- {
				next := going[k] * float64(wrong-k) / float64(a.Rows-n)
				going[k] -= next
				going[k+1] += next
			}
			for k := 0; a.allows(n+1, k); k++ {
				broken += going[k]
				going[k] = 0
			}
		}
		if broken > a.Delta+slack || broken < a.Delta/2 {
			t.Errorf("%+v is broken with chance %.4f; want at most Delta, and not far less", a, broken)
		}
	}
}

func TestAuditLength(t *testing.T) {
	for _, c := range []struct {
		Audit
		limit, length int
	}{
		{Audit{Rows: 1, MaxError: 0.05, Delta: 0.1}, 0, 1},
		{Audit{Rows: 12, MaxError: 0.05, Delta: 0.1}, 0, 11}, // 7 would pay, but allow nothing
		{Audit{Rows: 100, MaxError: 0.29, Delta: 0.1}, 29, 15},
		{Audit{Rows: 1000, MaxError: 0.1, Delta: 0.1}, 100, 95},
		{Audit{Rows: 1200, MaxError: 0.12, Delta: 0.1}, 144, 100}, // a whole cube root
		{Audit{Rows: 5000, MaxError: 0.05, Delta: 0.1}, 250, 347},
		{Audit{Rows: 100, MaxError: 1e-300, Delta: 0.1}, 0, 100},
	} {
		if limit, length := c.Keep(nil), c.Length(); limit != c.limit || length != c.length {
			t.Errorf("%+v: the limit is %d and the length %d", c, limit, length)
		}
	}
}
