package eval

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/eval/stats"
)

// none stands for a figure that does not exist.
const none = "-"

// standing words a gain over another, as in "6.3 points above cot (95% interval +4.1 to +8.6)".
func standing(gain stats.Interval, other string) string {
	return fmt.Sprintf("%s %s (95%% interval %s)", distance(gain.Value), other, span(gain))
}

// distance words a difference in accuracy, to stand between two names.
func distance(gain float64) string {
	size := fmt.Sprintf("%.1f", 100*math.Abs(gain))
	switch {
	case size == "0.0":
		return "level with"
	case gain > 0:
		return size + " points above"
	}
	return size + " points below"
}

// points writes a difference of shares in percentage points, with its sign.
func points(difference float64) string {
	text := fmt.Sprintf("%+.1f", 100*difference)
	if text[1:] == "0.0" {
		return "0.0"
	}
	return text
}

// span writes the interval of a difference in points.
func span(in stats.Interval) string { return points(in.Low) + " to " + points(in.High) }

// doubted writes a difference in points, marked if its interval holds 0.
func doubted(difference stats.Interval) string {
	if difference.Sign() == 0 {
		return "~ " + points(difference.Value)
	}
	return points(difference.Value)
}

// between writes the interval of a share in percent.
func between(in stats.Interval) string { return fmt.Sprintf("%.1f to %.1f", 100*in.Low, 100*in.High) }

// share returns the figure and the interval of a proportion that may not exist.
func share(in *stats.Interval) (figure, interval string) {
	if in == nil {
		return none, none
	}
	return term.Percent(in.Value), between(*in)
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }

func whole(x float64) string { return term.Int(int(math.Round(x))) }

func pValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return decimal(p)
}

// roughly rounds n up to two digits.
func roughly(n int) string {
	unit := 1
	for n > 100*unit {
		unit *= 10
	}
	return term.Int((n + unit - 1) / unit * unit)
}

// joinWords writes a list as in "a, b and c".
func joinWords(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// FieldName writes a JSON Pointer for people, as a sheet's columns have it.
func FieldName(pointer string) string {
	dotted := strings.NewReplacer("/", ".", "~1", "/", "~0", "~").Replace(strings.TrimPrefix(pointer, "/"))
	return cmp.Or(dotted, "(whole)")
}

// labelName writes a label, after its field if it has one.
func labelName(field, label string) string {
	name := cmp.Or(term.Clip(label, 60), "(none)")
	if field == "" {
		return name
	}
	return FieldName(field) + ": " + name
}
