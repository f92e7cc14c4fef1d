package answer

import (
	"strconv"
	"strings"
	"time"
)

// A dateSpan is a date found in plain text.
type dateSpan struct {
	start, end       int
	year, month, day int
}

func (d dateSpan) answer() (Answer, outcome) {
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	if t.Day() != d.day || int(t.Month()) != d.month {
		return Answer{}, withheld
	}
	return canonical(t.Format(time.DateOnly))
}

// dates returns the dates of s in order, possible or not.
func dates(s string, dayFirst bool) []dateSpan {
	var all []dateSpan
	for i := 0; i < len(s); i++ {
		if !isAlnum(s[i]) || isAlnum(at(s, i-1)) {
			continue
		}
		d, ok := numericDate(&cursor{s, i}, dayFirst)
		if !ok {
			d, ok = writtenDate(&cursor{s, i})
		}
		if ok {
			d.start, i = i, d.end
			all = append(all, d)
		}
	}
	return all
}

// A cursor reads the parts of a date in turn.
type cursor struct {
	s string
	i int
}

// number reads up to four digits, and returns their value and count.
func (c *cursor) number() (value, digits int) {
	digits = run(c.s[c.i:], isDigit)
	if digits > 4 {
		return 0, 0
	}
	value, _ = strconv.Atoi(c.s[c.i : c.i+digits])
	c.i += digits
	return value, digits
}

// skip passes the first of the texts that comes next.
func (c *cursor) skip(texts ...string) bool {
	rest, ok := cutPhrase(c.s[c.i:], texts...)
	c.i = len(c.s) - len(rest)
	return ok
}

func (c *cursor) day() int {
	day, digits := c.number()
	if digits > 2 {
		return 0
	}
	c.skip("st", "nd", "rd", "th")
	return day
}

// month reads a month's English name, whole or cut to three letters or more.
func (c *cursor) month() int {
	w := c.s[c.i:][:run(c.s[c.i:], isLetter)]
	for m := time.January; m <= time.December && len(w) >= 3; m++ {
		if hasPrefix(m.String(), w) {
			c.i += len(w)
			c.skip(".")
			return int(m)
		}
	}
	return 0
}

// numericDate reads 2021-05-01 or 5/1/2021. A part above 12 is the day,
// whichever order was expected.
func numericDate(c *cursor, dayFirst bool) (dateSpan, bool) {
	a, aDigits := c.number()
	sep := at(c.s, c.i)
	if aDigits == 0 || !c.skip("/", "-", ".", "年") {
		return dateSpan{}, false
	}
	b, bDigits := c.number()
	if bDigits == 0 || bDigits > 2 || !c.skip("月") && (at(c.s, c.i) != sep || !c.skip("/", "-", ".")) {
		return dateSpan{}, false
	}
	year, digits := c.number()
	switch {
	case aDigits == 4 && digits > 0 && digits <= 2:
		c.skip("日")
		return dateSpan{end: c.i, year: a, month: b, day: year}, true
	case aDigits > 2 || digits != 4 && (digits != 2 || sep != '/'):
		return dateSpan{}, false
	case digits == 2 && year < 69:
		year += 2000
	case digits == 2:
		year += 1900
	}
	if a > 12 || dayFirst && b <= 12 {
		a, b = b, a
	}
	return dateSpan{end: c.i, year: year, month: a, day: b}, true
}

// writtenDate reads "May 1st, 2021" or "1 May 2021".
func writtenDate(c *cursor) (dateSpan, bool) {
	var d dateSpan
	if d.month = c.month(); d.month > 0 {
		c.skip(" the ", " ")
		d.day = c.day()
	} else if d.day = c.day(); d.day > 0 {
		c.skip(" day of ", " of ", ". ", " ", "-")
		d.month = c.month()
	}
	if d.month == 0 || d.day == 0 || !c.skip(", ", " of ", " ", ",", "-") {
		return d, false
	}
	year, digits := c.number()
	d.year, d.end = year, c.i
	return d, digits == 4
}

var dateLead = setOf("on the either monday tuesday wednesday thursday friday saturday sunday")

// leads reports whether only markup and a weekday are before d.
func (d dateSpan) leads(s string) bool {
	for w := range words(s[:d.start]) {
		if !dateLead.has(w) {
			return false
		}
	}
	return true
}

// statedDate reads the date that a statement leads with, or else ends on.
func statedDate(text string, dayFirst bool) (Answer, outcome) {
	s := result(plain(text))
	all := dates(s, dayFirst)
	if len(all) == 0 {
		return Answer{}, absent
	}
	if len(all) > 1 && strings.Trim(s[all[0].end:all[1].start], " ,*(") == "or" {
		a, _ := all[0].answer()
		if b, _ := all[1].answer(); a != b {
			return Answer{}, withheld
		}
	}
	if all[0].leads(s) {
		return all[0].answer()
	}
	return all[len(all)-1].answer()
}

// unstatedDate reads the last date of a reply.
func unstatedDate(s string, dayFirst bool) (Answer, outcome) {
	for sentence := range closingSentences(s) {
		if declines(sentence) {
			break
		}
		if all := dates(plain(sentence), dayFirst); len(all) > 0 {
			return all[len(all)-1].answer()
		}
	}
	return Answer{}, absent
}
