package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/provider"
)

// Prices are by a model's name, as the user wrote it. The one under [AnyModel]
// is for those that have none.
type Prices map[string]provider.Price

// AnyModel is the key of the price that --input-price and --output-price give.
const AnyModel = ""

// Of returns a model's price. Its name may leave out the address, or the provider too.
func (p Prices) Of(spec models.Spec) (_ provider.Price, known bool) {
	for _, name := range []string{spec.String(), spec.Short(), cmp.Or(spec.Name, spec.Provider), AnyModel} {
		if price, ok := p[name]; ok {
			return price, true
		}
	}
	return provider.Price{}, false
}

// With returns p and others together. Those of others win.
func (p Prices) With(others Prices) Prices {
	if len(others) == 0 {
		return p
	}
	all := Prices{}
	maps.Copy(all, p)
	maps.Copy(all, others)
	return all
}

// PricesOf returns the prices of checked tasks and their second tasks. A price by
// name wins, and then an earlier task's. A task's AnyPrice is for its own models.
func PricesOf(tasks ...*Task) Prices {
	all := namedPrices(tasks)
	tasks = withNext(tasks)
	shared := !slices.ContainsFunc(tasks, func(t *Task) bool { return t.AnyPrice != tasks[0].AnyPrice })
	for _, t := range tasks {
		if t.AnyPrice == (provider.Price{}) {
			continue
		}
		if shared {
			return Prices{AnyModel: t.AnyPrice}.With(all)
		}
		for _, spec := range t.Alone().Specs() {
			if _, known := all.Of(spec); !known {
				all = all.With(Prices{spec.String(): t.AnyPrice})
			}
		}
	}
	return all
}

// namedPrices returns the prices that checked tasks give by a model's name.
func namedPrices(tasks []*Task) (all Prices) {
	for _, t := range withNext(tasks) {
		all = t.Prices.With(all)
	}
	return all
}

// withNext returns checked tasks, each followed by its second task.
func withNext(tasks []*Task) (all []*Task) {
	for _, t := range tasks {
		all = append(all, t)
		if t.Next != nil {
			all = append(all, t.Next)
		}
	}
	return all
}

// inheritPrices gives a second task the prices of the first. Its own input-price
// and output-price stay, and are not mixed with those of another model.
func (t *Task) inheritPrices(first *Task) {
	t.Prices = t.Prices.With(first.Prices)
	if t.Given("input-price") || t.Given("output-price") {
		return
	}
	t.AnyPrice = first.AnyPrice
	for _, name := range []string{"input-price", "output-price"} {
		if first.Given(name) {
			t.mark(name, first.given[name])
		}
	}
}

// lacks returns the names of the models of checked tasks that may cost money,
// have no price in p, and do not report their costs as OpenRouter does.
func (p Prices) lacks(tasks ...*Task) (names []string) {
	for _, t := range tasks {
		for _, spec := range t.Specs() {
			_, known := p.Of(spec)
			if !known && spec.Charges() && spec.Provider != "openrouter" && !slices.Contains(names, spec.Short()) {
				names = append(names, spec.Short())
			}
		}
	}
	return names
}

// Blind returns the name of a model for want of whose price a limit on the cost
// of checked tasks would not hold, or "". Half a price, for input or output, is none.
func Blind(tasks ...*Task) string {
	named := namedPrices(tasks)
	for _, t := range withNext(tasks) {
		if t.Given("input-price") == t.Given("output-price") {
			continue
		}
		if names := named.lacks(t.Alone()); names != nil {
			return names[0]
		}
	}

	all := PricesOf(tasks...)
	if names := all.lacks(tasks...); names != nil {
		return names[0]
	}
	for _, t := range withNext(tasks) {
		prices := all
		if t.Given("input-price") != t.Given("output-price") {
			prices = named
		}
		for _, spec := range t.Alone().Specs() {
			if _, known := prices.Of(spec); known || spec.Charges() {
				return ""
			}
		}
	}
	return tasks[0].Voters[0].Short() // nothing costs money, so the limit would never be reached
}

// Gap tells the user which models the costs leave out, if there are prices and they lack some.
func (p Prices) Gap(tasks ...*Task) string {
	names := p.lacks(tasks...)
	if len(p) == 0 || names == nil {
		return ""
	}
	all := strings.Join(names, ", ")
	return fmt.Sprintf("Costs leave out %s; to count them, give --price %s=IN,OUT.", all, names[0])
}

const priceForm = "MODEL=IN,OUT[,CACHED], each for a million tokens, as in openai/NAME=0.5,2"

var prices = Type{
	Flag: "stringArray", Want: priceForm, lists: true, maps: true,
	fields: func(t *Task) []any { return []any{&t.Prices} },
	set: func(t *Task, texts []string) (err error) {
		for len(texts) > 0 {
			n := 1 // YAML cuts [a=1,2] at its commas
			for n < len(texts) && !strings.Contains(texts[n], "=") {
				n++
			}
			text := strings.Join(texts[:n], ",")
			texts = texts[n:]
			i := strings.LastIndexByte(text, '=')
			err = cmp.Or(err, t.setPrice(text[:max(i, 0)], strings.Split(text[i+1:], ",")))
		}
		return err
	},
	decode: func(t *Task, value []byte) (err error) {
		var byModel map[string]json.RawMessage
		_ = json.Unmarshal(value, &byModel) // it is a task file's mapping, all of text
		for _, name := range slices.Sorted(maps.Keys(byModel)) {
			if byModel[name][0] == '{' {
				return fmt.Errorf("has a mapping for %.60s; write its prices in a row, as in %[1]s: 0.5, 2", name)
			}
			numbers := strings.NewReplacer("[", "", "]", "", `"`, "").Replace(string(byModel[name]))
			err = cmp.Or(err, t.setPrice(name, strings.Split(numbers, ",")))
		}
		return err
	},
}

func (t *Task) setPrice(name string, numbers []string) error {
	name = strings.TrimSpace(name)
	if spec, err := models.Parse(name); err == nil {
		name = spec.String() // without any secret in its address
	}
	if name == "" || len(numbers) < 2 || len(numbers) > 4 {
		return fmt.Errorf("must be %s", priceForm)
	}
	var given [4]*float64
	for i, text := range numbers {
		x, err := strconv.ParseFloat(strings.Trim(text, " $€£"), 64)
		if err != nil || !(x >= 0) || math.IsInf(x, 0) {
			return fmt.Errorf("has %.20q for %.60s, which is no price; write %s", text, name, priceForm)
		}
		given[i] = &x
	}
	price := provider.Price{Input: *given[0], Output: *given[1], Cached: given[2], CacheWrite: given[3]}
	t.Prices = t.Prices.With(Prices{name: price})
	return nil
}

// amount is the type of a sum of money.
func amount(field func(*Task) *float64) Type {
	return number(field).checked(func(t *Task) error {
		if x := *field(t); !(x >= 0) || math.IsInf(x, 0) {
			return fmt.Errorf("must be a number that is not negative, not %v", x)
		}
		return nil
	})
}

var hedge = scalar("string", "auto, or a time such as 5s",
	func(t *Task) **provider.HedgeConfig { return &t.Calls.Hedge },
	func(text string) (*provider.HedgeConfig, error) {
		switch after, err := time.ParseDuration(text); {
		case strings.EqualFold(text, "off"):
			return nil, nil
		case strings.EqualFold(text, "auto"), err == nil && after > 0:
			return &provider.HedgeConfig{After: after}, nil
		}
		return nil, errors.New("must be auto, off, or a time such as 5s")
	})
