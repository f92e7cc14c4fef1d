package proxy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/proxy"
)

func Example() {
	// A real program would use a model of package provider/openai, inside provider.Retry.
	model := mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
		return mirror.Reply{Text: "7 × 12 = 84. So the answer is 84."}, nil
	})
	handler, err := proxy.New(proxy.Config{Solver: mirror.Config{Model: model}})
	if err != nil {
		panic(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()

	resp, err := http.Post(server.URL+"/v1/chat/completions", "application/json", strings.NewReader(
		`{"model": "mirror", "messages": [{"role": "user", "content": "How many jars are in 7 crates of 12?"}]}`))
	if err != nil {
		panic(err)
	}
	defer resp.Body.Close()
	var completion struct{ Mirror mirror.Result }
	if err := json.NewDecoder(resp.Body).Decode(&completion); err != nil {
		panic(err)
	}
	fmt.Printf("%s, with confidence %.2f\n", completion.Mirror.Answer, completion.Mirror.Confidence)
	// Output: 84, with confidence 0.83
}
