package answer

// This file reads a list of labels, for [Format.Multi].

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	itemSeparator = regexp.MustCompile(`,? (?:and|&) |[,;|\n、，；]`)
	noLabelWords  = setOf("none nothing no label labels tag tags of the these them above apply applies")
)

// statedSet reads a list of labels that starts with text and may go on in the lines
// after it. It is sure only if the list is all labels, and what follows names no other.
func (q *query) statedSet(text, after string) Reading {
	isCut := len(after) > maxStatement
	after = clip(after, maxStatement)
	list, rest := q.cutList(text, after)

	r := q.wholeSet(list)
	switch {
	case r.Outcome == None && !q.endsAtGap(text, after):
		return r
	case r.Outcome == None:
	case r.Outcome != absent && !isCut && !q.addsLabel(rest, r):
		return r
	case declines(list):
		return invalid
	}
	return q.guessSet(plain(text + "\n" + after))
}

// endsAtGap reports whether a list is all labels up to a blank line, after which other matter may begin.
func (q *query) endsAtGap(text, after string) bool {
	if text == "" { // the list has yet to begin
		after = strings.TrimLeft(after, "\r\n")
	}
	before, _, found := strings.Cut(after, "\n\n")
	list, _ := q.cutList(text, before)
	return found && q.wholeSet(list).Key != ""
}

// cutList extends a list by the lines that may be its items: those with a bullet, and
// those that are labels or look like one. It returns the list and what follows it.
func (q *query) cutList(list, after string) (string, string) {
	for line := range strings.Lines(after) {
		mark := bullet.FindString(line)
		item := strings.TrimSpace(line[len(mark):])
		isName := countWords(item) <= 2 && !strings.ContainsAny(item, ".:!?") && !strings.HasPrefix(line, " ")
		switch {
		case countWords(item) == 0 && q.label(item).Key == "" && item != "[]":
		case list == "":
			list = item
		case isName && q.label(item).Key == "" && (item[0] == '#' || remarkField.MatchString(tidy(item))):
			return list, after // a heading such as "Explanation"
		case mark != "" || isName || q.wholeSet(item).Key != "":
			list += "\n" + item
		default:
			return list, after
		}
		after = after[len(line):]
	}
	return list, ""
}

// addsLabel reports whether the text after a list names a label that r lacks, or takes the list back.
func (q *query) addsLabel(rest string, r Reading) bool {
	return takesBack(rest) || slices.ContainsFunc(q.values(plain(rest)), func(m mention) bool {
		return m.denied == strings.Contains(r.Text, encodeJSON(m.Text))
	})
}

// wholeSet reads text that is a list of labels and nothing more. It is None if the
// list holds a name that is not allowed.
func (q *query) wholeSet(text string) Reading {
	if r := q.label(text); r.Outcome == Sure {
		return q.set([]string{r.Text})
	}
	text = tidy(text)
	isEmpty := strings.Trim(text, "[]{} ") == "" && text != ""
	if isEmpty || startsWith(text, "no", "none", "nothing") && noLabelWords.allIn(text) {
		return q.set(nil)
	}

	var items []string
	isNear := false
	if json.Unmarshal([]byte(text), &items) != nil {
		items, isNear = q.splitItems(text)
	}

	var chosen []string
	others := 0 // names that are not allowed
	for _, item := range items {
		r := q.label(item)
		switch {
		case r.Outcome == Sure:
			chosen = append(chosen, r.Text)
		case countWords(item) == 0:
		case strings.HasSuffix(item, ":"), countWords(item) > 2:
			return nothing
		case q.isFrame(item), q.values(plain(item)) != nil, q.unnamed(item, true) == unclear:
			return nothing
		default:
			others++
		}
	}
	switch {
	case others > 0:
		return invalid
	case len(chosen) == 0:
		return nothing
	}
	return q.set(chosen).unsureIf(isNear)
}

// knownSet reads a list of labels as a file holds it, where any signs or spaces may part them.
func (q *query) knownSet(text string) Reading {
	r := q.wholeSet(text)
	s := plain(text)
	if r.Outcome == absent && countWords(around(s, q.values(s))) == 0 {
		return q.guessSet(s)
	}
	return r
}

// splitItems splits a list at its separators, but for those within a label, as in "Food,
// drink and tobacco". It respells a near miss as its label, and reports whether it did.
func (q *query) splitItems(list string) (items []string, isNear bool) {
	const maxPieces = 8 // of one label
	starts := []int{0}
	var ends []int
	for _, separator := range itemSeparator.FindAllStringIndex(list, -1) {
		ends = append(ends, separator[0])
		starts = append(starts, separator[1])
	}
	ends = append(ends, len(list))

	for first := 0; first < len(starts); first++ {
		item := list[starts[first]:ends[first]]
		for last := min(first+maxPieces, len(ends)) - 1; last >= first; last-- {
			span := list[starts[first]:ends[last]]
			if strings.Contains(span, "\n") {
				continue
			}
			if q.label(span).Outcome != Sure {
				label, ok := q.labels.byNear[nearKey(span)]
				if !ok {
					continue
				}
				span = q.labels.texts[label]
				isNear = true
			}
			item = span
			first = last
			break
		}
		items = append(items, item)
	}
	return items, isNear
}

// guessSet guesses that a text chooses the labels that it names and does not deny.
func (q *query) guessSet(s string) Reading {
	all := q.values(s)
	switch {
	case len(all) == 0 && startsWith(strings.TrimSpace(s), "none of", "no label", "no labels"):
		return q.set(nil).asGuess()
	case len(all) == 0:
		return q.unnamed(s, true)
	}

	var chosen []string
	for i, m := range all {
		isHedge := i > 0 && !m.denied && mentions(s[all[i-1].end:m.start], "or") && q.isOffered(s, all[i-1], m, true)
		if isHedge || m.Key == "" {
			return invalid
		}
		if !m.denied {
			chosen = append(chosen, m.Text)
		}
	}
	return q.set(chosen).asGuess()
}

// set reads the chosen labels, in the order of the format's.
func (q *query) set(chosen []string) Reading {
	ordered := []string{}
	for _, text := range q.labels.texts {
		if slices.Contains(chosen, text) {
			ordered = append(ordered, text)
		}
	}
	return sure(encodeJSON(ordered))
}
