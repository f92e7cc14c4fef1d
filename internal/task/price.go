package task

import (
	"slices"

	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/provider"
)

// PricesOf returns the prices that the plans give. A price by name wins, and then an
// earlier plan's. A plan's input-price and output-price are for its own models.
func PricesOf(plans ...*Plan) model.Prices { return pricesOf(Votes(plans...), false) }

// pricesOf is PricesOf for single votes. With wholeOnly, it leaves out a price that
// is given for input or for output alone.
func pricesOf(votes []*Plan, wholeOnly bool) model.Prices {
	var prices model.Prices
	for _, vote := range votes {
		prices = vote.spec.Prices.With(prices)
	}
	for _, vote := range votes {
		half := vote.Given("input-price") != vote.Given("output-price")
		if vote.spec.AnyPrice == (provider.Price{}) || half && wholeOnly {
			continue
		}
		for _, name := range vote.Models() {
			if _, known := prices.Of(name); !known {
				prices = prices.With(model.Prices{name.String(): vote.spec.AnyPrice})
			}
		}
	}
	return prices
}

// CheckPrices refuses plans for which a limit on cost would not hold: one of their
// models lacks a price, or none of them costs money.
func CheckPrices(plans ...*Plan) error {
	prices := pricesOf(Votes(plans...), true)
	names := ModelsOf(plans...)
	lacking := prices.Lacking(names)
	costs := func(name model.Name) bool {
		_, known := prices.Of(name)
		return known || name.Charges()
	}
	if !slices.ContainsFunc(names, costs) {
		lacking = []string{names[0].Short()}
	}
	if len(lacking) == 0 {
		return nil
	}
	return llm.Invalid("--max-cost needs the model's prices; give --price %s=IN,OUT, "+
		"or --input-price and --output-price, each for a million tokens", lacking[0])
}

// takePrices gives a second task the prices of the first. Its own input-price and
// output-price stay, and are not mixed with those of another model.
func (s *Spec) takePrices(first *Spec) {
	s.Prices = s.Prices.With(first.Prices)
	if s.Given("input-price") || s.Given("output-price") {
		return
	}
	s.AnyPrice = first.AnyPrice
	for _, name := range []string{"input-price", "output-price"} {
		if first.Given(name) {
			s.mark(name, first.origins[name])
		}
	}
}
