package kind

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/llm"
)

// A mass is the probability of each label, as far as one reply shows it. A reply
// lists the tokens that the model might have written at each place, but not what
// would have followed them. So where such a token begins several labels, its
// probability is only known to be shared among them.
type mass struct{ known, shared []float64 }

func newMass(labels int) mass {
	return mass{known: make([]float64, labels), shared: make([]float64, labels)}
}

func meanOf(all []mass, labels int) mass {
	mean := newMass(labels)
	for _, m := range all {
		for i := range labels {
			mean.known[i] += m.known[i] / float64(len(all))
			mean.shared[i] += m.shared[i] / float64(len(all))
		}
	}
	return mean
}

func (m mass) best() int { return slices.Index(m.known, slices.Max(m.known)) }

// ranked reports whether the best label stays so however the shared probability falls.
func (m mass) ranked() bool {
	best := m.best()
	for i := range m.known {
		if i != best && m.shared[i] > 0 && m.known[i]+m.shared[i] > m.known[best] {
			return false
		}
	}
	return true
}

// weigh returns the mass that a reply gives to folded labels, or why it gives
// none. Written is the label that the reply reads as, or -1. Nothing is scaled up,
// so what went elsewhere counts against every label. The mass is all 0 if labels got
// under half.
func weigh(r llm.Reply, labels []string, written int) (m mass, unclear string) {
	if unclear := whyUnusable(r, labels); unclear != "" {
		return mass{}, unclear
	}

	w := weighing{labels: labels, mass: newMass(len(labels)), path: 1}
	for _, token := range r.Logprobs {
		w.follow(token)
		if w.settled() {
			break
		}
	}
	// "No idea" opens with a label, and is none. A reply that was cut inside a label reads as none.
	spellsOne := slices.ContainsFunc(w.open, func(i int) bool { return opensWith(fold(w.text), labels[i]) })
	if slices.Contains(w.open, written) || r.Unfinished == "length" && !spellsOne {
		w.credit(w.path, w.open)
	}

	if w.onLabels < 0.5 {
		return newMass(len(labels)), ""
	}
	return w.mass, ""
}

// whyUnusable returns the warning for a reply whose log-probabilities tell nothing, or "".
func whyUnusable(r llm.Reply, labels []string) string {
	if len(r.Logprobs) == 0 { // then it would not help to stop any thinking
		return noLogprobs
	}
	text := fold(strings.TrimSpace(r.Text))
	if r.ReasoningTokens > 0 || strings.TrimSpace(r.Reasoning) != "" || text != fold(answer.Visible(r.Text)) {
		return thoughtFirst
	}

	var tokens strings.Builder
	for _, t := range r.Logprobs {
		tokens.WriteString(t.Text)
	}
	spelled := fold(tokens.String())
	spellsReply := strings.HasPrefix(spelled, fold(firstLine(r.Text))) || strings.HasPrefix(text, spelled)
	withheld := r.Unfinished != "" && r.Unfinished != "length"
	if withheld || text == "" || slices.Contains(labels, "") || !plausible(r.Logprobs) || !spellsReply {
		return noLogprobs
	}
	return ""
}

// A weighing follows a reply token by token, and credits each turn not taken to
// the labels that it would have led to.
type weighing struct {
	mass
	labels   []string
	onLabels float64

	text         string  // of the tokens followed
	path         float64 // its probability
	midCharacter bool    // the last token may be a part of one
	open         []int   // the labels that it can still become
}

func (w *weighing) follow(token llm.Token) {
	rivals := rivalsOf(token)
	listed := append(slices.Clip(rivals), token)

	next := fold(w.text + token.Text)
	taken := math.Exp(token.Logprob)
	for _, rival := range rivals {
		p := math.Exp(rival.Logprob)
		turn := fold(w.text + rival.Text)
		if turn == next && isWhole(rival) && isWhole(token) { // another spelling
			taken += p
		} else if !w.opensSentence(turn) && !strings.ContainsRune(rival.Text, utf8.RuneError) {
			w.credit(w.path*p, w.fitting(rival, listed))
		}
	}

	w.open = w.fitting(token, listed)
	w.path *= taken
	w.text += token.Text
	w.midCharacter = token.Text == "" && w.open == nil
}

