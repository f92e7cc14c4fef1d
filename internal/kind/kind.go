// Package kind owns the kinds of answer. For each there is one file, which says
// how it is asked for, counted and graded: short answers, labels, a set, a scale,
// prose, a record, and auto, under which the replies show their kind. Tool calls,
// a swapped pair and the method direct change only the counting.
//
// Package answer reads one reply. Nothing outside these two switches on the kind.
package kind

import (
	"encoding/json"
	"sync"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
)

// A Kind is one kind of answer, with the labels, scale or schema of a task. It is
// safe for concurrent use.
type Kind interface {
	// Check refuses a format that is not valid. The other methods mean little then.
	Check() error
	// Traits describes the answers.
	Traits() Traits
	// Reader reads one answer.
	Reader() *answer.Reader

	// Prompts returns the default prompts. With direct they ask for the answer alone.
	Prompts(direct bool) prompt.Prompts
	// Demands returns what prompts add to a question, such as its labels and their
	// descriptions. The schema is left to [DemandSchema].
	Demands(descriptions map[string]string) string

	// Grade reports whether an answer is the known one. ok is false if the known
	// answer is none that could be given, or holds only free fields.
	Grade(question string, given Given, known string) (right, ok bool)

	// allowed says, in a prompt's words, which answers a restatement may give.
	allowed(question string) string
	// counter returns a new counter for one vote.
	counter(Setup) Counter
}

// Of returns the kind that a format asks for. Free names the fields of a record
// that cast no vote. It is cheap: nothing is compiled until it is needed.
func Of(f answer.Format, free []string) Kind {
	b := newBase(f, free)
	switch {
	case f.Kind == answer.JSON || hasSchema(f):
		return records{b}
	case f.Kind == answer.Prose:
		return prose{b}
	case f.Multi:
		return set{labels{short{b}}}
	case len(f.Choices) > 0:
		return labels{short{b}}
	case f.Scale != "":
		return scale{short{b}}
	case b.format.Kind == answer.Auto:
		return auto{short{b}}
	}
	return short{b}
}

// Traits are what the rest of the program may know of a kind.
type Traits struct {
	// Wants tells a person what to give, as in "a number".
	Wants string
	// Labels are the answers that a person picks from, if there are few and all
	// questions share them.
	Labels []string

	// Closed says that each question allows one answer from a list.
	Closed bool
	// Lettered says that this list is the question's own options, by their letters.
	Lettered bool
	// Undecided says that the format leaves the kind to the replies.
	Undecided bool
	// Number, Date and Expression say that an answer is one, which a table may
	// spell in its own way.
	Number, Date, Expression bool
	// Units says that an answer may be a number with words.
	Units bool
	// Text says that an answer is some words, to be taken as they are typed.
	Text bool
	// Set says that an answer is any number of the Labels, as a JSON array.
	Set bool
	// Rated says that an answer is a rating on a scale.
	Rated bool
	// Record says that an answer is a JSON value, which has fields.
	Record bool
	// Prose says that an answer is a whole reply.
	Prose bool

	// Classes says that answers may recur across questions, so that a table of
	// their confusions can tell something.
	Classes bool
	// Plurality says that the answer given most often wins.
	Plurality bool
}

// TraitsOf returns the traits of the kind that a format asks for.
func TraitsOf(f answer.Format) Traits { return Of(f, nil).Traits() }

// A Comparison is a way to compare replies.
type Comparison string

// The ways to compare.
const (
	ByValue  Comparison = "value"  // by one value from each
	ByFields Comparison = "fields" // by the fields of a record, or the labels of a set
	ByWords  Comparison = "words"  // by shared words, which shows like wording and not truth
)

// Given is the answer of a vote, with what grading must know of that vote.
type Given struct {
	// Answer has its unit, if it is a number with words.
	Answer string
	// Sentence is the one that Answer was taken out of, if that says more.
	Sentence string
	Compared Comparison
	// Ungraded lists the free and text fields of Answer, by JSON Pointer.
	Ungraded []string
}

// base has what all kinds share.
type base struct {
	format answer.Format
	free   []string
	reader func() (*answer.Reader, error)
}

func newBase(f answer.Format, free []string) base {
	f = Resolve(f)
	return base{format: f, free: free, reader: sync.OnceValues(func() (*answer.Reader, error) { return newReader(f) })}
}

func newReader(f answer.Format) (*answer.Reader, error) {
	if f.Kind == answer.JSON && f.Choices == nil && !f.Multi && f.Scale == "" && f.Pattern == "" {
		schema, err := record.Compile(f.Schema) // which remembers it
		return schema.Reader, err
	}
	return answer.NewReader(f)
}

// anyShort reads any short answer. Its format is valid.
var anyShort, _ = answer.NewReader(answer.Format{})

func (b base) Reader() *answer.Reader {
	reader, err := b.reader()
	if err != nil {
		return anyShort
	}
	return reader
}

func (b base) Check() error {
	if err := b.checkFormat(); err != nil {
		return err
	}
	if len(b.free) > 0 {
		return llm.Refuse("free", "names fields of a record; give a schema or the kind json, or leave it out")
	}
	return nil
}

func (b base) checkFormat() error {
	if _, err := b.reader(); err != nil {
		return llm.Refuse("", "%v", err)
	}
	return nil
}

func (base) Demands(map[string]string) string { return "" }

// asking returns the prompts that ask for what is wanted, such as "the number".
func asking(wanted string, direct bool) prompt.Prompts {
	if direct {
		return prompt.Direct(wanted)
	}
	return prompt.StepByStep(wanted)
}

// jsonList returns texts as a JSON array.
func jsonList(texts []string) string {
	list, _ := json.Marshal(texts) // texts can be encoded
	return string(list)
}
