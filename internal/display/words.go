package display

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mirror/mirror"
)

// Tokens words a usage, as in "320 tokens in, 80 out".
func Tokens(u mirror.Usage) string {
	cached := ""
	if u.CachedTokens > 0 {
		cached = ", " + number(u.CachedTokens) + " of them cached"
	}
	return fmt.Sprintf("%s in%s, %s out", count(u.InputTokens, "token"), cached, number(u.OutputTokens))
}

// Costing returns a clause such as ", costing 0.0125" to follow [Tokens], if the cost is known.
func Costing(u mirror.Usage) string {
	if u.Cost <= 0 {
		return ""
	}
	decimals := max(4, 2-int(math.Floor(math.Log10(u.Cost))))
	return fmt.Sprintf(", costing %.*f", decimals, u.Cost)
}

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// count writes a number of things whose plural ends in s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func replies(n int) string {
	if n == 1 {
		return "1 reply"
	}
	return number(n) + " replies"
}

// chance writes a probability with two decimals, and does not round it up to certainty.
func chance(p float64) string { return fmt.Sprintf("%.2f", belowCertainty(p)) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*belowCertainty(share)) }

func belowCertainty(p float64) float64 {
	if p < 1 {
		return min(p, 0.99)
	}
	return p
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// clip shortens an answer to a part of one line.
func clip(text string) string {
	const most = 60
	runes := []rune(oneLine(text))
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:most-1]) + "…"
}
