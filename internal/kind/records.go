package kind

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/kind/wording"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
)

// records is the kind of a JSON value. Replies agree if all their fields do, but
// for the free ones. Text fields are compared as prose, once the others have a winner.
type records struct{ base }

func (k records) Check() error {
	if err := k.checkFormat(); err != nil {
		return err
	}
	return k.checkFree()
}

// checkFree refuses names of free fields that cannot be the schema's.
func (b base) checkFree() error {
	const most = 1000
	switch {
	case len(b.free) == 0:
		return nil
	case len(b.free) > most:
		return llm.Refuse("free", "names %d fields; keep to %d", len(b.free), most)
	case slices.Contains(b.free, ""), len(b.free) > 1 && slices.Contains(b.free, record.None):
		return llm.Refuse("free", "must be the names of fields, or none alone")
	}
	if name, known := b.shape().Lacks(); name != "" {
		fields := strings.Join(known, ", ")
		return llm.Refuse("free", "names %.60q, which the schema lacks; its fields are %.200s", name, fields)
	}
	return nil
}

func (b base) shape() record.Shape {
	schema, _ := record.Compile(b.format.Schema) // Check reports one that is not valid
	return record.Shape{Schema: schema, Free: b.free}
}

func (records) Traits() Traits { return Traits{Wants: "JSON", Record: true, Plurality: true} }

func (records) Prompts(bool) prompt.Prompts { return prompt.JSON() }

// DemandSchema returns what prompts add to a question whose answer has a schema.
func DemandSchema(schema json.RawMessage) string {
	return "\n\nThe answer must follow this JSON Schema:\n" + string(schema)
}

func (records) allowed(string) string { return "the JSON value that it holds, unchanged" }

// Grade takes a record for right if all of its fields are.
func (k records) Grade(_ string, given Given, known string) (right, ok bool) {
	if known == "" {
		return false, false
	}
	if given.Compared == ByWords {
		return wording.Contains(textIn(given.Answer), textIn(known)), true
	}
	fields := k.shape().Grade(given.Answer, known, given.Ungraded)
	return allRight(fields), len(fields) > 0
}

// GradeFields says, by JSON Pointer, which fields of a known record an answer has
// right. It leaves out the free and text fields.
func GradeFields(f answer.Format, free []string, given Given, known string) map[string]bool {
	return newBase(f, free).shape().Grade(given.Answer, known, given.Ungraded)
}

func allRight(fields map[string]bool) bool {
	for _, right := range fields {
		if !right {
			return false
		}
	}
	return len(fields) > 0
}

// textIn returns the texts in a JSON value.
func textIn(value string) string {
	return record.Shape{Schema: record.Any}.Split(record.Canonical(value), "").Text()
}

func (k records) counter(s Setup) Counter {
	if llm.OffersTools(s.Conversation) {
		return newToolCounter(k, s)
	}
	return k.recordCounter(s)
}

func (k records) recordCounter(s Setup) *recordCounter {
	shape := k.shape()
	c := newRecordCounter(s, func(value string) record.Record { return shape.Split(value, "") })
	schema, wantsJSON := llm.WantsJSON(s.Conversation)
	c.kind = k
	c.schema = shape.Schema
	c.objectOnly = wantsJSON && schema == nil
	return c
}

type recordCounter struct {
	setup      Setup
	kind       Kind
	schema     *record.Schema // names the keys that vote
	objectOnly bool
	split      func(value string) record.Record
	records    map[*Ballot]record.Record
	texts      map[[2]string]*proseCounter // by which fields are text, and the key of the others
}

func newRecordCounter(s Setup, split func(value string) record.Record) *recordCounter {
	return &recordCounter{
		setup:   s,
		schema:  record.Any,
		split:   split,
		records: map[*Ballot]record.Record{},
		texts:   map[[2]string]*proseCounter{},
	}
}

