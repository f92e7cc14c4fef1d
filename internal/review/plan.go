package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// The terms of a review that names none.
const (
	DefaultMaxError = 0.05
	DefaultDelta    = 0.1
)

// Begin begins the review of a run, or continues it. Where the terms give no
// MaxError, Delta or Always, those of the review so far hold. New terms get a new
// order of the audit. Once a row has had a label, they are refused.
func Begin(ctx context.Context, st *store.Store, run store.Run, terms store.Terms) (*Review, error) {
	return begin(ctx, st, run, terms, false)
}

// Resume is [Begin] for labels that were given elsewhere, as in a sheet. Since they
// have been seen, it refuses terms that a review which has begun never had.
func Resume(ctx context.Context, st *store.Store, run store.Run, terms store.Terms) (*Review, error) {
	return begin(ctx, st, run, terms, true)
}

func begin(ctx context.Context, st *store.Store, run store.Run, terms store.Terms, labelled bool) (*Review, error) {
	for {
		r := newReview(st, run)
		isNew, err := r.prepare(ctx, terms, labelled)
		if err != nil {
			return nil, err
		}
		if !isNew {
			return r, nil
		}

		added, err := st.AddStep(run.ID, r.steps, store.Step{Plan: r.plan})
		if err != nil || added {
			r.steps++
			return r, err
		}
	}
}

// Preview is [Begin] for a review that is only looked at. It stores nothing.
func Preview(ctx context.Context, st *store.Store, run store.Run, terms store.Terms) (*Review, error) {
	r := newReview(st, run)
	r.dry = true
	if _, err := r.prepare(ctx, terms, false); err != nil {
		return nil, err
	}
	return r, nil
}

// prepare reads the review and settles its terms. It reports whether the review
// now follows a new plan, which has yet to be stored.
func (r *Review) prepare(ctx context.Context, terms store.Terms, labelled bool) (isNew bool, err error) {
	if err := cmp.Or(r.checkRun(ctx), r.refresh(ctx)); err != nil {
		return false, err
	}
	var old store.Terms
	if r.plan != nil {
		old = r.plan.Terms
	}
	r.terms = terms
	r.terms.MaxError = cmp.Or(terms.MaxError, old.MaxError, DefaultMaxError)
	r.terms.Delta = cmp.Or(terms.Delta, old.Delta, DefaultDelta)
	if terms.Always == nil {
		r.terms.Always = old.Always
	}
	plan, err := r.survey(ctx)
	if err != nil {
		return false, err
	}

	was := conflict(old, r.terms)
	seed, hadTerms := r.seeds[marshal(r.terms)]
	switch {
	case was != "" && r.fixed:
		return false, llm.Invalid("the review of run %s began %s, and its promise holds only on the terms of its "+
			"first label; go on with those, or run the file with another --seed and review that", r.run.ID, was)
	case labelled && r.plan != nil && !hadTerms:
		return false, llm.Invalid("the review of run %s began %s, and its promise holds only on the terms that its "+
			"sheet was written under; import the sheet on those", r.run.ID, was)
	case was == "" && (r.fixed || slices.Equal(r.plan.Votes, plan.Votes)):
		return false, nil
	case hadTerms: // the audit's rows may be out in a sheet
		plan.Seed = seed
	}
	r.follow(plan)
	return true, nil
}

func (r *Review) checkRun(ctx context.Context) error {
	if n := len(r.run.Parts); n > 1 {
		return llm.Invalid("run %s compares %d ways to answer, and a review needs one sheet; "+
			"make it with 'mirror run', which reuses the replies", r.run.ID, n)
	}
	counts, err := r.st.Count(ctx, r.run.ID)
	if err != nil {
		return err
	}
	if missing := r.part.Rows - counts.Done; missing > 0 {
		return llm.Invalid("run %s is unfinished, and lacks %s of its %s; "+
			"the command that began it continues it, and then it can be reviewed",
			r.run.ID, term.Int(missing), term.Count(r.part.Rows, "row"))
	}
	return nil
}

