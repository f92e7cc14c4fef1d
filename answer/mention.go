package answer

// This file guesses at the answer in a text that is more than an answer, and tells
// the texts that give none: hedges, bounds and denials.

import (
	"regexp"
	"slices"
	"strings"
)

// A mention is a value that a text names. Its Outcome is None if the value is
// impossible or not allowed.
type mention struct {
	Reading
	start, end int
	denied     bool
}

// values returns those of the kind that plain text names, in order.
func (q *query) values(s string) []mention {
	var all []mention
	switch {
	case q.labels != nil:
		all = q.labelsIn(s)
	case q.kind == Choice:
		all = q.optionsIn(s)
	case q.kind == YesNo:
		all = verdictsIn(s)
		for i, m := range all {
			all[i].Reading = m.unsureIf(q.mayReverse(s[m.start:m.end]))
		}
	case q.kind == Date:
		all = q.dates(s)
	default:
		all = q.numbers(s)
	}
	if q.closed() {
		all = joinRepeats(s, all)
	}

	from := 0
	for i := range all {
		m := &all[i]
		before := s[max(from, m.start-120):m.start]
		continuesDenial := i > 0 && all[i-1].denied && alternative.MatchString(before) // "not A or B"
		m.denied = continuesDenial || q.isDenied(before, clip(s[m.end:], 120))
		from = m.end
	}

	// A denial may be a value too, as "not spam" is.
	for i, m := range all {
		if m.denied && q.closed() && !rejection.MatchString(clip(s[m.end:], 120)) {
			if other := q.opposite(m.Text); other.Outcome == Sure {
				all[i] = mention{Reading: other.asGuess(), start: m.start, end: m.end}
			}
		}
	}
	return all
}

