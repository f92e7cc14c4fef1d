//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

const completions = "/v1/chat/completions"

// question returns the messages of one vote. Its number tells votes apart.
func question(id int) []map[string]string {
	const text = "Shop %d sells pens at 2 dollars each. A customer takes 4 blue pens and 5 red ones. " +
		"What does the customer pay?"
	return []map[string]string{{"role": "user", "content": fmt.Sprintf(text, id)}}
}

// Three replies in four to each question end rightly.
const (
	right = "So the answer is 18."
	wrong = "So the answer is 26."
)

var reasoning = strings.Repeat("We count the pens of each colour, add them up, and multiply by the price of one.\n", 8)

// A pace says how slowly the upstream answers.
type pace struct {
	Delay time.Duration // for each call
	Until time.Time     // before which no call is answered
}

// work is what the upstream has done since its pace was last set.
type work struct{ Calls, Replies int64 }

// serveUpstream stands in for a model. A pace posted to /pace takes effect at
// once, and is answered with the work done under the pace before.
func serveUpstream(address string) error {
	var (
		current        atomic.Pointer[pace]
		calls, replies atomic.Int64
		asked          [1 << 16]atomic.Int32 // by question
	)
	current.Store(&pace{})
	http.Handle("POST /pace", handle(func(_ *http.Request, p pace) any {
		current.Store(&p)
		return work{calls.Swap(0), replies.Swap(0)}
	}))
	type request struct {
		N        int
		Messages json.RawMessage
	}
	http.Handle("POST "+completions, handle(func(_ *http.Request, req request) any {
		var id uint16
		_, rest, _ := bytes.Cut(req.Messages, []byte("Shop "))
		_, _ = fmt.Sscan(string(rest), &id)
		n := max(req.N, 1)
		p := current.Load()
		calls.Add(1)
		replies.Add(int64(n))
		time.Sleep(max(p.Delay, time.Until(p.Until)))

		choices := make([]string, n)
		for i := range choices {
			turn := asked[id].Add(1)
			ending := right
			if turn%4 == 0 {
				ending = wrong
			}
			text := fmt.Sprintf("Attempt %d.\n%s%s", turn, reasoning, ending)
			const choice = `{"index":%d,"message":{"role":"assistant","content":%q},"finish_reason":"stop"}`
			choices[i] = fmt.Sprintf(choice, i, text)
		}
		const completion = `{"id":"1","object":"chat.completion","created":1,"model":"standin","choices":[%s],` +
			`"usage":{"prompt_tokens":40,"completion_tokens":%d,"total_tokens":%d}}`
		return fmt.Appendf(nil, completion, strings.Join(choices, ","), 160*n, 40+160*n)
	}))
	return http.ListenAndServe(address, nil)
}

// handle makes a handler of a function from JSON to JSON. Bytes go out as they are.
func handle[T any](f func(*http.Request, T) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in T
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		out := f(r, in)
		body, ok := out.([]byte)
		if !ok {
			body, _ = json.Marshal(out)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	}
}
