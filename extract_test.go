package mirror_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/mirrortest"
	"github.com/mirror/mirror/vote"
)

func ExampleExtract() {
	type Invoice struct {
		Reason   string  `json:"reason"`
		Vendor   string  `json:"vendor"`
		Total    float64 `json:"total" jsonschema:"description=with tax"`
		Currency string  `json:"currency" jsonschema:"enum=EUR,enum=USD"`
	}
	model := mirrortest.New( // in place of a real one
		`{"reason": "Two at 100.", "vendor": "Acme", "total": 200, "currency": "EUR"}`,
		`{"reason": "200 and tax.", "vendor": "Acme", "total": 238, "currency": "EUR"}`,
		`{"reason": "200 + 38.", "vendor": "ACME", "total": 238.00, "currency": "EUR"}`,
		`{"reason": "With tax.", "vendor": "Acme", "total": 238, "currency": "EUR"}`,
	)
	solver, err := mirror.New(mirror.Config{Model: model, Settings: mirror.Settings{Samples: 4, Stop: vote.Never}})
	if err != nil {
		log.Fatal(err)
	}
	const text = "Acme bills two chairs at €100 each, plus 19% tax."
	invoice, result, err := mirror.Extract[Invoice](context.Background(), solver, text)
	if err != nil || result.Abstained {
		log.Fatal("no invoice: ", err)
	}
	fmt.Printf("%+v\n", invoice)
	fmt.Println(result.Fields, result.Free)
	// Output:
	// {Reason:200 and tax. Vendor:Acme Total:238 Currency:EUR}
	// map[/currency:1 /total:0.75 /vendor:1] [/reason]
}

type node struct {
	Name string `json:"name"`
	Kids []node `json:"kids,omitempty"`
}

func TestExtract(t *testing.T) {
	model := mirrortest.New(`{"name": "a", "kids": [{"name": "b"}]}`, `{"kids": []}`)
	solver := newSolver(t, mirror.Config{Model: model})
	tree, r, err := mirror.Extract[node](t.Context(), solver, question)
	if err != nil || len(tree.Kids) != 1 || tree.Kids[0].Name != "b" || r.Invalid == 0 {
		t.Errorf("a type that holds itself: %+v, %d invalid, %v", tree, r.Invalid, err)
	}
	schema := string(model.Requests()[0].Schema)
	if !strings.Contains(schema, `"type":"object","required":["name"]}`) || strings.Contains(schema, "$schema") {
		t.Errorf("schema %s", schema)
	}
	v, r, err := mirror.Extract[struct{ Age int }](t.Context(), solver, question)
	if err != nil || !r.Abstained || v.Age != 0 {
		t.Errorf("with no valid reply: %+v, %+v, %v", v, r, err)
	}
	_, _, err = mirror.Extract[[]node](t.Context(), solver, question)
	wantRefusal(t, err, "")
	_, _, err = mirror.Extract[struct{ C chan int }](t.Context(), solver, question)
	wantRefusal(t, err, "")

	solver = newSolver(t, mirror.Config{Model: mirrortest.New(`{"N": 300}`)})
	if _, r, err := mirror.Extract[struct{ N int8 }](t.Context(), solver, question); err == nil || r.Answer == "" {
		t.Errorf("a value that does not fit: %+v, %v", r, err)
	}
}
