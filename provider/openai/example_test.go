package openai_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/provider/openai"
)

func Example() {
	// This stands in for a compatible server, such as vLLM.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": "So the answer is 18."}, "finish_reason": "stop"}]}`)
	}))
	defer server.Close()

	model, err := openai.New(openai.Config{Vendor: "vllm", Model: "qwen", BaseURL: server.URL + "/v1"})
	if err != nil {
		panic(err)
	}
	solver, err := mirror.New(mirror.Config{Model: provider.Retry(model, provider.RetryConfig{})})
	if err != nil {
		panic(err)
	}
	result, err := solver.Ask(context.Background(), "What is 9 + 9?")
	fmt.Println(result.Answer, err)
	// Output: 18 <nil>
}
