package store

import (
	"context"
	"database/sql"
	"time"
)

// A Hold keeps a row for the tab of the review's page that shows it.
type Hold struct {
	Row int
	Tab string
}

// Holds returns the holds on a run's rows that have not expired.
func (s *Store) Holds(ctx context.Context, runID string) ([]Hold, error) {
	return query(ctx, s, func(rows *sql.Rows) (h Hold, err error) {
		err = rows.Scan(&h.Row, &h.Tab)
		return h, err
	}, `SELECT row_index, tab FROM mirror_review_holds WHERE run_id = $1 AND expires_at > $2`,
		runID, time.Now().UnixMicro())
}

// HoldRow holds a row for some time, in place of any other row of the tab. It reports
// false if another tab holds it.
func (s *Store) HoldRow(runID string, h Hold, duration time.Duration) (bool, error) {
	now := time.Now()
	taken, err := s.exec(`
		INSERT INTO mirror_review_holds (run_id, row_index, tab, expires_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (run_id, row_index) DO UPDATE SET tab = excluded.tab, expires_at = excluded.expires_at
		WHERE mirror_review_holds.tab = excluded.tab OR mirror_review_holds.expires_at <= $5`,
		runID, h.Row, h.Tab, now.Add(duration).UnixMicro(), now.UnixMicro())
	if err != nil || taken == 0 {
		return false, err
	}

	_, err = s.exec(`DELETE FROM mirror_review_holds WHERE run_id = $1 AND tab = $2 AND row_index <> $3`,
		runID, h.Tab, h.Row)
	return err == nil, err
}

// ReleaseRow ends the hold of a tab.
func (s *Store) ReleaseRow(runID, tab string) error {
	_, err := s.exec(`DELETE FROM mirror_review_holds WHERE run_id = $1 AND tab = $2`, runID, tab)
	return err
}
