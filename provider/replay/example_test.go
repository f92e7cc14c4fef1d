package replay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/replay"
)

func Example() {
	const question = "What is 9 + 9?"
	model, err := replay.Open("testdata/recording.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	solver, err := mirror.New(mirror.Config{
		Model:    model,
		Settings: mirror.Settings{Method: mirror.MethodSelf, Samples: model.Replies(question)},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := solver.Ask(context.Background(), question)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, from %d of %d replies\n", result.Answer, result.Votes[0].Count, result.Samples)
	// Output: 18, from 2 of 3 replies
}
