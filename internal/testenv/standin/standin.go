// Package standin is an OpenAI-compatible server on loopback, for tests and
// benchmarks. Its replies depend on the request alone, seed included. It shows
// that the machinery works, and nothing about real models.
//
// It adds the first two numbers of a prompt, and is wrong on about one seed in
// four. Some names of models change that:
//
//	steady    is always right
//	stubborn  is always one too high
//	alias     replies as adder, and says so
//	mute      gives no answer
//	wordy     is cut off by a cap under 100 tokens
//	locked    refuses the key
//	noisy     puts terminal escape codes in its replies
//
// A prompt that holds "REJECT" gets a 400, and one that asks for JSON gets
// {"sum": …, "unit": "none"}. Asked for log-probabilities, it gives 0.9 to the
// first label that the question names, or else 0.5 to the first of all.
package standin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mirror/mirror"
)

// Config configures a [Server].
type Config struct {
	// Delay is how long each call takes.
	Delay time.Duration
	// Slots is how many calls are served at once; 0 means all.
	Slots int
}

// A Server is a running stand-in.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	server *httptest.Server
	delay  time.Duration
	slots  chan struct{}

	mu    sync.Mutex
	calls int
	seen  map[[sha256.Size]byte]bool
}

// Start starts a server, which ends with the test.
func Start(tb interface{ Cleanup(func()) }, c Config) *Server {
	s := &Server{delay: c.Delay, seen: map[[sha256.Size]byte]bool{}}
	if c.Slots > 0 {
		s.slots = make(chan struct{}, c.Slots)
	}
	s.server = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.server.URL + "/v1"
	tb.Cleanup(s.server.Close)
	return s
}

// Calls returns how many requests have arrived.
func (s *Server) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// Repeats returns how many of those were equal to an earlier one.
func (s *Server) Repeats() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls - len(s.seen)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Model     string
		Seed      int
		Logprobs  bool
		MaxTokens int `json:"max_tokens"`
		Messages  []mirror.Message
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &req) != nil || len(req.Messages) == 0 {
		http.Error(w, `{"error": {"message": "not a chat request"}}`, http.StatusBadRequest)
		return
	}

	s.mu.Lock()
	s.calls++
	s.seen[sha256.Sum256(body)] = true
	s.mu.Unlock()

	if s.slots != nil {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
	}
	select {
	case <-time.After(s.delay):
	case <-r.Context().Done():
		return
	}

	prompt := mirror.Conversation{Messages: req.Messages}.Text()
	switch {
	case req.Model == "locked":
		message := "wrong key: " + r.Header.Get("Authorization")
		http.Error(w, fmt.Sprintf(`{"error": {"message": %q}}`, message), http.StatusUnauthorized)
	case strings.Contains(prompt, "REJECT"):
		http.Error(w, `{"error": {"message": "this prompt is rejected"}}`, http.StatusBadRequest)
	case req.Model == "wordy" && 0 < req.MaxTokens && req.MaxTokens < 100:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices": [{"finish_reason": "length", "message": {"content": "Let me think"}}]}`)
	case req.Logprobs && labelList.MatchString(prompt):
		w.Header().Set("Content-Type", "application/json")
		token := labelToken(prompt)
		logprobs, _ := json.Marshal(token)
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q},
			"logprobs": {"content": [%s]}}],
			"usage": {"prompt_tokens": 40, "completion_tokens": 1}}`, token.Text, logprobs)
	default:
		served := req.Model
		if served == "alias" {
			served = "adder"
		}
		content, _ := json.Marshal(reply(req.Model, prompt, req.Seed))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %s}}],
			"model": %q, "usage": {"prompt_tokens": 40, "completion_tokens": 10}}`, content, served)
	}
}

var labelList = regexp.MustCompile(`(?s)these labels: ([^\n]*)\.\n(.*)`)

// labelToken returns the one token of a reply to a prompt that lists labels.
func labelToken(prompt string) mirror.Token {
	found := labelList.FindStringSubmatch(prompt)
	labels := strings.Split(found[1], ", ")
	p := 0.9
	best := slices.IndexFunc(labels, func(label string) bool { return strings.Contains(found[2], label) })
	if best < 0 {
		best = 0
		p = 0.5
	}
	token := mirror.Token{Text: labels[best], Logprob: math.Log(p)}
	for _, label := range slices.Delete(labels, best, best+1) {
		token.Top = append(token.Top, mirror.Token{Text: label, Logprob: math.Log((1 - p) / float64(len(labels)-1))})
	}
	return token
}

var number = regexp.MustCompile(`-?\d+`)

func reply(model, prompt string, seed int) string {
	sum := 0
	for _, text := range number.FindAllString(prompt, 2) {
		n, _ := strconv.Atoi(text)
		sum += n
	}
	switch {
	case model == "stubborn":
		sum++
	case model != "steady" && seed%4 == 0:
		sum += 1 + seed/4%2
	}
	switch {
	case model == "mute":
		return ""
	case model == "noisy":
		return "\x1b]0;title\a<CHECKING> \x1b[2J\u009b31m\nSo the answer is \x1b[31mred."
	case strings.Contains(prompt, "<CHECKING>"):
		return "The sums differ.\n<CHECKING>\n- Add the numbers again."
	case strings.Contains(prompt, "JSON"):
		return fmt.Sprintf(`{"unit": "none", "sum": %d}`, sum)
	}
	return fmt.Sprintf("I add the numbers. So the answer is %d.", sum)
}
