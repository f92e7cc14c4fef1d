package learn

import (
	"math/bits"
	"slices"
	"sync"
)

// An Index finds the rows that are most like a text. It is safe for concurrent use.
//
// Likeness is the mean of two TF-IDF cosines: of words and pairs of words, and of
// three to five characters within words. Case, width and punctuation do not count.
// Of a long text, a sample of the features at its start and end stands for the whole.
type Index struct {
	weighting *weighting
	vectors   [][]entry // by row
	// The rows that have feature f are postings[starts[f]:starts[f+1]].
	postings []entry
	starts   []int32
	searches sync.Pool
}

// A Match is a row of an Index, with its likeness to a text from 0 to 1.
type Match struct {
	Row      int
	Likeness float64
}

// NewIndex indexes one text for each row.
//
// How rare a word is, is judged by the first 1, 2, 4, 8 … rows, as many as there
// are. So until their number reaches the next power of two, rows that are added
// at the end change no likeness, and alter a result only by entering it.
func NewIndex(texts []string) *Index {
	powerOfTwo := 1 << bits.Len(uint(len(texts))) / 2
	w := newWeighting(texts[:powerOfTwo])
	w.maxFeatures = featuresEach(2 * powerOfTwo) // for as many rows as it will serve
	return newIndex(texts, w)
}

func newIndex(texts []string, w *weighting) *Index {
	x := &Index{weighting: w, vectors: make([][]entry, len(texts)), starts: make([]int32, featureCount+1)}
	x.searches.New = func() any { return x.newSearch() }

	c := newCounter()
	for row, text := range texts {
		x.vectors[row] = slices.Clone(w.vector(c, text))
		for _, e := range x.vectors[row] {
			x.starts[e.id]++
		}
	}

	// Each list is filled from its end, which leaves starts at the beginnings.
	for feature := range featureCount {
		x.starts[feature+1] += x.starts[feature]
	}
	x.postings = make([]entry, x.starts[featureCount])
	for row, vector := range slices.Backward(x.vectors) {
		for _, e := range vector {
			x.starts[e.id]--
			x.postings[x.starts[e.id]] = entry{int32(row), e.weight}
		}
	}
	return x
}

// Nearest returns the k rows most like text, the most alike first, and the earlier
// of equals. It leaves out the rows for which skip, if not nil, returns true, and
// returns fewer than k only if no more are left.
//
// Among many thousands of rows, one that shares only very common words with text may be missed.
func (x *Index) Nearest(text string, k int, skip func(row int) bool) []Match {
	const effort = 250_000

	if k <= 0 {
		return nil
	}
	if skip == nil {
		skip = func(int) bool { return false }
	}
	s := x.searches.Get().(*search)
	defer x.searches.Put(s)

	var matches []Match
	for _, e := range s.nearest(x.weighting.vector(s.counter, text), min(k, len(x.vectors)), effort, skip) {
		matches = append(matches, Match{Row: int(e.id), Likeness: min(float64(e.weight), 1)})
	}
	for row := 0; row < len(x.vectors) && len(matches) < k; row++ {
		found := slices.ContainsFunc(matches, func(m Match) bool { return m.Row == row })
		if !found && !skip(row) {
			matches = append(matches, Match{Row: row})
		}
	}
	return matches
}

// A search holds the memory that one goroutine needs to search an Index.
type search struct {
	index   *Index
	counter *counter
	query   []float32 // by feature
	scores  []float32 // by row
	scored  []int32
	order   []uint64
}

func (x *Index) newSearch() *search {
	return &search{
		index:   x,
		counter: newCounter(),
		query:   make([]float32, featureCount),
		scores:  make([]float32, len(x.vectors)),
	}
}

// nearest returns up to k rows that share a feature with query, the most alike
// first. It reads at most effort postings for a shortlist, and ranks that exactly.
func (s *search) nearest(query []entry, k, effort int, skip func(row int) bool) []entry {
	for _, e := range query {
		s.query[e.id] = e.weight
	}

	s.score(query, effort)
	shortlist := make([]entry, 0, k+12)
	for _, row := range s.scored {
		e := entry{row, s.scores[row]}
		s.scores[row] = 0
		if belongs(shortlist, e) && !skip(int(row)) {
			shortlist = insert(shortlist, e)
		}
	}

	best := make([]entry, 0, k)
	for _, row := range shortlist {
		row.weight = 0
		for _, e := range s.index.vectors[row.id] {
			row.weight += e.weight * s.query[e.id]
		}
		if belongs(best, row) {
			best = insert(best, row)
		}
	}

	for _, e := range query {
		s.query[e.id] = 0
	}
	return best
}

// score adds up each row's likeness to query, rarest features first, until effort is spent.
func (s *search) score(query []entry, effort int) {
	starts := s.index.starts
	s.order = s.order[:0]
	for _, e := range query {
		rows := starts[e.id+1] - starts[e.id]
		s.order = append(s.order, uint64(rows)<<featureBits|uint64(e.id))
	}
	slices.Sort(s.order)

	scores := s.scores
	scored := s.scored[:0]
	for _, key := range s.order {
		feature := key % featureCount
		postings := s.index.postings[starts[feature]:starts[feature+1]]
		postings = postings[:min(len(postings), effort)]
		effort -= len(postings)

		weight := s.query[feature]
		for _, p := range postings {
			if scores[p.id] == 0 {
				scored = append(scored, p.id)
			}
			scores[p.id] += weight * p.weight
		}
	}
	s.scored = scored
}

// outranks reports whether a is heavier than b, or as heavy and earlier.
func outranks(a, b entry) bool {
	return a.weight > b.weight || a.weight == b.weight && a.id < b.id
}

// belongs reports whether e has a place in best, which holds the cap(best) heaviest entries in order.
func belongs(best []entry, e entry) bool {
	return len(best) < cap(best) || outranks(e, best[len(best)-1])
}

// insert puts an entry that belongs in best in its place.
func insert(best []entry, e entry) []entry {
	best = best[:min(len(best)+1, cap(best))]
	i := len(best) - 1
	for ; i > 0 && outranks(e, best[i-1]); i-- {
		best[i] = best[i-1]
	}
	best[i] = e
	return best
}
