package model

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mirror/mirror/provider"
)

// Prices are by a model's name, as the user wrote it.
type Prices map[string]provider.Price

// Of returns a model's price. Its name may leave out the address, or the provider too.
func (p Prices) Of(n Name) (price provider.Price, known bool) {
	for _, key := range []string{n.String(), n.Short(), cmp.Or(n.Model, n.Provider)} {
		if price, ok := p[key]; ok {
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

// Lacking returns the short names of the models whose calls may cost money that p
// does not count. OpenRouter reports its costs, and so needs no price.
func (p Prices) Lacking(names []Name) []string {
	var lacking []string
	for _, n := range names {
		_, known := p.Of(n)
		if !known && n.Charges() && n.Provider != "openrouter" && !slices.Contains(lacking, n.Short()) {
			lacking = append(lacking, n.Short())
		}
	}
	return lacking
}
