package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/store"
)

// newPlan returns the plan of a review that begins now, and is to teach so many
// rows. The caller holds the lock.
func (r *Review) newPlan(ctx context.Context, teach *int, inHand bool) (*store.Plan, error) {
	plan := &store.Plan{Terms: r.terms, Seed: r.seed(), InHand: inHand, Votes: r.checksums()}
	if inHand && r.usesLearner(teach) {
		plan.Teaching = true
		return plan, nil
	}

	trust := make([]float64, len(r.rows))
	plan.Answers = map[int]string{}
	for row, info := range r.rows {
		if cmp.Or(info.column, info.vote) == "" || r.alwaysReviewed(info.vote) || r.alwaysReviewed(info.column) {
			continue
		}
		plan.Ranking = append(plan.Ranking, row)
		if info.column != "" && info.column != info.vote {
			plan.Answers[row] = info.column
		}

		var err error
		trust[row], err = r.trust(ctx, row)
		if err != nil {
			return nil, err
		}
	}
	shuffle(plan.Ranking, len(r.rows), plan.Seed+"ties")
	slices.SortStableFunc(plan.Ranking, func(a, b int) int { return cmp.Compare(trust[b], trust[a]) })
	return plan, nil
}

// seed returns that of the audit's order. The terms and the votes are in it, so that
// whatever is chosen after a look at one audit meets other rows.
func (r *Review) seed() string {
	if seed, ok := r.seeds[marshal(r.terms)]; ok {
		return seed // the audit's rows may be out in a sheet
	}

	hash := sha256.New()
	fmt.Fprintln(hash, marshal([]any{r.part.Digest, r.part.Template, r.part.Essence().Settings, r.part.Seed, r.terms}))
	for _, info := range r.rows {
		fmt.Fprintln(hash, info.checksum)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// trust returns how far the vote backs a row's answer, from -1 to 1. A confident vote
// against the column under check is the likeliest sign of an error in it.
func (r *Review) trust(ctx context.Context, row int) (float64, error) {
	info := r.rows[row]
	if info.column == "" {
		return info.confidence, nil
	}
	backed, err := r.same(ctx, row, info.vote, info.column)
	if backed {
		return info.confidence, err
	}
	return -info.confidence, err
}

// alwaysReviewed reports whether an answer has a label of --always-review.
func (r *Review) alwaysReviewed(answer string) bool {
	if len(r.terms.Always) == 0 {
		return false
	}
	classes := r.form.classes(answer)
	if a, err := r.form.whole.reader.Known("", answer); err == nil && a.Unit != "" {
		classes = []string{a.Text} // a number in any words
	}
	return slices.ContainsFunc(r.terms.Always, func(always string) bool {
		return slices.ContainsFunc(classes, func(class string) bool { return strings.EqualFold(class, always) })
	})
}

// planned returns the answer that a row keeps if it is not reviewed. The caller holds the lock.
func (r *Review) planned(row int) string { return cmp.Or(r.plan.Answers[row], r.rows[row].vote) }

// revoted reports whether a row's vote has changed since the plan was made. The caller holds the lock.
func (r *Review) revoted(row int) bool { return r.rows[row].checksum != r.plan.Votes[row] }
