package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/eval/stats"
	"github.com/mirror/mirror/internal/testenv"
	"github.com/mirror/mirror/vote"
)

const (
	calibrationSplits  = 200
	calibrationLabels  = 200
	calibrationReplies = 10
)

// calibrationTargets are the highest mean held-out ECE, and the lowest mean
// share answered at a maximum error of 0.2.
var calibrationTargets = []struct {
	recording     string
	ece, answered float64
}{
	{"choice-exams-gpt-3.5", 0.06, 0.28},
	{"date-gpt-3.5", 0.075, 0},
	{"math-math500-phi-4", 0.03, 0},
}

// BenchmarkCalibrationECE fits on 200 questions and measures on the rest.
func BenchmarkCalibrationECE(b *testing.B) {
	for _, target := range calibrationTargets {
		b.Run(target.recording, func(b *testing.B) {
			all, agreement := votedOutcomes(b, target.recording, vote.Never)
			var seen map[string][]float64
			for b.Loop() {
				seen = map[string][]float64{}
				for seed := range calibrationSplits {
					train, test := labelSplit(all, seed)
					_, raw := labelSplit(agreement, seed)
					profile, report, err := calibrate.Fit(train, calibrate.Options{Seed: int64(seed)})
					if err != nil {
						b.Fatal(err)
					}
					fitted := rescored(test, func(c float64) float64 {
						chance, _ := profile.Apply(c)
						return chance
					})
					for name, value := range map[string]float64{
						"ece":            calibrate.ECE(fitted),
						"ece-floor":      calibrate.ECEFloor(fitted),
						"ece-platt":      calibrate.ECE(rescored(test, plattScaling(b, train))),
						"ece-before":     calibrate.ECE(test),
						"ece-agreement":  calibrate.ECE(raw),
						"ece-reported":   report.After.ECE,
						"brier":          calibrate.Brier(fitted),
						"brier-before":   calibrate.Brier(test),
						"brier-reported": report.After.Brier,
					} {
						seen[name] = append(seen[name], value)
					}
				}
			}
			for name, values := range seen {
				b.ReportMetric(stats.Mean(values).Value, name)
			}
			ece := stats.Mean(seen["ece"])
			b.ReportMetric(ece.High-ece.Value, "ece-±")
			if ece.Value > target.ece {
				b.Errorf("held-out ECE is %.4f, want at most %v", ece.Value, target.ece)
			}
		})
	}
}

// BenchmarkCalibrationGuarantee certifies a threshold on 200 questions, and
// counts the splits in which the error over the whole file is above the limit.
func BenchmarkCalibrationGuarantee(b *testing.B) {
	for _, target := range calibrationTargets {
		for _, limit := range []struct {
			stop               vote.Rule
			maxError, answered float64
		}{{vote.Never, 0.1, 0}, {vote.Never, 0.2, target.answered}, {vote.Beta, 0.2, 0}} {
			name := fmt.Sprintf("%s/stop=%s/max-error=%v", target.recording, limit.stop, limit.maxError)
			b.Run(name, func(b *testing.B) {
				all, _ := votedOutcomes(b, target.recording, limit.stop)
				var shares []float64
				var certified, exceeded float64
				for b.Loop() {
					shares = nil
					certified = 0
					exceeded = 0
					for seed := range calibrationSplits {
						train, _ := labelSplit(all, seed)
						profile, _, err := calibrate.Fit(train, calibrate.Options{MaxError: limit.maxError})
						if err != nil {
							b.Fatal(err)
						}
						answered, wrong := answeredUnder(profile, all)
						shares = append(shares, answered/float64(len(all)))
						if answered > 0 {
							certified++
						}
						if wrong > limit.maxError*answered {
							exceeded++
						}
					}
				}
				share := stats.Mean(shares)
				b.ReportMetric(100*share.Value, "%answered")
				b.ReportMetric(100*(share.High-share.Value), "%answered-±")
				b.ReportMetric(100*certified/calibrationSplits, "%certified")
				b.ReportMetric(100*exceeded/calibrationSplits, "%exceeded")
				if exceeded > calibrationSplits/10 {
					b.Errorf("the error is exceeded in %v of %d splits, want at most a tenth",
						exceeded, calibrationSplits)
				}
				if share.Value < limit.answered {
					b.Errorf("the share answered is %.3f, want at least %v", share.Value, limit.answered)
				}
			})
		}
	}
}

