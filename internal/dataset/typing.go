package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/table"
)

// A Typing is what is known of how a reviewer types numbers and dates. The zero
// value knows nothing, as for a value typed alone. It never guesses: a value
// with two readings is refused unless what is known settles it.
type Typing struct {
	numbers numberClues
	dates   dateClues
	sheet   *table.Layout // nil unless the value has been through a spreadsheet
}

// TypingOf returns what a column of a sheet shows.
func TypingOf(sheet table.Layout, column []table.Cell) Typing {
	t := Typing{sheet: &sheet}
	for i, cell := range column {
		cell.Text = strings.TrimSpace(cell.Text)
		if !t.dates.add(i+1, cell, func() string { return "" }) {
			t.numbers.add(i+1, cell)
		}
	}
	return t
}

var (
	dateInText   = regexp.MustCompile(`(^|[^\d./-])(\d\d?[-/.] ?\d\d?[-/.] ?(?:\d{4}|\d\d))\b`)
	digitsInText = regexp.MustCompile(`\d[\d.,]*\d`)
	codeInText   = regexp.MustCompile(`\d+([-/.:,]\d+)*`)
	wholeDigits  = regexp.MustCompile(`^(0|[1-9]\d*)$`)
)

// Plain returns a cell in a spelling that has one reading, as a value of the
// format in answer to the question. A cell that repeats one of the model's
// answers to it is canonical already. The error says how to type it instead.
func (t Typing) Plain(f answer.Format, question string, answers []string, cell table.Cell) (string, error) {
	text := spelling{}.plain(nil, cell)
	traits := kind.TraitsOf(f)
	auto := traits.Undecided
	numeric := traits.Number

	switch {
	case slices.Contains(answers, text):
		return text, nil
	case sheetError.MatchString(text), cell.Kind == table.Date && numeric:
		return "", fmt.Errorf("a spreadsheet has made %.60q of the cell; format it as text, and type it again", text)
	case len(f.Choices) > 0:
		return t.choice(f.Choices, text), nil
	case traits.Text:
		return text, t.checkZeros(question, answers, cell)
	case cell.Kind == table.Date && traits.Date:
		day, _, _ := strings.Cut(text, "T")
		return day, nil
	case cell.Kind != table.Text:
		return text, nil
	case traits.Date, auto && shortDate.MatchString(text):
		return t.date(f, question, text)
	case (numeric || auto) && splitNumber(text) != nil:
		return t.number(text, numeric)
	case numeric:
		return t.numbersIn(text)
	case traits.Expression && t.sheet != nil && t.sheet.DecimalComma && splitNumber(text) != nil:
		return t.number(text, false)
	}
	return text, nil
}

// choice returns the one label that a spreadsheet could have respelled as text,
// as it makes 7 of 007, or else text.
func (t Typing) choice(labels []string, text string) string {
	if t.sheet == nil || slices.Contains(labels, text) {
		return text
	}
	alike := slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		return !table.Alike(table.Cell{Text: label}, table.Cell{Text: text})
	})
	if len(alike) != 1 || strings.EqualFold(alike[0], "true") || strings.EqualFold(alike[0], "false") {
		return text
	}
	return alike[0]
}

// checkZeros refuses digits that a spreadsheet may have taken for a number, if
// an answer has them with leading zeros, or the question has them only so.
func (t Typing) checkZeros(question string, answers []string, cell table.Cell) error {
	text := strings.TrimSpace(cell.Value())
	if t.sheet == nil || t.sheet.Sheet != "" && cell.Kind == table.Text || !wholeDigits.MatchString(text) {
		return nil
	}
	padded := func(code string) bool {
		return len(code) > len(text) && strings.TrimLeft(code, "0") == strings.TrimLeft(text, "0")
	}
	codes := codeInText.FindAllString(question, -1)
	if slices.ContainsFunc(answers, padded) || slices.ContainsFunc(codes, padded) && !slices.Contains(codes, text) {
		return fmt.Errorf("%q may have lost its leading zeros in a spreadsheet; "+
			"type it again in a cell formatted as text, as those of an exported .xlsx are", text)
	}
	return nil
}

// date rewrites a date in digits as 2026-04-03.
func (t Typing) date(f answer.Format, question, text string) (string, error) {
	if m := midnight.FindStringSubmatch(text); m != nil {
		return m[1], nil
	}
	m := dateInText.FindStringSubmatch(text)
	if m == nil {
		return text, nil
	}
	d, ok := parseNumericDate(m[2])
	if !ok {
		return text, nil
	}

	asked := orderAsked(question)
	day := t.dates.proven[dayFirst].found() || asked == dayFirst || f.DayFirst || d.dotted
	month := t.dates.proven[monthFirst].found() || asked == monthFirst
	own := d.order()
	if own != unknown || d.first == d.second {
		day = own == dayFirst
		month = !day
	}

	byDay, errDay := d.in(dayFirst)
	byMonth, errMonth := d.in(monthFirst)
	switch {
	case day && !month && errDay == nil:
		return byDay.Format(time.DateOnly), nil
	case month && !day && errMonth == nil:
		return byMonth.Format(time.DateOnly), nil
	case errDay != nil || errMonth != nil:
		return "", fmt.Errorf("%.60q is not a date", text)
	}
	return "", fmt.Errorf("%.60q may be %s or %s; write %s or %s", text,
		byDay.Format("2 January"), byMonth.Format("2 January"),
		byDay.Format(time.DateOnly), byMonth.Format(time.DateOnly))
}

// number rewrites a text that [splitNumber] takes, with a decimal point and no
// grouping. With brackets, (4) is -4.
func (t Typing) number(text string, brackets bool) (string, error) {
	digits := splitNumber(text)[2]
	point := withPoint.MatchString(digits)
	comma := withComma.MatchString(digits)
	if point && comma && strings.ContainsAny(digits, ".,") {
		point, comma = t.decimalMarks(digits)
		if point == comma {
			whole, decimal := bothReadings(digits)
			return "", fmt.Errorf("%.60q has two readings; write %s or %s", text, whole, decimal)
		}
	}
	return numberStyle{active: true, decimalComma: comma && !point, brackets: brackets}.plain(text), nil
}

// numbersIn rewrites each number among words.
func (t Typing) numbersIn(text string) (plain string, err error) {
	plain = digitsInText.ReplaceAllStringFunc(text, func(digits string) string {
		if err == nil && splitNumber(digits) != nil {
			digits, err = t.number(digits, false)
		}
		return digits
	})
	return plain, err
}

// decimalMarks returns which marks the column, or else its file, shows to be
// decimal, for digits such as 1.234 or 1,234.
func (t Typing) decimalMarks(digits string) (point, comma bool) {
	point = t.numbers.point.found()
	comma = t.numbers.comma.found()
	if point || comma || t.sheet == nil {
		return point, comma
	}
	point = t.sheet.Objects || t.sheet.Separator == "," && strings.Contains(digits, ".")
	return point, t.sheet.DecimalComma
}

// Items returns those of a list as people type it.
func Items(cell table.Cell) []table.Cell { return typedList(cell, "\n|;,") }
