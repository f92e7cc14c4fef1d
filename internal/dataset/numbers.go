package dataset

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/table"
)

var (
	// oneNumber splits a cell that is a number into what precedes its digits (a
	// sign or currency), the digits with their marks, and what follows (a unit).
	oneNumber = regexp.MustCompile(`^([-+−(]? ?(?:\p{Sc}|[A-Z]{3} )? ?[-+−]?)` +
		`([.,]?\d(?:[\d.,'’ \x{a0}\x{202f}]*\d)?)` +
		`((?:[eE][-+]?\d+)?[^\d\\^/=,]{0,16})$`)

	// Each of these matches the digits that are well formed under its rule.
	withPoint = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([,'’ \x{a0}\x{202f}]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?$`)
	withComma = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([.'’ \x{a0}\x{202f}]\d{3})+)(,\d+)?$`)
)

// numberClues gathers what a column shows of its decimal mark.
type numberClues struct {
	n            int  // cells that are numbers
	point, comma clue // only that mark can be the decimal one
	// Either can: 1.234 and 1,234.
	unsurePoint, unsureComma clue
	unbracketed              bool
	serials                  int // cells that could be a workbook's count of days, for 1982 to 2064
}

func (c *numberClues) add(line int, cell table.Cell) {
	if n, _ := strconv.Atoi(cell.Text); 30_000 <= n && n < 60_000 && n%100 != 0 {
		c.serials++
	}
	if cell.Kind == table.Number {
		c.n++
		c.unbracketed = true
		return
	}
	m := splitNumber(cell.Text)
	if m == nil {
		return
	}

	point := withPoint.MatchString(m[2])
	comma := withComma.MatchString(m[2])
	switch {
	case !point && !comma:
		return
	case !comma:
		c.point.note(line, cell.Text)
	case !point:
		c.comma.note(line, cell.Text)
	case strings.Contains(m[2], "."):
		c.unsurePoint.note(line, cell.Text)
	case strings.Contains(m[2], ","):
		c.unsureComma.note(line, cell.Text)
	}
	c.n++
	c.unbracketed = c.unbracketed || !strings.HasPrefix(m[1], "(")
}

func splitNumber(text string) []string {
	if len(text) > 100 {
		return nil
	}
	return oneNumber.FindStringSubmatch(text)
}

// numberStyle is how a column writes numbers. The zero value changes none.
type numberStyle struct {
	active       bool
	decimalComma bool
	brackets     bool // (4) is -4, not the fourth option
}

func (s *Set) judgeNumbers(c numberClues) (numberStyle, error) {
	style := numberStyle{active: true, brackets: c.unbracketed}
	unsure := c.unsureComma
	switch {
	case c.point.found() && c.comma.found():
		const fix = "write them one way, or use --kind text"
		return style, s.contradiction(c.point, "a decimal point", c.comma, "a decimal comma", fix)
	case c.point.found() || (s.Layout.Objects || s.Reviewed) && !c.comma.found(): // programs write points
		return style, nil
	case c.comma.found() || s.Layout.DecimalComma:
		style.decimalComma = true
		return style, nil
	case !unsure.found() && s.Layout.Separator != ",": // where commas separate cells, points are decimal
		unsure = c.unsurePoint
	}
	if unsure.found() {
		whole, decimal := bothReadings(splitNumber(unsure.text)[2])
		return style, s.errorAt(unsure.line, "the known answer %.40q has two readings, "+
			"and no other row shows the decimal mark; write %s or %s", unsure.text, whole, decimal)
	}
	return style, nil
}

// bothReadings spells the two values of digits such as 1,234, each so that it has one reading.
func bothReadings(digits string) (whole, decimal string) {
	whole = strings.NewReplacer(",", "", ".", "").Replace(digits)
	return whole, strings.Replace(digits, ",", ".", 1) + "0"
}

// plain rewrites a number with a decimal point, no grouping and a leading sign.
func (st numberStyle) plain(text string) string {
	if !st.active {
		return text
	}
	m := splitNumber(text)
	if m == nil {
		return text
	}
	before := m[1]
	digits := m[2]
	after := m[3]

	form := withPoint
	mark := '.'
	if st.decimalComma {
		form = withComma
		mark = ','
	}
	if !form.MatchString(digits) {
		return text
	}

	digits = strings.Map(func(r rune) rune {
		switch {
		case r == mark:
			return '.'
		case r < '0' || r > '9':
			return -1
		}
		return r
	}, digits)
	if st.brackets && strings.HasPrefix(before, "(") && strings.HasSuffix(after, ")") {
		before = "-" + strings.TrimLeft(before[1:], "-−")
		after = strings.TrimSuffix(after, ")")
	} else if after == "-" && before == "" {
		before = "-"
		after = ""
	}
	return before + digits + after
}