// rivalsOf returns the likeliest tokens at a place, without the one that was written.
// Several may have its text, so it is the one of those that is as likely.
func rivalsOf(token llm.Token) []llm.Token {
	own := -1
	distance := func(i int) float64 { return math.Abs(token.Top[i].Logprob - token.Logprob) }
	for i, t := range token.Top {
		if t.Text == token.Text && (own < 0 || distance(i) < distance(own)) {
			own = i
		}
	}
	if own < 0 {
		return token.Top
	}
	return slices.Concat(token.Top[:own], token.Top[own+1:])
}

// isWhole reports whether a token shows its characters. Servers write a part of a
// character as nothing or as U+FFFD, so that unlike parts look the same.
func isWhole(t llm.Token) bool { return t.Text != "" && !strings.ContainsRune(t.Text, utf8.RuneError) }

// settled reports whether the text so far has gone past the end of one label, or can
// become none. The token after a label counts, as its rivals may make "C" into "C#".
func (w *weighing) settled() bool {
	text := fold(w.text)
	if text == "" || w.midCharacter {
		return false
	}
	if len(w.open) != 1 {
		return w.open == nil
	}
	rest, isSpelled := strings.CutPrefix(text, w.labels[w.open[0]])
	return isSpelled && rest != ""
}

// opensSentence reports whether text is a word such as "the", which opens a
// sentence more likely than a label such as "theft".
func (w *weighing) opensSentence(text string) bool {
	opensLabel := func(label string) bool { return opensWith(label, text) }
	return commonWord.MatchString(text) && !slices.ContainsFunc(w.labels, opensLabel)
}

func (w *weighing) credit(p float64, labels []int) {
	if len(labels) == 0 {
		return
	}
	w.onLabels += p
	if len(labels) == 1 {
		w.known[labels[0]] += p
		return
	}
	for _, i := range labels {
		w.shared[i] += p
	}
}

// fitting returns the labels that the reply can still be if token comes next.
// Listed are the token's rivals.
func (w *weighing) fitting(token llm.Token, listed []llm.Token) []int {
	text := fold(w.text + token.Text)
	var begun []int
	whole := -1
	for i, label := range w.labels {
		switch {
		case text != "" && token.Text != "" && len(label) > len(text) && strings.HasPrefix(label, text):
			begun = append(begun, i)
		case opensWith(text, label) && (whole < 0 || len(label) > len(w.labels[whole])):
			whole = i
		}
	}
	if whole < 0 {
		return begun
	}

	// Where 10 is a token of its own, 1 is not how the model begins it.
	begun = slices.DeleteFunc(begun, func(i int) bool {
		return slices.ContainsFunc(listed, func(t llm.Token) bool { return fold(w.text+t.Text) == w.labels[i] })
	})
	return append(begun, whole)
}

// opensWith reports whether s begins with the given words, and they end there.
func opensWith(s, words string) bool {
	rest, ok := strings.CutPrefix(s, words)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLetter(next) && !unicode.IsDigit(next) && next != '+' && next != '#'
}

// plausible reports whether tokens carry real probabilities. Some services fill
// in 0 for the token written, and nothing or -9999 for the rest.
func plausible(tokens []llm.Token) bool {
	informative := false
	for _, t := range tokens {
		sum := 0.0
		for _, rival := range t.Top {
			sum += math.Exp(rival.Logprob)
			informative = informative || rival.Logprob < 0 && rival.Logprob > -9999
		}
		if !(t.Logprob < 1e-3 && sum < 1.05) {
			return false
		}
		informative = informative || t.Logprob < 0
	}
	return informative
}

var (
	markup     = regexp.MustCompile("^(?:[\\s\"'`*(\\[]|</?think>)+")
	joiner     = regexp.MustCompile(`([\pL\pN])[-_ ]+`)
	commonWord = regexp.MustCompile(`^(?:the|this|that|there|an?|as|i|i[fnst]|to|so|we|he|here|you)$`)
)

// fold returns what the spellings of a label have in common.
func fold(s string) string {
	return joiner.ReplaceAllString(strings.ToLower(markup.ReplaceAllString(s, "")), "$1 ")
}

func firstLine(reply string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(answer.Visible(reply)), "\n")
	return line
}