// conflict says how the old terms differ from the new, if they do.
func conflict(old, now store.Terms) string {
	switch {
	case old.MaxError != now.MaxError:
		return fmt.Sprint("with --max-error ", old.MaxError)
	case old.Delta != now.Delta:
		return fmt.Sprint("with --delta ", old.Delta)
	case !slices.Equal(old.Always, now.Always) && len(old.Always) == 0:
		return "without --always-review"
	case !slices.Equal(old.Always, now.Always):
		return "with --always-review " + strings.Join(old.Always, ",")
	case old.Model != now.Model:
		return "with " + cmp.Or(old.Model, "a person") + " as the reviewer"
	case old.Asked != now.Asked:
		return "with other settings for " + old.Model
	}
	return ""
}

// survey reads every result. It learns the form of the answers, and returns the
// plan that a review would have if it began now.
func (r *Review) survey(ctx context.Context) (_ *store.Plan, err error) {
	if r.form, err = newForm(r.part.Settings); err != nil {
		return nil, err
	}
	if r.terms.Always, err = r.form.canonicalClasses(r.terms.Always); err != nil {
		return nil, err
	}

	// The terms and the votes are in the seed, so that whatever is chosen after
	// a look at one audit meets other rows.
	seed := sha256.New()
	fixed := []any{r.part.Digest, r.part.Template, r.part.Settings, r.part.Seed, r.terms}
	if err := json.NewEncoder(seed).Encode(fixed); err != nil {
		return nil, err
	}
	plan := &store.Plan{Terms: r.terms, Votes: make([]uint32, r.part.Rows)}
	confidence := make([]float64, r.part.Rows)
	free := map[string]bool{}
	prose := 0
	for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
		if err != nil {
			return nil, err
		}
		plan.Votes[e.Index] = checksum(e.Result.WithUnit())
		confidence[e.Index] = e.Result.Confidence
		fmt.Fprintln(seed, plan.Votes[e.Index])
		switch {
		case isProse(e.Result):
			prose++
		case e.Result.Answer != "" && e.Result.Error == "":
			if err := r.form.see(e.Result); err != nil {
				return nil, err
			}
			for _, pointer := range slices.Concat(e.Result.Free, e.Result.TextFields) {
				free[pointer] = true
			}
			if !slices.ContainsFunc(r.form.classes(e.Result.Answer), r.always) {
				plan.Ranking = append(plan.Ranking, e.Index)
			}
		}
	}
	if 2*prose > r.part.Rows {
		return nil, llm.Invalid("run %s holds prose, which cannot be reviewed, since nothing says when two texts differ; "+
			"ask for a short answer with --choices, --kind or --schema", r.run.ID)
	}

	r.votes = plan.Votes
	r.scope = r.scopeOf(free)
	plan.Seed = hex.EncodeToString(seed.Sum(nil)[:16])
	shuffle(plan.Ranking, r.part.Rows, plan.Seed+"ties")
	slices.SortStableFunc(plan.Ranking, func(a, b int) int { return cmp.Compare(confidence[b], confidence[a]) })
	return plan, nil
}

func (r *Review) always(class string) bool {
	return slices.ContainsFunc(r.terms.Always, func(label string) bool { return strings.EqualFold(label, class) })
}

func checksum(answer string) uint32 { return crc32.ChecksumIEEE([]byte(answer)) }

// follow makes plan the review's.
func (r *Review) follow(plan *store.Plan) {
	rows := len(plan.Votes)
	r.plan = plan
	r.seeds[marshal(plan.Terms)] = plan.Seed
	r.audit = calibrate.Audit{Rows: rows, MaxError: plan.MaxError, Delta: plan.Delta}
	r.length = r.audit.Length()
	r.order = make([]int, rows)
	for row := range r.order {
		r.order[row] = row
	}
	shuffle(r.order, rows, plan.Seed)
	r.turn = indexes(r.order, rows)
	r.place = indexes(plan.Ranking, rows)
}

// shuffle puts some of so many rows in the order that seed gives. Stored
// reviews rest on that order, so it must never change.
func shuffle(some []int, rows int, seed string) {
	lots := make([]uint64, rows)
	for _, row := range some {
		sum := sha256.Sum256(fmt.Append(nil, seed, "/", row))
		lots[row] = binary.BigEndian.Uint64(sum[:])
	}
	slices.SortFunc(some, func(a, b int) int { return cmp.Or(cmp.Compare(lots[a], lots[b]), a-b) })
}

// indexes returns where each of so many rows is in list, or -1.
func indexes(list []int, rows int) []int {
	at := slices.Repeat([]int{-1}, rows)
	for i, row := range list {
		at[row] = i
	}
	return at
}