// BenchmarkCalibrationSpeed times 10,000 outcomes of votes of ten.
func BenchmarkCalibrationSpeed(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 0))
	outcomes := make([]calibrate.Outcome, 10_000)
	for i := range outcomes {
		c := float64(11-min(int(3*rng.ExpFloat64()), 9)) / 12
		outcomes[i] = calibrate.Outcome{Confidence: c, Correct: rng.Float64() < c}
	}
	b.Run("ECEFloor", func(b *testing.B) {
		for b.Loop() {
			calibrate.ECEFloor(outcomes)
		}
	})
	b.Run("Fit", func(b *testing.B) {
		for b.Loop() {
			if _, _, err := calibrate.Fit(outcomes, calibrate.Options{MaxError: 0.2}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// votedOutcomes votes on up to ten replies to each question of a recording,
// and returns the outcomes scored by confidence and by agreement.
func votedOutcomes(b *testing.B, recording string, stop vote.Rule) (confidence, agreement []calibrate.Outcome) {
	b.Helper()
	kind, _, _ := strings.Cut(recording, "-")
	reader, err := answer.NewReader(answer.Format{Kind: answer.Kind(kind)})
	if err != nil {
		b.Fatal(err)
	}
	f, err := os.Open(testenv.Shared(b, "data/pools/"+recording+".jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	for dec := json.NewDecoder(f); dec.More(); {
		var row struct {
			Question, Answer string
			Replies          []string
		}
		if err := dec.Decode(&row); err != nil {
			b.Fatal(err)
		}
		known, err := reader.Known(row.Question, row.Answer)
		if err != nil {
			b.Logf("the known answer %q is counted as missed: %v", row.Answer, err)
		}
		var tally vote.Tally
		for _, reply := range row.Replies[:calibrationReplies] {
			if a, ok := reader.Read(row.Question, reply); ok {
				tally.Add(a.Key, a.Text)
			} else {
				tally.AddInvalid()
			}
			if tally.Lead().Check(stop, calibrationReplies-tally.Replies()) != "" {
				break
			}
		}
		leader, ok := tally.Leader()
		correct := ok && leader.Key == known.Key
		confidence = append(confidence, calibrate.Outcome{Confidence: tally.Confidence(), Correct: correct})
		agreement = append(agreement, calibrate.Outcome{Confidence: tally.Scores().Agreement, Correct: correct})
	}
	return confidence, agreement
}

// labelSplit draws the questions whose labels a fit may see.
func labelSplit(all []calibrate.Outcome, seed int) (train, test []calibrate.Outcome) {
	all = slices.Clone(all)
	rand.New(rand.NewPCG(uint64(seed), 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:calibrationLabels], all[calibrationLabels:]
}

func rescored(outcomes []calibrate.Outcome, chance func(float64) float64) []calibrate.Outcome {
	outcomes = slices.Clone(outcomes)
	for i, o := range outcomes {
		outcomes[i].Confidence = chance(o.Confidence)
	}
	return outcomes
}

func answeredUnder(p *calibrate.Profile, outcomes []calibrate.Outcome) (answered, wrong float64) {
	for _, o := range outcomes {
		if _, abstain := p.Apply(o.Confidence); !abstain {
			answered++
			if !o.Correct {
				wrong++
			}
		}
	}
	return answered, wrong
}

// plattScaling is the usual baseline: a sigmoid of the confidence, fitted by
// maximum likelihood to Platt's smoothed labels.
func plattScaling(b *testing.B, train []calibrate.Outcome) func(float64) float64 {
	b.Helper()
	count := map[bool]float64{}
	for _, o := range train {
		count[o.Correct]++
	}
	label := map[bool]float64{true: (count[true] + 1) / (count[true] + 2), false: 1 / (count[false] + 2)}
	chance := func(w []float64, c float64) float64 { return distuv.Logistic{S: 1}.CDF(w[0]*c + w[1]) }
	fit, err := optimize.Minimize(optimize.Problem{Func: func(w []float64) (loss float64) {
		for _, o := range train {
			p := chance(w, o.Confidence)
			y := label[o.Correct]
			loss -= y*math.Log(p) + (1-y)*math.Log1p(-p)
		}
		return loss
	}}, []float64{1, 0}, nil, &optimize.NelderMead{})
	if err != nil {
		b.Fatal(err)
	}
	return func(c float64) float64 { return chance(fit.X, c) }
}
