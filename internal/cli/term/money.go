package term

import (
	"math"
	"strconv"
)

// Money writes an amount with two decimals, or more where it takes them to show
// three digits. It names no currency, since prices name none.
func Money(amount float64) string {
	decimals := 2
	if 0 < amount && amount < 1 {
		decimals -= int(math.Floor(math.Log10(amount)))
	}
	return strconv.FormatFloat(amount, 'f', decimals, 64)
}
