package mirror

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/learn"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
)

// The default and the limit of [Settings.Shots].
const (
	defaultShots = 5
	maxShots     = 100
)

// An Example is a labelled row that is shown to the model.
type Example struct {
	// Row is its number in [Result.Examples]. In [NewExamples] it defaults to
	// the example's place in the list, from 1.
	Row int
	// Question is worded as a question would be, and Answer is the right answer to it.
	// The model is shown up to 2,000 bytes of each.
	Question, Answer string
}

// Examples are labelled rows, of which each question is shown those most like it.
// They never change, and are safe for concurrent use.
type Examples struct {
	list     []Example
	template prompt.Template
	index    *learn.Index
	digest   string

	mu      sync.Mutex
	allowed map[string]bool // formats, in JSON, that are known to allow every answer
}

// NewExamples indexes a list of examples, less any that repeats an earlier one.
//
// Template may be empty. Otherwise it is the one that worded the questions, as in
// "Is this spam? {body}", and its own words do not count toward their likeness.
// The error is an [*InputError].
func NewExamples(list []Example, template string) (*Examples, error) {
	wording, err := prompt.ParseTemplate(template)
	if err != nil {
		return nil, llm.Refuse("template", "%v", err)
	}
	if len(list) == 0 {
		return nil, llm.Refuse("examples", "are empty; give at least one")
	}

	e := &Examples{template: wording, allowed: map[string]bool{}}
	var cells []string
	seen := map[[2]string]bool{}
	hash := sha256.New()
	for i, example := range list {
		example.Row = cmp.Or(example.Row, i+1)
		example.Question = strings.TrimSpace(example.Question)
		example.Answer = strings.TrimSpace(example.Answer)
		if example.Question == "" || example.Answer == "" {
			return nil, llm.Refuse("examples", "lack a question or an answer in row %d; give both", example.Row)
		}
		content := [2]string{example.Question, example.Answer}
		if seen[content] {
			continue
		}
		seen[content] = true

		e.list = append(e.list, example)
		cells = append(cells, wording.Cells(example.Question))
		for _, text := range content {
			fmt.Fprintf(hash, "%d %s", len(text), text)
		}
	}
	e.digest = hex.EncodeToString(hash.Sum(nil))
	e.index = learn.NewIndex(cells)
	return e, nil
}

// Digest returns the SHA-256 of the examples' questions and answers, in hex.
// It stays the same from one release to the next.
func (e *Examples) Digest() string { return e.digest }

// Choose returns q with so many examples: those most like it, and the most alike last.
// A [Solver] does this by itself. Call it to hand a question to one that lacks the Examples.
func (e *Examples) Choose(q Question, shots int) Question {
	text := llm.Dialogue(q.Conversation)
	swapped := strings.TrimSpace(q.Swapped)
	givesAway := func(i int) bool {
		return q.Scored && (e.list[i].Question == text || e.list[i].Question == swapped)
	}

	q.ExamplesDigest = e.digest
	q.Examples = nil
	for _, match := range slices.Backward(e.index.Nearest(e.template.Cells(text), shots, givesAway)) {
		q.Examples = append(q.Examples, e.list[match.Row].cut(e.template))
	}
	return q
}

// cut returns the example within its budget. Template is the one that worded it.
func (e Example) cut(template prompt.Template) Example {
	e.Question = prompt.CutExample(template.Split(e.Question)...)
	e.Answer = prompt.CutExample(e.Answer)
	return e
}

// check refuses a format that does not allow the answer of every example. It remembers
// the formats that do, since a server resolves its Config for each request.
func (e *Examples) check(format answer.Format) error {
	const mostFormats = 64

	key, _ := json.Marshal(format) // it has been checked
	e.mu.Lock()
	known := e.allowed[string(key)]
	e.mu.Unlock()
	if known {
		return nil
	}

	allows := kind.AllowsKnown(format)
	for _, example := range e.list {
		if !allows(example.Question, example.Answer) {
			return llm.Refuse("examples", "have the answer %.60q in row %d, which is not %s; mend or remove it",
				example.Answer, example.Row, kind.TraitsOf(format).Wants)
		}
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.allowed) == mostFormats {
		clear(e.allowed)
	}
	e.allowed[string(key)] = true
	return nil
}

// resolveExamples returns c, whose other settings are in force, with those of its examples.
func (c Config) resolveExamples() (Config, error) {
	if c.Shots < 0 || c.Shots > maxShots {
		return c, llm.Refuse("shots", "must be from 1 to %d, not %d", maxShots, c.Shots)
	}
	if c.Examples != nil {
		const cure = "; give the same, or fit a new profile"
		switch {
		case c.Profile == nil:
			c.ExamplesDigest = c.Examples.digest
		case c.ExamplesDigest == "":
			return c, contradiction("examples", "without any")
		case c.ExamplesDigest != c.Examples.digest:
			return c, llm.Refuse("examples", "contradicts the profile, which was fitted with other examples"+cure)
		}
		if err := c.Examples.check(c.Format); err != nil {
			return c, err
		}
	}

	c.Shots = cmp.Or(c.Shots, defaultShots)
	if c.ExamplesDigest == "" {
		c.Shots = 0 // so that it sets no two equal votes apart
	}
	return c, nil
}

// withExamples returns q with the examples that it is to be shown, unless it has some.
func (c Config) withExamples(q Question) Question {
	if c.Examples == nil || q.Examples != nil || q.ExamplesDigest != "" {
		return q
	}
	return c.Examples.Choose(q, c.Shots)
}

// hasExamplesOf reports whether q has its examples as a vote under s would choose them,
// or has none if that vote has none.
func (q Question) hasExamplesOf(s Settings) bool {
	return q.ExamplesDigest == s.ExamplesDigest && len(q.Examples) <= s.Shots
}

// wordExamples returns what a prompt shows of the examples, or "" if there are none.
func wordExamples(examples []Example, k kind.Kind) string {
	var shown []prompt.Example
	for _, example := range examples {
		shown = append(shown, prompt.Example{Question: example.Question, Answer: kind.AsReply(k, example.Answer)})
	}
	return prompt.Examples(shown)
}

// exampleRows returns the number of each example that the question has.
func (q Question) exampleRows() []int {
	var rows []int
	for _, example := range q.Examples {
		rows = append(rows, example.Row)
	}
	return rows
}
