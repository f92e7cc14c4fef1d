package kind

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/wording"
	"github.com/mirror/mirror/internal/prompt"
)

// prose is the kind of a whole reply. The reply most like the others in its words
// wins. Those that are alike to it count as votes for it, unless the model finds that
// they give another answer: wording cannot tell "safe" from "unsafe".
type prose struct{ base }

func (prose) Traits() Traits { return Traits{Wants: "a short answer", Prose: true} }

func (prose) Prompts(bool) prompt.Prompts { return prompt.Plain() }

func (prose) allowed(string) string { return briefly }

// Grade takes prose for right if it holds the words of the known answer, together and in order.
func (prose) Grade(_ string, given Given, known string) (right, ok bool) {
	return wording.Contains(given.Answer, known), known != ""
}

func (prose) counter(s Setup) Counter { return newProseCounter(s, wholeText) }

// A proseCounter compares replies by their texts, each of which has a name.
type proseCounter struct {
	question func() wording.Text // few votes under auto need it
	textsOf  func(*Ballot) map[string]string
	passages []*passage
	of       map[*Ballot]*passage
}

// wholeText returns the one text of a reply that is all prose.
func wholeText(b *Ballot) map[string]string { return map[string]string{"": b.visible()} }

// winnersKey is that of the replies that are alike to the winner.
const winnersKey = "prose"

func newProseCounter(s Setup, textsOf func(*Ballot) map[string]string) *proseCounter {
	question := sync.OnceValue(func() wording.Text { return wording.Question(s.Conversation.Text()) })
	return &proseCounter{question: question, textsOf: textsOf, of: map[*Ballot]*passage{}}
}

func (c *proseCounter) Read(b *Ballot) { b.vote(answer.Answer{Text: b.visible()}) }

func (c *proseCounter) Count(ballots []*Ballot, judge Judge) Lead {
	voting := valid(ballots)
	if len(voting) == 0 {
		return Lead{}
	}
	winner := c.mostTypical(voting, judge)
	best := c.of[winner]
	tie := false
	weights := map[int]float64{}
	support := 0.0
	byWording := slices.ContainsFunc(c.passages, func(p *passage) bool { return p.unchecked })
	for _, b := range voting {
		b.Key = c.keyOf(b, winner)
		tie = tie || b.Key != winnersKey && c.of[b].sum > best.sum-rounding
		if b.Key == winnersKey || byWording { // else a reply that denies the winner would back it
			weights[b.Index] = best.likeness[c.of[b]]
			support += weights[b.Index]
		}
	}

	l := leadOf(voting, answer.Answer{Text: winner.Answer, Key: winnersKey})
	backers := only(l.Holders, func(b *Ballot) bool { return b != winner })
	l.Winner = winner
	l.Holders = []*Ballot{winner}
	l.Support = support
	l.weights = weights
	l.Tie = tie
	l.Compared = ByWords
	if len(backers) > 1 && !c.anyAlike(backers) {
		l.Warnings = append(l.Warnings, "the replies that are like the winner are unlike each other, "+
			"so it may say very little, or several things; read them")
	}
	return l
}

// rounding is how far two sums of likenesses may differ and still be equal.
const rounding = 1e-9

// mostTypical returns the first ballot that is most like the others.
func (c *proseCounter) mostTypical(ballots []*Ballot, judge Judge) *Ballot {
	for _, b := range ballots {
		if c.of[b] == nil {
			c.add(b, judge)
		}
	}
	winner := ballots[0]
	for _, b := range ballots {
		if c.of[b].sum > c.of[winner].sum+rounding {
			winner = b
		}
	}
	return winner
}

// keyOf returns the key of a ballot in a vote that winner leads.
func (c *proseCounter) keyOf(b, winner *Ballot) string {
	if c.of[winner].likeness[c.of[b]] >= wording.Alike {
		return winnersKey
	}
	return "prose " + strconv.Itoa(c.of[b].kin.index)
}

// add compares a new reply with each before it.
func (c *proseCounter) add(b *Ballot, judge Judge) {
	p := newPassage(b.Index, c.textsOf(b), c.question())
	for _, q := range c.passages {
		p.likeness[q] = p.likenessInWords(q)
	}
	c.placeInGroup(p, b, judge)

	for _, q := range c.passages {
		if p.likeness[q] >= wording.Alike && p.group != q.group && !p.unchecked && !q.unchecked {
			p.likeness[q] = 0 // like words, for another answer
		}
		q.likeness[p] = p.likeness[q]
		p.sum += p.likeness[q]
		q.sum += p.likeness[q]
		if p.likeness[q] >= wording.Alike && q.kin == q && p.kin == p {
			p.kin = q
		}
	}
	c.passages = append(c.passages, p)
	c.of[b] = p
}

// placeInGroup puts p with the passages that give the same answer. It could join any
// group that has one like it, and is compared with the first of each, likeliest first.
func (c *proseCounter) placeInGroup(p *passage, b *Ballot, judge Judge) {
	var groups []*passage
	nearest := map[*passage]float64{} // by group
	for _, q := range c.passages {
		if p.spelling == q.spelling && !wording.MayDiffer(p.shown, q.shown) {
			p.group = q.group
			p.unchecked = q.unchecked
			return
		}
		if p.likeness[q] >= wording.Alike {
			if nearest[q.group] == 0 {
				groups = append(groups, q.group)
			}
			nearest[q.group] = max(nearest[q.group], p.likeness[q])
		}
	}

	slices.SortStableFunc(groups, func(a, b *passage) int { return cmp.Compare(nearest[b], nearest[a]) })
	for _, first := range groups[:min(len(groups), maxComparisons)] {
		switch judge(first.shown, p.shown, b) {
		case Same:
			p.group = first
			return
		case Unasked:
			p.unchecked = true
			return
		}
	}
}

// anyAlike reports whether any two of ballots are alike.
func (c *proseCounter) anyAlike(ballots []*Ballot) bool {
	for i, a := range ballots {
		for _, b := range ballots[:i] {
			if c.of[a].likeness[c.of[b]] >= wording.Alike {
				return true
			}
		}
	}
	return false
}

// A passage is the texts of one reply, among those compared.
type passage struct {
	index    int
	texts    map[string]wording.Text
	shown    string // to a judge
	spelling string // equal for passages that are the same in their words

	group     *passage // the first that gives the same answer
	unchecked bool     // no judge could be asked, so it goes by its wording

	likeness map[*passage]float64 // to each one
	sum      float64              // of those to the others
	kin      *passage             // the earliest that it is alike to, and that is alike to none before
}

func newPassage(index int, texts map[string]string, question wording.Text) *passage {
	p := &passage{index: index, texts: map[string]wording.Text{}}
	p.group = p
	p.kin = p
	p.likeness = map[*passage]float64{p: 1}

	var shown, spelling []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		p.texts[name] = wording.Read(text, question)
		spelling = append(spelling, name, wording.Key(text))
		if name != "" {
			text = strings.TrimPrefix(name, "/") + ": " + text
		}
		shown = append(shown, text)
	}
	p.shown = strings.Join(shown, "\n")
	p.spelling = strings.Join(spelling, "\x00")
	return p
}

// likenessInWords returns that of the two texts of one name that are least alike.
func (p *passage) likenessInWords(q *passage) float64 {
	if p.spelling == q.spelling {
		return 1
	}
	if len(p.texts) != len(q.texts) {
		return 0
	}
	least := 1.0
	for name, text := range p.texts {
		least = min(least, wording.Likeness(text, q.texts[name]))
	}
	return least
}
