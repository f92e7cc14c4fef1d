package soak

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
)

// An upstream is a stand-in model that fails some calls, by a seeded draw.
type upstream struct {
	failEvery int

	mu            sync.Mutex
	random        *rand.Rand
	calls, faults int
}

func newUpstream(failEvery int) *upstream {
	return &upstream{failEvery: failEvery, random: rand.New(rand.NewPCG(1, 2))}
}

var faults = []http.HandlerFunc{
	func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After-Ms", "2")
		http.Error(w, `{"error":{"message":"slow down"}}`, http.StatusTooManyRequests)
	},
	func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "out of order", http.StatusInternalServerError)
	},
	func(w http.ResponseWriter, _ *http.Request) { // a reset
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			conn.Close()
		}
	},
	func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, // a stall
	func(w http.ResponseWriter, r *http.Request) { // a stall in the body
		fmt.Fprint(w, `{"choices":[`)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	},
	func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>\xff\x00") },
	func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"So th`)
	},
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	u.mu.Lock()
	fails := u.random.IntN(u.failEvery) == 0
	fault := faults[u.random.IntN(len(faults))]
	dissents := u.random.IntN(5) == 0
	u.calls++
	if fails {
		u.faults++
	}
	u.mu.Unlock()

	answer := 18
	if dissents {
		answer = 26
	}
	if fails {
		fault(w, r)
		return
	}
	// The text serves as a reply and as a reflection.
	text := fmt.Sprintf("<CHECKING>Count again.</CHECKING>\nSo the answer is %d.", answer)
	fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%q}}],`+
		`"usage":{"prompt_tokens":30,"completion_tokens":12}}`, text)
}

func (u *upstream) counts() (calls, faults int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.calls, u.faults
}
