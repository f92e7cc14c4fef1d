package learn

import (
	"cmp"
	"slices"
)

// Facts tell what has been learned. A row's first answer is its label in the
// column under check, or else its vote.
type Facts struct {
	// Learned counts the distinct rows whose labels were learned from. The first
	// answer was right on FirstRight of them, and the learner, with the row's own
	// label hidden, on LearnerRight. Taught rows are chosen for doubt, so neither
	// is an accuracy on the sheet.
	Learned, FirstRight, LearnerRight int
	// Changed counts the ranked rows whose answer is no longer the first.
	Changed int
	// Changes lists the five commonest of those changes, the commonest first.
	Changes []Change
	// Errors is the number of wrong answers that the learner expects among the ranked rows.
	Errors float64
	// Left estimates how many more rows need a label before the audit can keep the
	// rest. It tends to fall by more than one for each label.
	Left int
}

// A Change is one label that the learner gives in place of another.
type Change struct {
	From, To string
	// Rows counts the ranked rows so changed, and Taught those where the reviewer did the same.
	Rows, Taught int
}

func (l *Learner) facts(given []int32, guesses []guess, ranking []int) Facts {
	const maxChanges = 5
	type pair struct{ from, to int32 }

	var f Facts
	taught := map[pair]int{}
	for g, label := range given {
		if label == none {
			continue
		}
		i := l.groups[g].rows[0]
		first := l.rows[i].answer()
		taught[pair{first, label}]++
		f.Learned++
		if first == label {
			f.FirstRight++
		}
		if guesses[i].label == label {
			f.LearnerRight++
		}
	}

	changed := map[pair]int{}
	for _, i := range ranking {
		f.Errors += guesses[i].doubt
		change := pair{l.rows[i].answer(), guesses[i].label}
		if change.from != change.to {
			changed[change]++
			f.Changed++
		}
	}

	for p, rows := range changed {
		f.Changes = append(f.Changes, Change{From: l.labels[p.from], To: l.labels[p.to], Rows: rows, Taught: taught[p]})
	}
	slices.SortFunc(f.Changes, func(a, b Change) int {
		return cmp.Or(b.Rows-a.Rows, cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	f.Changes = f.Changes[:min(len(f.Changes), maxChanges)]
	return f
}
