package display

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/vote"
)

// A Table shows how the replies fell. A plain tally needs no Caption.
type Table struct {
	Caption string `json:"caption"`
	Rows    []Row  `json:"rows"`
}

// A Row is an answer, a rating, a label or a field.
type Row struct {
	Label string `json:"label"`
	// Value is a field's value, or says what became of a label or a rating.
	Value string `json:"value"`
	// Share is the length of the row's bar, from 0 to 1, and Figure is the same as text.
	Share  float64 `json:"share"`
	Figure string  `json:"figure"`
	// Chosen says that the row is the answer, or a part of it.
	Chosen bool `json:"chosen"`
	// Answer is that of the calls that the row counts, if it counts whole answers.
	Answer string `json:"answer"`
}

// mostRows bounds the rows of labels that are out, and of fields. There may be a thousand.
const mostRows = 20

// tablesOf shows each kind of answer as what it is. A conversation may have asked for
// JSON in place of the format, so the votes must also bear the kind out.
func tablesOf(r mirror.Result, format answer.Format) []Table {
	traits := kind.TraitsOf(format)
	switch {
	case r.Samples == 0:
		return nil
	case r.Probabilities != nil:
		return []Table{probabilities(r)}
	case traits.Rated && allVotesAre[float64](r):
		return []Table{ratings(r, format)}
	case traits.Set && allVotesAre[[]string](r):
		return []Table{labels(r, traits.Labels)}
	case isRecord(r) && len(r.Votes) == 1 && r.Invalid == 0:
		return []Table{fields(r)}
	case isRecord(r):
		return []Table{fields(r), recordVotes(r)}
	}
	return []Table{tally(r)}
}

// allVotesAre reports whether there are votes, and each is the JSON of a T.
func allVotesAre[T any](r mirror.Result) bool {
	isOther := func(v vote.Count) bool { return json.Unmarshal([]byte(v.Answer), new(T)) != nil }
	return len(r.Votes) > 0 && !slices.ContainsFunc(r.Votes, isOther)
}

func isRecord(r mirror.Result) bool {
	hasFields := r.Compared == mirror.ComparedFields || r.Free != nil || r.TextFields != nil
	leaves := record.Leaves(r.Answer)
	return hasFields && len(leaves) > 0 && leaves[""] == ""
}

func countRow(r mirror.Result, label string, n int) Row {
	return Row{Label: label, Share: float64(n) / float64(r.Samples), Figure: number(n)}
}

func voteRow(r mirror.Result, v vote.Count) Row {
	row := countRow(r, v.Answer, v.Count)
	row.Answer = v.Answer
	row.Chosen = r.Answer != "" && v.Answer == r.Votes[0].Answer
	return row
}

func withInvalid(r mirror.Result, rows []Row) []Row {
	if r.Invalid == 0 {
		return rows
	}
	return append(rows, countRow(r, "(invalid)", r.Invalid))
}

func tally(r mirror.Result) Table {
	var rows []Row
	for _, v := range r.Votes {
		rows = append(rows, voteRow(r, v))
	}
	return Table{Rows: withInvalid(r, rows)}
}

// probabilities shows the likeliest labels.
func probabilities(r mirror.Result) Table {
	const most = 10
	const least = 0.005
	odds := r.Probabilities
	likeliest := slices.SortedFunc(maps.Keys(odds), func(a, b string) int {
		return cmp.Or(cmp.Compare(odds[b], odds[a]), cmp.Compare(a, b))
	})

	var rows []Row
	for _, label := range likeliest[:min(most, len(likeliest))] {
		if p := odds[label]; p >= least {
			row := Row{Label: label, Share: p, Figure: chance(p), Chosen: label == r.Answer, Answer: label}
			rows = append(rows, row)
		}
	}
	return Table{Rows: rows}
}

// ratings shows the votes in the order of the scale, with every point of a short one.
func ratings(r mirror.Result, format answer.Format) Table {
	k := kind.Of(format, nil)
	var rows []Row
	for _, v := range r.Votes {
		row := voteRow(r, v)
		if row.Chosen {
			row.Value = "median"
		}
		rows = append(rows, row)
	}
	for _, point := range k.Traits().Labels {
		if !slices.ContainsFunc(rows, func(row Row) bool { return row.Label == point }) {
			rows = append(rows, countRow(r, point, 0))
		}
	}

	rating := func(row Row) float64 {
		value, _ := strconv.ParseFloat(row.Label, 64) // allVotesAre has checked
		return value
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(rating(a), rating(b)) })
	low, high, _ := k.Reader().Scale()
	caption := fmt.Sprintf("Ratings on a scale of %d to %d; the median wins", low, high)
	return Table{Caption: caption, Rows: withInvalid(r, rows)}
}

