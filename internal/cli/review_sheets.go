package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// shownLines is how many messages of each sort an import prints.
const shownLines = 50

// reviewInSheets imports, exports, or does both in that order.
func (a *app) reviewInSheets(ctx context.Context, f *reviewFlags, st *store.Store, run store.Run) error {
	if err := review.StoredGuard(st, run).Distinct(f.exportTo); err != nil {
		return err
	}
	r, err := a.beginReview(ctx, f, st, run)
	if err != nil {
		return err
	}
	var view struct {
		review.Status
		Import *review.Import `json:"import,omitempty"`
	}
	var refused error
	if f.importFrom != "" {
		im, err := r.Import(ctx, f.importFrom, a.in)
		if err != nil {
			return err
		}
		view.Import = &im
		refused = a.printImport(im)
		a.printNotes(r)
		if refused == nil && im.Outdated != nil && table.SameFile(f.importFrom, f.exportTo) {
			refused = llm.Invalid("%s is not replaced, since some of its labels were not taken; "+
				"mend those rows, or --export without --import", f.exportTo)
		}
	}
	if view.Status, err = r.Status(ctx); err != nil {
		return err
	}
	if f.exportTo != "" && refused == nil {
		if view.Status, err = r.Export(ctx, f.exportTo); err != nil {
			return err
		}
		a.notef("Wrote %s to %s.", term.Count(view.Due, "row"), f.exportTo)
		if view.Due > 0 {
			a.notef("Fill in %s from the top, with %s, or ? where you cannot tell. Then give the sheet to --import.",
				review.LabelColumn, r.Wants())
		}
	}
	a.printStatus(f, view.Status)
	if f.json {
		err = a.out.JSON(view)
	}
	return cmp.Or(refused, err)
}

// printImport says what came of a sheet, and returns the error that refused labels call for.
func (a *app) printImport(im review.Import) error {
	for _, lines := range [][]string{im.Notes, im.Readings, im.Changes, im.Outdated, im.Refused} {
		for _, line := range lines[:min(len(lines), shownLines)] {
			a.Note(line)
		}
		if len(lines) > shownLines {
			a.notef("… and %s more like those, which --json lists.", term.Int(len(lines)-shownLines))
		}
	}

	facts := []string{"Took " + term.Count(im.Added, "new label")}
	add := func(n int, what string) {
		if n > 0 {
			facts = append(facts, term.Int(n)+" "+what)
		}
	}
	add(im.Changed, "corrected")
	add(im.Same, "already stored")
	add(len(im.Outdated), "out of date")
	add(im.Empty, "still empty")
	a.notef("%s.", strings.Join(facts, "; "))

	if len(im.Refused) == 0 {
		return nil
	}
	return llm.Invalid("refused %s, and stored the rest; mend those rows, and import the sheet again",
		term.Count(len(im.Refused), "label"))
}
