package answer

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)` +
	`(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`

// The spellings of a date. Each group is a year, a month or a day.
const (
	yearFirst  = `(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:日|\b|T)`
	yearLast   = `(\d\d?)(?:[-/.](\d\d?)[-/.](\d{4})|/(\d\d?)/(\d\d))\b`
	monthFirst = monthName + ` (?:the )?(\d\d?)(?:st|nd|rd|th)?`
	dayFirst   = `(\d\d?)(?:st|nd|rd|th)?(?: day of | of |\. | |-)` + monthName
	namedMonth = `(?:` + monthFirst + `|` + dayFirst + `)(?:, ?| of | |-)(\d{4})\b`
)

var (
	datePattern    = regexp.MustCompile(`(?i)\b(?:` + yearFirst + `|` + yearLast + `|` + namedMonth + `)`)
	clockTime      = regexp.MustCompile(`^ ?\d\d:\d\d[\d:.+Z-]*$`)
	surelyDayFirst = regexp.MustCompile(`\b(?:1[3-9]|2\d|3[01])[-/]\d\d?[-/]\d{4}\b`)
	dateLead       = setOf("on the")
)

// wholeDate reads plain text that is one date, perhaps after its own weekday. If the
// format asks for dates, a time of day may follow, which stays as its sentence.
func (q *query) wholeDate(s string) Reading {
	all := q.dates(s)
	if len(all) != 1 {
		return nothing
	}
	m := all[0]

	before, after := s[:m.start], s[m.end:]
	if day, err := time.Parse(time.DateOnly, m.Text); err == nil {
		before, _ = cutPhrase(skipWords(before, dateLead), day.Weekday().String())
	}
	if !dateLead.allIn(before) || strings.Trim(before, " ,(*") != "" && countWords(before) == 0 {
		return nothing
	}
	if q.Reader.kind == Date && clockTime.MatchString(after) {
		return m.within(s[m.start:], 0, m.end-m.start)
	}
	if strings.Trim(after, " )*") != "" {
		return nothing
	}
	return m.Reading
}

// dates returns the dates in plain text, possible or not.
func (q *query) dates(s string) []mention {
	if !mayBeDate(s) {
		return nil
	}
	// No date starts long before its first digit.
	earliest := max(0, strings.IndexAny(s, "0123456789")-len("September. the "))
	from := strings.LastIndexByte(s[:earliest], ' ') + 1

	var all []mention
	for _, span := range datePattern.FindAllStringIndex(s[from:], -1) {
		m := mention{start: from + span[0], end: from + span[1]}
		m.Reading = q.date(datePattern.FindStringSubmatch(s[m.start:m.end]))
		all = append(all, m)
	}
	return all
}

// date reads the groups of a match of [datePattern], of which those of one spelling are set.
func (q *query) date(g []string) Reading {
	year := atoi(g[1] + g[6] + g[8] + g[13])
	month := atoi(g[2] + g[4])
	day := atoi(g[3] + g[5] + g[7] + g[10] + g[11])
	if name := strings.ToLower(g[9] + g[12]); name != "" {
		month = 1 + strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", name)/4
	}
	if g[8] != "" {
		year = 1969 + (year+31)%100
	}

	// A part above 12 is the day, whichever order was expected.
	swap, certain := month > 12, true
	if g[4] != "" && month <= 12 && day <= 12 && day != month {
		swap, certain = q.isDayFirst(g[0])
	}
	if g[4] != "" && swap {
		month, day = day, month
	}

	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if t.Day() != day || int(t.Month()) != month {
		return invalid
	}
	return sure(t.Format(time.DateOnly)).unsureIf(!certain)
}

// isDayFirst reports whether a date such as 05/01/2021 is in January, and whether that is
// certain. An order that the question names has the last word, as the model will have
// followed it. Dots mostly follow the day, and so may any sign in another language, or where
// a date of the question has the day first.
func (q *query) isDayFirst(date string) (dayFirst, certain bool) {
	switch {
	case mentions(q.question, "dd/mm", "dd-mm", "dd.mm", "d/m/y", "d/m/yyyy", "day/month"):
		return true, true
	case mentions(q.question, "mm/dd/yyyy", "mm/dd/yy", "mm-dd-yyyy", "mm.dd.yyyy", "m/d/y", "m/d/yyyy", "month/day"):
		return false, true
	case q.dayFirst:
		return true, true
	case strings.Contains(date, "."), surelyDayFirst.MatchString(q.question):
		return true, false
	}
	return false, !q.foreign()
}

// mayBeDate reports whether s has a year of four digits and more, or two slashes.
func mayBeDate(s string) bool {
	for i := 0; i < len(s); i++ {
		n := run(s[i:], isDigit)
		if n == 4 {
			return len(s) > len("2021.50")
		}
		i += n
	}
	return strings.Count(s, "/") > 1
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 for none
	return n
}
