package calibrate_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/mirror/mirror/calibrate"
)

// labelled stands for 200 votes of ten on questions with known answers.
func labelled() []calibrate.Outcome {
	var outcomes []calibrate.Outcome
	for _, group := range []struct{ votes, questions, right int }{
		{10, 80, 73}, {9, 30, 23}, {7, 40, 18}, {5, 50, 11},
	} {
		for i := range group.questions {
			outcomes = append(outcomes, calibrate.Outcome{
				Confidence: float64(group.votes+1) / 12,
				Correct:    i < group.right,
			})
		}
	}
	return outcomes
}

func ExampleFit() {
	profile, report, err := calibrate.Fit(labelled(), calibrate.Options{MaxError: 0.2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Brier score %.3f before, %.3f after\n", report.Before.Brier, report.After.Brier)
	fmt.Printf("answers %.0f%% of questions\n", 100*profile.Guarantee.Answered)

	for _, votes := range []float64{10, 7} {
		chance, abstain := profile.Apply((votes + 1) / 12)
		fmt.Printf("%v of 10: chance %.2f, abstain %v\n", votes, chance, abstain)
	}
	// Output:
	// Brier score 0.181 before, 0.155 after
	// answers 55% of questions
	// 10 of 10: chance 0.90, abstain false
	// 7 of 10: chance 0.49, abstain true
}

// A limit that the labels cannot certify is no error: the profile abstains on
// everything, and the report says what would work.
func ExampleFit_uncertified() {
	profile, report, err := calibrate.Fit(labelled(), calibrate.Options{MaxError: 0.12})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("certified:", profile.Guarantee.Certified)
	fmt.Println("labels needed:", report.Abstention.LabelsNeeded)
	fmt.Println("attainable now:", report.Abstention.Attainable)
	// Output:
	// certified: false
	// labels needed: 1100
	// attainable now: 0.15
}

func ExampleReadProfile() {
	profile, err := calibrate.ReadProfile(strings.NewReader(`{
		"version": 1,
		"labels": 200,
		"map": {"kind": "logistic", "slope": 1, "intercept": -0.5}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	chance, _ := profile.Apply(0.75)
	fmt.Printf("%.2f\n", chance)
	// Output: 0.65
}

func ExampleECE() {
	outcomes := labelled()
	fmt.Printf("ECE %.3f, where chance alone would give %.3f\n", calibrate.ECE(outcomes), calibrate.ECEFloor(outcomes))
	// Output: ECE 0.125, where chance alone would give 0.044
}