// joinRepeats makes one mention of a value that is named twice in a row, as in "B) Neon".
func joinRepeats(s string, all []mention) []mention {
	var joined []mention
	for _, m := range all {
		last := len(joined) - 1
		if last >= 0 && joined[last].Key == m.Key && strings.Trim(s[joined[last].end:m.start], ` ).:*"(-$`) == "" {
			joined[last].end = m.end
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}

var (
	// Only such words stand between a negation and what it denies.
	denialGap = setOf("a an the really very be considered as at all necessarily is it this that s of to do with " +
		"about related for any in from but consider think believe say call seem appear look like contain classify " +
		"label option choice sign way quite particularly message text review comment email post issue case " +
		"question problem matter es")
	// rejection matches what follows a choice that is ruled out, and markedNo one that is said not to apply.
	rejection = regexp.MustCompile(`^[*"') ]*(?:-free|\?|(?:is|are|was|does|would)(?: not|n't)|can(?:not|'t) be|` +
		`(?:is|can be) (?:wrong|incorrect|unlikely|absent|excluded|ruled out)|değil|では(?:あり|ない)|[이가] 아[니닙])`)
	markedNo = regexp.MustCompile(`(?i)^[*"' ]*[-:=|(][*"' ]*(?:(?:does )?not \w+|no|false|0|absent|n/a)[*"' ]*` +
		`(?:$|[,;}|()\n]|\.(?:$|\s))`)
)

// isDenied reports whether the words before or after a value deny it.
func (q *query) isDenied(before, after string) bool {
	if endsInEmptyBox.MatchString(before[max(0, len(before)-12):]) {
		return true
	}
	if !q.closed() {
		return lastWord(before) == "not"
	}
	if after != "" && (rejection.MatchString(after) || q.labels != nil && markedNo.MatchString(after)) {
		return true
	}
	if strings.HasSuffix(before, "不是") || hasSuffix(before, "un-") {
		return true
	}
	if !negations.anyIn(before) {
		return false
	}
	for _, w := range slices.Backward(slices.Collect(words(lastClause(before)))) {
		if !denialGap.has(w) {
			return negations.has(w)
		}
	}
	return false
}

// guess reads plain text that names the values all. The reading is None if the text
// hedges, bounds or denies them, and otherwise unsure. A statement's answer comes first in it.
func (q *query) guess(s string, all []mention, stated bool) Reading {
	if !q.closed() && q.isBound(s) {
		return invalid
	}
	leads := stated && !all[0].denied && countWords(s[:all[0].start]) <= 2
	if q.kind == Number && resultAt(firstClause(dropAside(s))) >= 0 {
		leads = false // the result of a sum comes last
	}

	for i := 1; i < len(all) && (i == 1 || !leads); i++ {
		a, b := all[i-1], all[i]
		if a.Key != b.Key && !a.denied && q.isOffered(s, a, b, leads) {
			return invalid
		}
	}
	all = slices.DeleteFunc(slices.Clone(all), func(m mention) bool { return m.denied })
	if len(all) == 0 {
		return invalid
	}

	m := all[0]
	if !leads {
		m = q.likeliest(s, all)
	}
	if q.kind == Number {
		m.Reading = q.guessWords(s, m, stated && m == all[0] && len(stems(s[:m.start])) <= 2)
	}
	return m.within(s, m.start, m.end).asGuess()
}

var alternative = regexp.MustCompile(`(?i)^[\s*"'$%()\[\]]*` +
	`(?:[,;/&|+]|,?\s*\(?(?:or|and|nor|and/or|as well as|oder|und|ou|et|o|y|e|или|и|或者?|和|と|または|또는|및))` +
	`(?:[\s*"'$(\[]|\b(?:an?|the|option|maybe|perhaps|possibly|also)\b)*$`)

// isOffered reports whether b is put forward beside a, as in "spam or ham", and is
// neither the start of a reason nor the same amount put in another way. Outside a
// statement that opens with them, numbers are often listed for other ends.
func (q *query) isOffered(s string, a, b mention, leads bool) bool {
	between := s[a.end:b.start]
	after := strings.TrimLeft(s[b.end:], `*"')`)
	isEither := mentions(between, "or", "oder", "ou", "o") || strings.ContainsAny(between, "/或")

	if !q.closed() {
		link := strings.Trim(between, " *$%")
		previous := lastWord(s[:a.start])
		switch {
		case link == "and" && previous == "between", leads && (link == "-" || link == "to" && previous != "from"):
			return true
		case isEither:
			return alternative.MatchString(between) && startsWith(between, "%") == startsWith(after, "%")
		case !leads:
			return false
		}
	}

	next := firstWord(after)
	if strings.TrimSpace(between) == "" {
		return q.closed() && next == "" && len(a.Text) == 1 && len(b.Text) == 1 // "A C"
	}
	goesOn := next != "" && !connectives[next] && !startsWith(next, "or", "and", "are", "both", "apply")
	return alternative.MatchString(between) && (isEither || !goesOn)
}

// likeliest guesses which of the rival values in a sentence is its answer.
func (q *query) likeliest(s string, all []mention) mention {
	prefer := func(good func(mention) bool) {
		if len(all) > 1 && slices.ContainsFunc(all, good) {
			all = slices.DeleteFunc(all, func(m mention) bool { return !good(m) })
		}
	}
	result := resultAt(s)
	prefer(func(m mention) bool { return q.closed() || m.start > result })
	prefer(func(m mention) bool { return q.closed() || hasDigit(s[m.start:m.end]) })
	prefer(func(m mention) bool { return strings.HasSuffix(s[:m.start], "**") })
	prefer(func(m mention) bool { return !q.gives(m) })
	prefer(func(m mention) bool { return q.counts(firstWord(s[m.end:])) })

	clause := firstClause(s)
	prefer(func(m mention) bool { return m.start < len(clause) && lastWord(s[:m.start]) != "than" })
	return all[len(all)-1]
}

// resultAt returns the place of the last sign in s that leads to a result, or -1.
func resultAt(s string) int {
	return max(strings.LastIndexAny(s, "=≈"), strings.LastIndex(s, `\approx`))
}

// gives reports whether the question itself has the number or date of m.
func (q *query) gives(m mention) bool {
	if q.closed() || m.Key == "" {
		return false
	}
	given := &q.givenNumbers
	if q.kind == Date {
		given = &q.givenDates
	}
	all := given.get(func() []mention {
		return q.withoutReply().values(plain(clip(q.question, maxStatement)))
	})
	return slices.ContainsFunc(all, func(given mention) bool { return given.Key == m.Key })
}

// around returns s without the values that it names.
func around(s string, all []mention) string {
	var rest strings.Builder
	from := 0
	for _, m := range all {
		rest.WriteString(s[from:m.start] + "…")
		from = m.end
	}
	return rest.String() + s[from:]
}
