package review

import (
	"testing"

	"github.com/mirror/mirror/internal/store"
)

func TestTwoTabsAreNeverGivenOneRow(t *testing.T) {
	f := misled(t, 500)
	reviews := map[string]*Review{"a": f.start(Options{Teach: new(25)}), "b": f.start(Options{})}
	cards := map[string]*card{}
	for done := 0; done < 2; {
		done = 0
		for _, tab := range []string{"a", "b"} {
			r := reviews[tab]
			q := request{Tab: tab}
			v, err := r.serveState(t.Context(), q)
			if c := cards[tab]; c != nil {
				q = request{Tab: tab, Row: c.Row, Audit: c.Audit, Answer: f.rows[c.Row-1].truth}
				equal(t, r.hasLabel(c.Row-1), false)
				v, err = r.serveLabel(t.Context(), q)
				equal(t, v.Last.Row, c.Row)
			}
			must(t, err)

			cards[tab] = v.Card
			if a, b := cards["a"], cards["b"]; a != nil && b != nil && a.Row == b.Row {
				t.Fatalf("both tabs show row %d", a.Row)
			}
			if v.Stage == Done {
				done++
			}
		}
	}
	equal(t, f.status(reviews["a"]).Taught, 25)
}

func TestListOfLabels(t *testing.T) {
	f := ticketRun(t, 40)
	r := f.begin(store.Terms{})
	for _, row := range []int{2, 12, 20} {
		f.give(r, row, teams[row%3], true)
	}
	for query, want := range map[string][]int{
		"": {21, 13, 3}, "ACCOUNT": {21, 3}, "account ticket 20": {21}, "13": {13}, "sales": nil,
	} {
		list, err := r.serveList(t.Context(), request{Query: query, Length: 50})
		must(t, err)
		var rows []int
		for _, label := range list.Labels {
			rows = append(rows, label.Row)
		}
		equal(t, rows, want)
	}
}

func TestAnswersInWords(t *testing.T) {
	equal(t, inWords(`["billing","account"]`), "billing, account")
	equal(t, inWords(`{"items":[{"n":2,"name":"tea"}],"note":null,"paid":true}`),
		"items: (n: 2, name: tea); note: none; paid: yes")
	const reply = "It is paid.\n```json\n{\"paid\": true, \"total\": 3}\n```"
	equal(t, reasonInWords(reply), "It is paid.\npaid: yes\ntotal: 3")
	equal(t, reasonInWords("See [1] and {this}."), "See [1] and {this}.")
}
