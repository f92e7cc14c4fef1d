package learn

import (
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A text's features are hashed to numbers below featureCount. The lower half is
// for words and pairs of words, and the upper for three to five characters of a word.
const (
	featureBits  = 20
	featureCount = 1 << featureBits
	halfCount    = featureCount / 2
)

// An entry is one weight of a sparse vector. Its id is a feature, a row or a label.
type entry struct {
	id     int32
	weight float32
}

// unspaced lists the scripts that put no blanks between words. Each of their
// characters counts as a word.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

// A counter counts the features of one text after another, and reuses its memory.
type counter struct {
	place    []int32 // for each feature, one more than its index in counts
	counts   []entry
	lastWord uint64
	run      []rune
}

func newCounter() *counter {
	return &counter{place: make([]int32, featureCount)}
}

// count returns how often text has each feature. The result holds until the next call.
func (c *counter) count(text string) []entry {
	c.counts = c.counts[:0]
	c.lastWord = 0

	for _, r := range norm.NFKC.String(text) {
		switch {
		case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			c.run = append(c.run, unicode.ToLower(unicode.ToUpper(r)))
		case unicode.Is(unicode.So, r) || unicode.Is(unicode.Sc, r): // an emoji or a currency
			c.endRun()
			c.addWord([]rune{r})
		default:
			c.endRun()
		}
	}
	c.endRun()

	for _, e := range c.counts {
		c.place[e.id] = 0
	}
	return c.counts
}

// endRun counts the letters and digits that were read since the last blank or sign.
func (c *counter) endRun() {
	if len(c.run) == 0 {
		return
	}

	start := 0
	for i, r := range c.run {
		if r > unicode.MaxLatin1 && unicode.In(r, unspaced...) {
			c.addWord(c.run[start:i])
			c.addWord(c.run[i : i+1])
			start = i + 1
		}
	}
	c.addWord(c.run[start:])

	c.run = append(c.run, ' ')
	for first := -1; first < len(c.run); first++ {
		var hash uint64
		for i := first; i < min(first+5, len(c.run)); i++ {
			r := ' '
			if i >= 0 {
				r = c.run[i]
			}
			hash = mix(hash, uint64(r))
			if i-first >= 2 {
				c.add(halfCount + int32(hash%halfCount))
			}
		}
	}
	c.run = c.run[:0]
}

func (c *counter) addWord(word []rune) {
	if len(word) == 0 {
		return
	}

	var hash uint64
	for _, r := range word {
		hash = mix(hash, uint64(r))
	}
	c.add(int32(hash % halfCount))
	if c.lastWord != 0 {
		c.add(int32(mix(c.lastWord+1, hash) % halfCount))
	}
	c.lastWord = hash
}

func (c *counter) add(feature int32) {
	if c.place[feature] == 0 {
		c.counts = append(c.counts, entry{id: feature})
		c.place[feature] = int32(len(c.counts))
	}
	c.counts[c.place[feature]-1].weight++
}

// mix adds a value to a hash.
func mix(hash, value uint64) uint64 {
	hash = (hash*31 + value + 1) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// A weighting turns texts into vectors whose dot product is their likeness.
type weighting struct {
	rarity      []float32 // the inverse document frequency of each feature
	maxBytes    int       // that are read of one text
	maxFeatures int       // that are kept of one text, on average
}

// newWeighting learns from texts how rare each feature is. The more texts there
// are, the less it keeps of a long one, so that time and memory stay bounded.
func newWeighting(texts []string) *weighting {
	rows := max(len(texts), 1)
	w := &weighting{
		rarity:      make([]float32, featureCount),
		maxBytes:    min(max(40<<20/rows, 512), 16<<10),
		maxFeatures: featuresEach(rows),
	}

	// Of very many texts, an even sample is enough.
	sample := min(len(texts), 1<<14)
	c := newCounter()
	for i := range sample {
		for _, e := range c.count(w.shorten(texts[i*len(texts)/sample])) {
			w.rarity[e.id]++
		}
	}

	byCount := make([]float32, sample+1)
	for count := range byCount {
		byCount[count] = float32(1 + math.Log(float64(1+sample)/float64(1+count)))
	}
	for feature, count := range w.rarity {
		w.rarity[feature] = byCount[int(count)]
	}
	return w
}

// featuresEach returns how many features to keep of each of so many texts.
func featuresEach(rows int) int { return min(max(10<<20/max(rows, 1), 64), 512) }

// shorten leaves out the middle of a text that is too long.
func (w *weighting) shorten(text string) string {
	if len(text) <= w.maxBytes {
		return text
	}
	half := w.maxBytes / 2
	return strings.ToValidUTF8(text[:half]+" "+text[len(text)-half:], " ")
}

// vector returns the vector of a text. It holds until c is used again.
func (w *weighting) vector(c *counter, text string) []entry {
	vector := c.count(w.shorten(text))
	for i, e := range vector {
		if e.weight > 1 {
			e.weight = 1 + float32(math.Log(float64(e.weight)))
		}
		vector[i].weight = e.weight * w.rarity[e.id]
	}
	normalize(vector)

	if len(vector) > w.maxFeatures {
		vector = thin(vector, w.maxFeatures)
		normalize(vector)
	}
	return vector
}

// normalize gives both halves of a vector a squared length of one half, so that
// a dot product is the mean of two cosines.
func normalize(vector []entry) {
	var squares [2]float32
	for _, e := range vector {
		squares[e.id/halfCount] += e.weight * e.weight
	}
	for i, e := range vector {
		vector[i].weight /= float32(math.Sqrt(float64(2 * squares[e.id/halfCount])))
	}
}

// thin keeps about size entries of a unit vector: the heavy ones, and a sample of
// the others. A feature draws the same lot in every text, so like texts stay alike.
func thin(vector []entry, size int) []entry {
	heavy := float32(1 / math.Sqrt(float64(size)))
	kept := vector[:0]
	for _, e := range vector {
		lot := float32(e.id%1024) / 1024
		if lot < e.weight*e.weight*float32(size) {
			kept = append(kept, entry{e.id, max(e.weight, heavy)})
		}
	}
	return kept
}
