package model

import (
	"cmp"
	"time"

	"github.com/mirror/mirror/provider"
)

// DefaultConcurrency is how many calls a command has in flight, unless told.
const DefaultConcurrency = 16

// Bounds limit the calls to some models. A zero field has its default.
type Bounds struct {
	Timeout     time.Duration
	Concurrency int
	RPM, TPM    int
	Hedge       *provider.HedgeConfig
}

// Or returns b, with each zero field taken from other.
func (b Bounds) Or(other Bounds) Bounds {
	return Bounds{
		Timeout:     cmp.Or(b.Timeout, other.Timeout),
		Concurrency: cmp.Or(b.Concurrency, other.Concurrency),
		RPM:         cmp.Or(b.RPM, other.RPM),
		TPM:         cmp.Or(b.TPM, other.TPM),
		Hedge:       cmp.Or(b.Hedge, other.Hedge),
	}
}
