package local_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/local"
)

// The first use downloads the default model. It needs llama.cpp, and no key.
func Example() {
	ctx := context.Background()
	model, err := local.Open(ctx, local.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	solver, err := mirror.New(mirror.Config{Model: model})
	if err != nil {
		log.Print(err)
		return
	}
	result, err := solver.Ask(ctx, "What is 15 minus 6?")
	fmt.Println(result.Answer, result.Confidence, err)
}
