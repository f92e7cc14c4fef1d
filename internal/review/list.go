package review

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/store"
)

// A labelList is the labels that match a search, the latest first.
type labelList struct {
	Matches int           `json:"matches"`
	Labels  []listedLabel `json:"labels"`
}

type listedLabel struct {
	shownLabel
	Text string `json:"text"`
	// From says where it was given, unless that was in this review.
	From string `json:"from,omitempty"`
}

// serveList lists the labels whose row or answer holds every word of a query. A word
// may also be the row's number. Of equal rows with one label, it lists one.
func (r *Review) serveList(ctx context.Context, q request) (labelList, error) {
	const longest, textWidth = 2000, 200

	var labels []store.Label
	err := r.inspect(ctx, func() {
		for _, label := range r.labels {
			labels = append(labels, label)
		}
	})
	words := strings.Fields(strings.ToLower(q.Query))
	labels = slices.DeleteFunc(labels, func(label store.Label) bool { return !r.matches(label, words) })

	named := func(label store.Label) int { return slices.Index(words, strconv.Itoa(label.Row+1)) }
	slices.SortFunc(labels, func(a, b store.Label) int {
		return cmp.Or(named(b)-named(a), b.Time.Compare(a.Time), a.Row-b.Row)
	})

	list := labelList{Matches: len(labels), Labels: []listedLabel{}}
	for _, label := range labels[:min(len(labels), max(q.Length, 0), longest)] {
		listed := listedLabel{shownLabel: *r.shownLabel(label.Row, label.Answer)}
		listed.Text = term.Clip(r.rows[label.Row].text, textWidth)
		switch {
		case label.Known:
			listed.From = "known answer"
		case label.Run != "" && label.Run != r.run.ID:
			listed.From = "from run " + label.Run
		}
		list.Labels = append(list.Labels, listed)
	}
	return list, err
}

// matches reports whether a label is listed for some words in lower case.
func (r *Review) matches(label store.Label, words []string) bool {
	number := strconv.Itoa(label.Row + 1)
	if label.Copy || len(words) == 0 {
		return !label.Copy || slices.Equal(words, []string{number})
	}
	text := strings.ToLower(r.rows[label.Row].text + " " + r.form.words(label.Answer))
	missing := func(word string) bool { return word != number && !strings.Contains(text, word) }
	return !slices.ContainsFunc(words, missing)
}
