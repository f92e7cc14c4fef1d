package kind

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/llm"
)

// A toolCounter settles first whether to call tools and which, and then
// compares as records the arguments of the replies that made that choice.
type toolCounter struct {
	setup    Setup
	tools    map[string]func() record.Shape // those on offer, each compiled when first called
	required bool                           // a reply must call one
	groups   map[string]*recordCounter      // by the tools called

	// The replies that call no tool are counted by content if they must be JSON, and
	// otherwise their copies are counted by texts.
	content *recordCounter
	texts   autoCounter
	copies  []*Ballot
}

// A toolCall is one call in an answer.
type toolCall struct {
	Arguments json.RawMessage `json:"arguments"`
	Name      string          `json:"name"`
	key       string          // of the arguments that are not free
}

// noCall is the answer of a reply that could have called a tool and chose not to.
var noCall = answer.Answer{Text: "[]", Key: "no tool calls"}

func newToolCounter(k records, s Setup) *toolCounter {
	schemas, required := llm.Tools(s.Conversation)
	c := &toolCounter{
		setup:    s,
		tools:    map[string]func() record.Shape{},
		required: required,
		groups:   map[string]*recordCounter{},
	}
	for name, text := range schemas {
		c.tools[name] = sync.OnceValue(func() record.Shape {
			// A schema that cannot be compiled is the service's to judge, and checks nothing here.
			schema, _ := record.Compile(text)
			return record.Shape{Schema: schema, Free: k.free}
		})
	}

	if _, wantsJSON := llm.WantsJSON(s.Conversation); wantsJSON {
		c.content = k.recordCounter(s)
		c.groups[""] = c.content
	} else {
		s.AsIs = true // nothing asked for a short answer
		c.texts = newAutoCounter(auto{short{newBase(answer.Format{}, k.free)}}, s)
	}
	return c
}

func (c *toolCounter) Read(b *Ballot) {
	switch {
	case len(b.ToolCalls) > 0:
		c.readCalls(b)
	case c.required:
	case c.content != nil:
		c.content.Read(b)
	case b.visible() != "":
		b.vote(noCall)
	}
}

// readCalls has b vote for the names and arguments of its calls, as a JSON array.
// Calls made together have no order, so they are sorted. It stays invalid if one is
// of a tool not on offer, or breaks its tool's schema.
func (c *toolCounter) readCalls(b *Ballot) {
	var list []toolCall
	calls := slices.Clone(b.ToolCalls)
	for i, made := range calls {
		written := cmp.Or(made.Arguments, "{}")
		if c.tools[made.Name] == nil || !json.Valid([]byte(written)) {
			return
		}
		shape := c.tools[made.Name]()
		canonical, _ := shape.Schema.Reader.Read("", written)
		arguments, ok := shape.Schema.Prune(canonical.Text)
		fields := shape.Split(arguments, "")
		if !ok || !fields.Valid() {
			return
		}
		if arguments != canonical.Text {
			calls[i].Arguments = arguments
		}
		key := record.NewTable(fields).Key(fields)
		list = append(list, toolCall{Arguments: json.RawMessage(arguments), Name: made.Name, key: key})
	}

	slices.SortStableFunc(list, func(a, b toolCall) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.key, b.key))
	})
	text, _ := json.Marshal(list) // its arguments are valid
	all, _ := record.Any.Reader.Read("", string(text))
	b.vote(all)
	b.calls = calls
}

// split returns the arguments of all the calls in an answer as one record.
func (c *toolCounter) split(calls string) record.Record {
	var list []toolCall
	_ = json.Unmarshal([]byte(calls), &list) // readCalls wrote it
	var all record.Record
	for i, made := range list {
		all.Join(c.tools[made.Name]().Split(string(made.Arguments), fmt.Sprintf("/%d/arguments", i)))
	}
	return all
}

// toolsCalled is equal for replies that call the same tools equally often.
func toolsCalled(b *Ballot) string {
	var names []string
	for _, made := range b.ToolCalls {
		names = append(names, strconv.Quote(made.Name))
	}
	slices.Sort(names)
	return strings.Join(names, "")
}

func (c *toolCounter) Count(ballots []*Ballot, judge Judge) Lead {
	choices := commonest(ballots, toolsCalled)
	if len(choices) == 0 {
		return Lead{}
	}
	groups := map[string][]*Ballot{}
	for _, b := range valid(ballots) {
		names := toolsCalled(b)
		groups[names] = append(groups[names], b)
	}

	var l Lead
	chosen := toolsCalled(choices[0])
	rival := 0
	for _, names := range slices.Sorted(maps.Keys(groups)) {
		within := c.countGroup(names, groups[names], judge)
		if names == chosen {
			l = within
		} else {
			rival = max(rival, len(groups[names]))
		}
	}
	if len(l.Holders) == 0 {
		return c.Count(ballots, judge) // the chosen replies have too many fields, and are now invalid
	}
	if chosen == "" && c.content == nil {
		l = c.byText(l, judge)
	}

	agreeing := len(groups[chosen])
	l.Firm.Second = max(l.Firm.Second, rival)
	l.Firm.Margin = min(l.Firm.Margin, agreeing-rival)
	l.Tie = l.Tie || len(choices) > 1
	if l.Agreeing == nil {
		l.Agreeing = map[string]int{}
	}
	for i := range l.Winner.ToolCalls {
		l.Agreeing[fmt.Sprintf("/%d/name", i)] = agreeing
	}
	return l
}

// countGroup counts the replies that called the same tools.
func (c *toolCounter) countGroup(names string, group []*Ballot, judge Judge) Lead {
	if names == "" && c.content == nil {
		return plurality(group)
	}
	if c.groups[names] == nil {
		c.groups[names] = newRecordCounter(c.setup, c.split)
	}
	l := c.groups[names].Count(group, judge)
	l.Key = names + l.Key
	for _, b := range group {
		b.Key = names + b.Key
	}
	return l
}

// byText lets the texts of the replies that called no tool choose the one to
// return, and the confidence. That they called none says nothing of those.
func (c *toolCounter) byText(l Lead, judge Judge) Lead {
	for _, b := range l.Holders[len(c.copies):] {
		text := &Ballot{Reply: b.Reply, Index: b.Index, Question: b.Question}
		c.texts.Read(text)
		if text.reading.Outcome != answer.Sure && text.form == shortForm {
			text.form = proseForm // nothing is guessed, and a refusal is a reply too
		}
		c.copies = append(c.copies, text)
	}

	texts := c.texts.Count(c.copies, judge)
	l.Agreeing = map[string]int{"": len(l.Holders)}
	l.Winner = l.Holders[slices.Index(c.copies, texts.Winner)]
	l.Holders = []*Ballot{l.Winner}
	l.Support = texts.Support
	l.weights = map[int]float64{}
	for _, b := range c.copies {
		l.weights[b.Index] = texts.supportOf(b)
	}
	if texts.Compared == ByWords {
		l.Compared = ByWords
	}
	l.Warnings = append(l.Warnings,
		"the vote was for calling no tool; the reply and the confidence come from comparing the texts")
	return l
}
