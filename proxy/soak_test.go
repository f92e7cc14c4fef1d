package proxy_test

import (
	"testing"
	"time"

	"github.com/mirror/mirror/internal/testenv/soak"
)

func TestSoak(t *testing.T) {
	some := soak.Run(t, soak.Config{Votes: 150, Clients: 50, FailEvery: 10, Attempts: 4, Stall: 250 * time.Millisecond})
	if some.Results+some.Errors != 150 || some.Results < 140 || some.Faults == 0 {
		t.Errorf("with a tenth of the calls failing: %+v", some)
	}
	all := soak.Run(t, soak.Config{Votes: 20, Clients: 20, FailEvery: 1, Attempts: 1, Stall: 50 * time.Millisecond})
	if all.Errors != 20 {
		t.Errorf("with every call failing: %+v", all)
	}
}
