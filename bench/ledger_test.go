package bench

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// A ledger is a stand-in server that fails some calls, and notes which process
// bought each reply. It knows a process by its key.
type ledger struct {
	url       string
	pass      http.Handler
	failEvery int // 0 for never

	mu     sync.Mutex
	random *rand.Rand
	byKey  map[string]*buyer
	buyers map[string][]*buyer // of each request, in order
	faults int
}

// A buyer is one process that calls the server.
type buyer struct {
	key       string
	callsLeft int
	kill      func()
	killed    bool
	failed    map[string]int // how often each of its requests has failed
}

// A tally counts distinct replies, further purchases of them, and failed calls.
type tally struct{ bought, again, faults int }

func newLedger(b *testing.B, failEvery int) *ledger {
	l := &ledger{
		pass:      towards(standin.Start(b, standin.Config{Delay: 2 * time.Millisecond})),
		failEvery: failEvery,
		random:    rand.New(rand.NewPCG(5, 6)),
		byKey:     map[string]*buyer{},
		buyers:    map[string][]*buyer{},
	}
	front := httptest.NewServer(l)
	b.Cleanup(front.Close)
	l.url = front.URL + "/v1"
	return l
}

// begin returns a new buyer, which is killed when its last call arrives.
func (l *ledger) begin(lastCall int, kill func()) *buyer {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := &buyer{key: fmt.Sprint("process-", len(l.byKey)), callsLeft: lastCall, kill: kill, failed: map[string]int{}}
	l.byKey[p.key] = p
	return p
}

var upstreamFaults = []http.HandlerFunc{
	func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "slow down", http.StatusTooManyRequests) },
	func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "broken", http.StatusInternalServerError) },
	func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"So th`)
	},
	func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
}

func (l *ledger) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := string(body)
	next := l.pass

	l.mu.Lock()
	p := l.byKey[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	p.callsLeft--
	if p.callsLeft == 0 {
		delay := time.Duration(l.random.IntN(5000)) * time.Microsecond // before, as or after its reply is stored
		time.AfterFunc(delay, p.kill)
	}
	// A call that failed through all its retries would rightly change its vote.
	if l.failEvery > 0 && l.random.IntN(l.failEvery) == 0 && p.failed[request] < 2 {
		p.failed[request]++
		l.faults++
		next = upstreamFaults[l.random.IntN(len(upstreamFaults))]
	} else {
		l.buyers[request] = append(l.buyers[request], p)
	}
	l.mu.Unlock()

	r.Body = io.NopCloser(bytes.NewReader(body))
	next.ServeHTTP(w, r)
}

// check fails b unless every reply that was bought again had been bought by a
// process that was killed, which lost no more than it can have had in flight.
func (l *ledger) check(b *testing.B, inFlight int) tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := tally{bought: len(l.buyers), faults: l.faults}
	lost := map[*buyer]int{}
	for _, buyers := range l.buyers {
		for _, p := range buyers[:len(buyers)-1] {
			t.again++
			lost[p]++
		}
	}
	for p, n := range lost {
		if !p.killed || n > inFlight {
			b.Errorf("%d replies of %s (killed: %t) were bought again", n, p.key, p.killed)
		}
	}
	return t
}
