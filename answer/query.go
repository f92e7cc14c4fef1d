package answer

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// A lazy value is worked out when first wanted. It is safe for concurrent use.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(work func() T) T {
	l.once.Do(func() { l.value = work() })
	return l.value
}

// cues are what a question says of its answer. Each is worked out only when a
// rule asks, and then serves all the replies to that question.
type cues struct {
	question string

	sentence   lazy[string]
	listed     lazy[options]
	indexed    lazy[*labels]
	stemmed    lazy[wordSet]
	askedIn    lazy[wordSet]
	notEnglish lazy[bool]
	calledFor  lazy[Kind]
	askedScale lazy[*scale]

	optionAmounts lazy[[]Answer]
	givenNumbers  lazy[[]mention]
	givenDates    lazy[[]mention]
}

// asking returns the sentence of the question that asks.
func (c *cues) asking() string {
	return c.sentence.get(func() string { return lastQuestion(c.question) })
}

// options returns those that the question lists, and index finds their texts.
func (c *cues) options() options {
	return c.listed.get(func() options { return optionsOf(c.question) })
}

func (c *cues) index() *labels { return c.indexed.get(func() *labels { return c.options().index() }) }

// asked returns the stems of the question.
func (c *cues) asked() wordSet { return c.stemmed.get(func() wordSet { return stems(c.question) }) }

// requested returns those of the sentence that asks, and none if that offers alternatives.
func (c *cues) requested() wordSet {
	return c.askedIn.get(func() wordSet {
		set := wordSet{}
		for w := range words(c.asking()) {
			set[stem(w)] = true
		}
		if set["or"] {
			return nil
		}
		return set
	})
}

// recentCues holds those of the questions last read, each at a place picked by its hash.
type recentCues [64]atomic.Pointer[cues]

var cueSeed = maphash.MakeSeed()

func (recent *recentCues) of(question string) *cues {
	// A document may be in the middle of a long question. What guides the reading
	// is at its start or its end.
	const keep = 4 * maxStatement
	if len(question) > 2*keep {
		question = question[:keep] + "\n" + question[len(question)-keep:]
	}
	if recent == nil {
		return &cues{question: question}
	}
	place := &recent[maphash.String(cueSeed, question)%uint64(len(recent))]
	c := place.Load()
	if c == nil || c.question != question {
		c = &cues{question: question}
		place.Store(c)
	}
	return c
}

// A query is the reading of one reply as one kind.
type query struct {
	*Reader
	*cues
	*response
	kind Kind // under Auto, the one being tried
}

// A response is a reply, and whether the rules have found it foreign.
type response struct {
	reply     string
	isForeign lazy[bool]
}

func (r *Reader) query(question, reply string) *query {
	return &query{r, r.recent.of(question), &response{reply: reply}, r.kind}
}

func (q query) as(kind Kind) *query {
	q.kind = kind
	return &q
}

// withoutReply returns a query for reading a text that is no reply: a known answer,
// or a part of the question.
func (q query) withoutReply() *query {
	q.response = &response{}
	return &q
}

// closed reports whether the answer is one of a few.
func (q *query) closed() bool { return q.kind == Choice || q.kind == YesNo }

// open reports whether any text is an answer.
func (q *query) open() bool { return q.kind == Auto || q.kind == Math || q.kind == Text }

// foreign reports whether the question or the reply is not in English, whose
// words the rules can weigh.
func (q *query) foreign() bool {
	return q.isForeign.get(func() bool {
		return q.notEnglish.get(func() bool { return isForeign(q.question, 2) }) || isForeign(q.reply, 4)
	})
}