// labels shows how many replies chose each label of a set, and whether it is in or out.
func labels(r mirror.Result, choices []string) Table {
	chosenBy := map[string]int{}
	for _, v := range r.Votes {
		for _, label := range labelsIn(v.Answer) {
			chosenBy[label] += v.Count
		}
	}
	choices = slices.Clone(choices)
	slices.SortStableFunc(choices, func(a, b string) int { return chosenBy[b] - chosenBy[a] })

	in := labelsIn(r.Answer)
	var rows []Row
	for i, label := range choices {
		row := countRow(r, label, chosenBy[label])
		row.Chosen = slices.Contains(in, label)
		if row.Chosen {
			row.Value = "in"
		} else if r.Answer != "" { // or else the vote has failed, and settled nothing
			row.Value = "out"
		}

		if rest := len(choices) - i; i >= mostRows && chosenBy[label] == 0 && rest > 1 {
			row.Label = "(" + count(rest, "other label") + ")"
			rows = append(rows, row)
			break
		}
		rows = append(rows, row)
	}
	const format = "Replies that chose each label; it is in with more than half of the %d that are valid"
	return Table{Caption: fmt.Sprintf(format, r.Samples-r.Invalid), Rows: withInvalid(r, rows)}
}

func labelsIn(set string) []string {
	var labels []string
	_ = json.Unmarshal([]byte(set), &labels) // no answer has none
	return labels
}

// fields shows each field of a record with its value and the agreement on it, the shakiest first.
func fields(r mirror.Result) Table {
	values := record.Leaves(r.Answer)
	agreement := func(pointer string) float64 {
		if share, ok := r.Fields[pointer]; ok {
			return share
		}
		return 2 // one that cast no vote comes last
	}
	pointers := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(agreement(a), agreement(b)), cmp.Compare(a, b))
	})

	var rows []Row
	for i, pointer := range pointers {
		row := Row{Label: fieldName(pointer), Value: fieldValue(values[pointer]), Chosen: true}
		share, voted := r.Fields[pointer]
		switch {
		case slices.Contains(r.Free, pointer):
			row.Figure = "free: cast no vote"
			row.Chosen = false
		case slices.Contains(r.TextFields, pointer) && voted:
			row.Figure = percent(share) + " agree, as prose"
		case slices.Contains(r.TextFields, pointer):
			row.Figure = "compared as prose"
		case voted:
			row.Figure = percent(share) + " agree"
		}
		row.Share = share

		if rest := len(pointers) - i; i >= mostRows && rest > 1 && voted {
			label := "(" + count(rest, "other field") + ")"
			rows = append(rows, Row{Label: label, Share: share, Figure: "at least " + percent(share), Chosen: true})
			break
		}
		rows = append(rows, row)
	}
	return Table{Caption: "Fields, their values, and the agreement on each", Rows: rows}
}

func fieldName(pointer string) string {
	return strings.NewReplacer("~1", "/", "~0", "~").Replace(strings.TrimPrefix(pointer, "/"))
}

// fieldValue returns the JSON of a field, but a text without its quotes.
func fieldValue(value string) string {
	var text string
	if json.Unmarshal([]byte(value), &text) == nil && text != "" {
		return text
	}
	return cmp.Or(value, "(none)")
}

// recordVotes shows the tally of whole records. They begin alike, so each is named
// by where it differs from the winner.
func recordVotes(r mirror.Result) Table {
	table := tally(r)
	table.Caption = "Replies that gave each record"
	for i, row := range table.Rows {
		if row.Chosen {
			table.Rows[i].Label = "(the answer)"
		} else if row.Answer != "" {
			table.Rows[i].Label = cmp.Or(differences(r, row.Answer), row.Answer)
		}
	}
	return table
}

// differences lists the voting fields in which another record differs from the winner.
func differences(r mirror.Result, other string) string {
	winner := record.Leaves(r.Answer)
	values := record.Leaves(other)
	pointers := slices.Concat(slices.Collect(maps.Keys(winner)), slices.Collect(maps.Keys(values)))
	slices.Sort(pointers)

	var differing []string
	for _, pointer := range slices.Compact(pointers) {
		if values[pointer] != winner[pointer] && r.Fields[pointer] < 1 && !slices.Contains(r.Free, pointer) {
			differing = append(differing, fieldName(pointer)+": "+fieldValue(values[pointer]))
		}
	}
	return strings.Join(differing, ", ")
}
