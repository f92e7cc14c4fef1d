package learn

import (
	"cmp"
	"crypto/sha256"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
)

// A Sheet is a run's rows, each to be given one label of a set that all share.
// An answer that is not one of Labels counts as none.
type Sheet struct {
	Rows   []Row
	Labels []string
	// Always lists the labels whose rows are never kept unreviewed.
	Always []string
	// MaxError and Delta are the terms of the audit that will follow.
	MaxError, Delta float64
	Seed            string
}

// A Row is what is known of a row before it is reviewed.
type Row struct {
	// Text is the row's own cells, without the template.
	Text string
	// Key is the same for equal rows, which are asked once. If empty, it is Text.
	Key string
	// Vote is the vote's winner, and is empty if there is none.
	Vote string
	// Support gives the labels' shares of the replies, or their probabilities. The
	// five largest are enough. If it is empty, Vote has all.
	Support []Support
	// Column is the row's label in a column under check, if any.
	Column string
}

// Support is a label's share of a vote, from 0 to 1.
type Support struct {
	Label string
	Share float64
}

// A Learner holds all that can be worked out about a sheet without labels.
// It never changes, and is safe for concurrent use.
type Learner struct {
	maxError, delta float64
	labels          []string
	labelIDs        map[string]int32
	always          []bool // by label

	rows     []row
	groups   []group
	order    []int // the groups, shuffled by the seed
	features int   // in the groups' vectors
}

// none stands for no label.
const none = -1

// A row is a Row with its labels as numbers.
type row struct {
	group        int
	vote, column int32
	support      []entry
}

// A group is a set of equal rows.
type group struct {
	rows       []int
	vector     []entry
	neighbours []entry // other groups, with their likeness
}

// New prepares to learn a sheet. It takes some seconds for 100,000 rows.
func New(sheet Sheet) *Learner {
	l := &Learner{
		maxError: sheet.MaxError,
		delta:    sheet.Delta,
		labels:   slices.Clone(sheet.Labels),
		labelIDs: map[string]int32{},
	}
	for id, label := range sheet.Labels {
		l.labelIDs[label] = int32(id)
		l.always = append(l.always, slices.Contains(sheet.Always, label))
	}

	var texts []string
	groups := map[string]int{}
	for i, r := range sheet.Rows {
		key := cmp.Or(r.Key, r.Text)
		g, ok := groups[key]
		if !ok {
			g = len(texts)
			groups[key] = g
			texts = append(texts, r.Text)
			l.groups = append(l.groups, group{})
		}
		l.groups[g].rows = append(l.groups[g].rows, i)
		l.rows = append(l.rows, row{group: g, vote: l.id(r.Vote), column: l.id(r.Column), support: l.support(r)})
	}

	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte("teach/" + sheet.Seed))))
	l.order = random.Perm(len(l.groups))

	index := newIndex(texts, newWeighting(texts))
	l.findNeighbours(index)
	l.keepVectors(index)
	return l
}

func (l *Learner) id(label string) int32 {
	if id, ok := l.labelIDs[label]; ok {
		return id
	}
	return none
}

// support returns the largest shares of a row's vote.
func (l *Learner) support(r Row) []entry {
	if len(r.Support) == 0 {
		r.Support = []Support{{r.Vote, 1}}
	}
	best := make([]entry, 0, 5)
	for _, s := range r.Support {
		e := entry{l.id(s.Label), float32(min(s.Share, 1))}
		if e.id != none && e.weight > 0 && belongs(best, e) {
			best = insert(best, e)
		}
	}
	return best
}

// findNeighbours gives each group its nearest others. The effort for each is
// fixed, so the time grows in line with their number.
func (l *Learner) findNeighbours(index *Index) {
	const neighbours, effort = 15, 3000

	var wg sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), 8)
	for worker := range workers {
		wg.Go(func() {
			s := index.newSearch()
			for g := worker; g < len(l.groups); g += workers {
				itself := func(other int) bool { return other == g }
				l.groups[g].neighbours = s.nearest(index.vectors[g], neighbours, effort, itself)
			}
		})
	}
	wg.Wait()
}

// keepVectors takes over the vectors of index. It drops the features that only
// one text has, which can teach nothing about another, and numbers the rest from 0.
func (l *Learner) keepVectors(index *Index) {
	ids := make([]int32, featureCount)
	for feature := range ids {
		ids[feature] = none
		if index.starts[feature+1]-index.starts[feature] > 1 {
			ids[feature] = int32(l.features)
			l.features++
		}
	}

	for g, vector := range index.vectors {
		kept := vector[:0]
		for _, e := range vector {
			if ids[e.id] != none {
				kept = append(kept, entry{ids[e.id], e.weight})
			}
		}
		l.groups[g].vector = kept
	}
}