func (c *recordCounter) Read(b *Ballot) {
	b.examine(c.kind)
	if c.objectOnly && !strings.HasPrefix(b.Answer, "{") {
		b.reading = answer.Reading{} // nor is it restated, which might give another sort of value
		b.Void()
	}
}

func (c *recordCounter) Count(ballots []*Ballot, judge Judge) Lead {
	ballots, table := c.tabulate(ballots)
	if len(ballots) == 0 {
		return Lead{}
	}
	for _, b := range ballots {
		b.Key = table.Key(c.records[b])
		b.variant = ""
	}

	var l Lead
	if table.IsProse() {
		l = c.textCounter(table, "").Count(ballots, judge)
	} else {
		l = c.countFields(ballots, table, judge)
	}
	l.Free = table.Free(c.records[l.Winner])
	l.Unwritten = l.Winner.pruned
	return l
}

func (c *recordCounter) countFields(ballots []*Ballot, table *record.Table, judge Judge) Lead {
	// Of tied records, the first that agrees most with all replies wins.
	best := slices.MaxFunc(commonest(ballots, keyOf), func(a, b *Ballot) int {
		return table.Backing(c.records[a]) - table.Backing(c.records[b])
	})
	l := leadOf(ballots, answer.Answer{Key: best.Key})
	l.Compared = ByFields
	l.Remark = func(majority, reply *Ballot) string {
		return prompt.Differences("fields", table.Differences(c.records[majority], c.records[reply]))
	}

	backers := l.Holders
	if table.HasText() {
		texts := c.textCounter(table, l.Key)
		l.Winner = texts.mostTypical(l.Holders, judge)
		for _, b := range l.Holders {
			if key := texts.keyOf(b, l.Winner); key != winnersKey {
				b.variant = key
			}
		}
		backers = only(l.Holders, func(b *Ballot) bool { return b.variant == "" })
	} else {
		l.Winner = commonest(l.Holders, func(b *Ballot) string { return table.Spelling(c.records[b]) })[0]
	}

	winner := c.records[l.Winner]
	l.Answer = l.Winner.said.Text
	l.Support = float64(len(backers))
	l.Text = table.TextFields(winner)
	l.Agreeing = table.Agreeing(winner)
	for _, pointer := range l.Text {
		l.Agreeing[pointer] = len(backers)
	}
	return l
}

// textCounter returns the counter of the text fields of the records with a key.
func (c *recordCounter) textCounter(table *record.Table, key string) *proseCounter {
	id := [2]string{table.TextPaths(), key}
	if c.texts[id] == nil {
		c.texts[id] = newProseCounter(c.setup, nil)
	}
	c.texts[id].textsOf = func(b *Ballot) map[string]string { return table.Texts(c.records[b]) }
	return c.texts[id]
}

// tabulate splits the valid ballots into fields, and returns those that stay valid.
func (c *recordCounter) tabulate(ballots []*Ballot) ([]*Ballot, *record.Table) {
	var all []record.Record
	for _, b := range valid(ballots) {
		if _, done := c.records[b]; !done {
			c.admit(b)
		}
		if b.Valid() {
			all = append(all, c.records[b])
		}
	}
	return valid(ballots), record.NewTable(all...)
}

// admit has a ballot vote for the fields that the schema names, and splits it into those.
func (c *recordCounter) admit(b *Ballot) {
	const tooMany = "a reply was over the limit of %d fields and cast no vote; ask for less at once"
	value, ok := c.schema.Prune(b.said.Text)
	if !ok || value == "{}" && c.schema.NamesFields() {
		b.Void()
		return
	}
	r := c.split(value)
	if !r.Valid() {
		b.Void()
		b.Warn(fmt.Sprintf(tooMany, record.MaxLeaves))
		return
	}
	c.records[b] = r
	b.pruned = value != b.said.Text
	b.vote(answer.Answer{Text: value, Key: b.said.Key})
	b.isRecord = true
	b.freeText = utf8.RuneCountInString(r.FreeText())
}
