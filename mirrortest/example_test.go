package mirrortest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/mirrortest"
)

func Example() {
	model := mirrortest.New("So the answer is 18.", "So the answer is 26.", "18", "18")
	model.Checklist = "Count the eggs twice."
	solver, err := mirror.New(mirror.Config{Model: model, Settings: mirror.Settings{Samples: 5, Wave: 2}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := solver.Ask(context.Background(), "How much does she make?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Answer, result.Checklist)
	fmt.Println(result.Samples, "replies in", len(model.Requests()), "calls")
	// Output:
	// 18 Count the eggs twice.
	// 4 replies in 5 calls
}

func ExampleModel_byQuestion() {
	model := &mirrortest.Model{ByQuestion: map[string][]string{"Is it spam?": {"yes"}}}
	solver, err := mirror.New(mirror.Config{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	result, _ := solver.Ask(context.Background(), "Is it spam?")
	_, err = solver.Ask(context.Background(), "Is it urgent?")
	fmt.Println(result.Answer, errors.Is(err, mirror.ErrFatal))
	// Output: yes true
}

// A test can say how the model restates an unclear reply, and which answers it finds the same.
func ExampleModel_restatingAndComparing() {
	model := &mirrortest.Model{
		Replies:      []string{"So the answer is 3000 steps.", "So the answer is 3k steps a day."},
		Restatements: map[string]string{"So the answer is 3k steps a day.": "3000 steps a day"},
		Same:         func(one, other string) bool { return strings.HasPrefix(other, one) },
	}
	solver, err := mirror.New(mirror.Config{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	result, err := solver.Ask(context.Background(), "How far does she walk?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Answer, result.Unit)
	fmt.Println(result.Restatements, "restatements and", result.Comparisons, "comparison")
	// Output:
	// 3000 steps
	// 2 restatements and 1 comparison
}
