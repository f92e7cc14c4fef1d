package wire

import (
	"fmt"
	"slices"
	"sync"
)

// A Dialect is the quirks that a service has shown by refusing requests, such
// as the names of fields that it does not take. The zero value knows none.
// It is safe for concurrent use.
type Dialect struct {
	mu     sync.Mutex
	quirks []string
}

// Known returns the quirks learned so far. The caller must not modify them.
func (d *Dialect) Known() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.quirks
}

// Learn adds a quirk.
func (d *Dialect) Learn(quirk string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Contains(d.quirks, quirk) {
		d.quirks = append(slices.Clip(d.quirks), quirk)
	}
}

// Dropped returns the warning for a setting that a model refused.
func Dropped(model, setting string) string {
	return fmt.Sprintf("%s refuses the setting %s, so it was left out", model, setting)
}
