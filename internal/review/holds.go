package review

import (
	"context"
	"time"

	"github.com/mirror/mirror/internal/store"
)

// holdTime is how long a row is kept for the tab that shows it. An open tab renews its
// hold, though a browser may let it do so only once a minute.
const holdTime = 90 * time.Second

// holds returns the row that a tab holds, or -1, and the rows that others hold, each
// as the first of its equals.
func (r *Review) holds(ctx context.Context, tab string) (own int, held map[int]bool, err error) {
	holds, err := r.st.Holds(ctx, r.run.ID)
	own = -1
	held = map[int]bool{}
	for _, h := range holds {
		if h.Tab == tab {
			own = h.Row
		} else {
			held[h.Row] = true
		}
	}
	return own, held, err
}

// hold keeps a row and its equals for a tab, and reports false if another has it.
func (r *Review) hold(tab string, row int) (bool, error) {
	if tab == "" {
		return true, nil
	}
	return r.st.HoldRow(r.run.ID, store.Hold{Row: r.rows[row].first, Tab: tab}, holdTime)
}

// serveHold renews a tab's hold, and says whether the row is still its own.
func (r *Review) serveHold(ctx context.Context, q request) (bool, error) {
	e, err := r.requested(ctx, q)
	if err != nil {
		return false, err
	}
	return r.hold(q.Tab, e.Index)
}

func (r *Review) serveRelease(_ context.Context, q request) (bool, error) {
	return true, r.st.ReleaseRow(r.run.ID, q.Tab)
}
