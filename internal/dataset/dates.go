package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/mirror/mirror/internal/table"
)

// An order says which of day and month a date gives first.
type order int

const (
	unknown order = iota
	monthFirst
	dayFirst
)

var (
	shortDate = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)( \d\d?:\d\d(:\d\d)?( [AP]M)?)?$`)
	otherDate = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?\w*\.?[ -]\pL{3,}\.?,?[ -]\d{2,4}|` +
		`\pL{3,}\.? \d\d?\w*,? \d{4})(\b|T)`)
	// midnight matches a date that a program has written as a timestamp.
	midnight  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[T ]00:00(:00(\.0+)?)?Z?$`)
	asksOrder = regexp.MustCompile(`(?i)\b(?:(mm?[-/.]dd?)|dd?[-/.]mm?)[-/.]yy`)
)

// A numericDate is a date in digits that ends with its year.
type numericDate struct {
	first, second int
	year          string
	dotted        bool
}

func parseNumericDate(text string) (d numericDate, ok bool) {
	m := shortDate.FindStringSubmatch(text)
	if m == nil {
		return d, false
	}
	d.first, _ = strconv.Atoi(m[1])
	d.second, _ = strconv.Atoi(m[3])
	d.year = m[4]
	d.dotted = m[2] == "."
	return d, min(d.first, d.second) <= 12 && max(d.first, d.second) <= 31
}

// order returns the order that the date itself proves.
func (d numericDate) order() order {
	switch {
	case d.first > 12:
		return dayFirst
	case d.second > 12:
		return monthFirst
	}
	return unknown
}

// orderAsked returns the order that a question names, as in "MM/DD/YYYY".
func orderAsked(question string) order {
	m := asksOrder.FindStringSubmatch(question)
	switch {
	case m == nil:
		return unknown
	case m[1] != "":
		return monthFirst
	}
	return dayFirst
}

// dateClues gathers what a column shows of its order. Arrays are by order.
type dateClues struct {
	n       int     // cells that are dates
	proven  [3]clue // dates that have only one reading
	unasked [3]clue // those of them whose question does not ask for that order
	// Dates with two readings, whose question names no order.
	unsure, unsureDotted clue
}

// add reports whether the cell is a date.
func (c *dateClues) add(line int, cell table.Cell, question func() string) bool {
	d, ok := parseNumericDate(cell.Text)
	if !ok {
		isDate := cell.Kind == table.Date || len(cell.Text) < 40 && otherDate.MatchString(cell.Text)
		if isDate {
			c.n++
		}
		return isDate
	}

	c.n++
	own := d.order()
	asked := orderAsked(question())
	switch {
	case own != unknown:
		c.proven[own].note(line, cell.Text)
		if own != asked {
			c.unasked[own].note(line, cell.Text)
		}
	case asked != unknown || d.first == d.second:
	case d.dotted:
		c.unsureDotted.note(line, cell.Text)
	default:
		c.unsure.note(line, cell.Text)
	}
	return true
}

// dateStyle is how a column writes dates. The zero value changes none.
type dateStyle struct {
	active bool
	// column is the order that the dates prove. With always it outweighs the
	// order that a question asks for, as when a spreadsheet has respelled them.
	column   order
	always   bool
	fallback order // for a date without dots
}

func (s *Set) judgeDates(c dateClues) (dateStyle, error) {
	style := dateStyle{active: true, fallback: monthFirst}
	if s.Format.DayFirst {
		style.fallback = dayFirst
	}

	day := c.proven[dayFirst]
	month := c.proven[monthFirst]
	unsure := cmp.Or(c.unsure, c.unsureDotted)
	switch {
	case day.found() && month.found():
		if unsure.found() || c.unasked[dayFirst].found() || c.unasked[monthFirst].found() {
			const fix = "write them one way, best as 2021-12-25"
			return style, s.contradiction(day, "the day first", month, "the month first", fix)
		}
	case day.found():
		style.column = dayFirst
		style.always = c.unasked[dayFirst].found()
	case month.found() && s.Format.DayFirst && unsure.found():
		return style, s.errorAt(month.line, "the known answer %.40q has the month first, against --day-first; "+
			"write dates as 2021-12-25, or leave out the flag", month.text)
	case month.found():
		style.column = monthFirst
		style.always = c.unasked[monthFirst].found()
	case s.Format.DayFirst || !c.unsure.found():
	case s.Layout.Separator == ";": // from a place where the month seldom comes first
		return style, s.errorAt(c.unsure.line, "the known answer %.40q has two readings, "+
			"and no other row shows the order; pass --day-first, or write dates as 2021-12-25", c.unsure.text)
	default:
		s.noteAt(c.unsure.line, "read %.40q and dates like it with the month first; "+
			"pass --day-first if the day comes first", c.unsure.text)
	}
	return style, nil
}

// plain rewrites a date in digits as 2021-12-25.
func (st dateStyle) plain(question func() string, text string) (string, bool) {
	if !st.active {
		return "", false
	}
	if m := midnight.FindStringSubmatch(text); m != nil {
		return m[1], true
	}
	d, ok := parseNumericDate(text)
	if !ok {
		return "", false
	}
	if d.dotted {
		st.fallback = dayFirst
	}
	o := d.order()
	if o == unknown && !st.always {
		o = orderAsked(question())
	}
	t, err := d.in(cmp.Or(o, st.column, st.fallback))
	return t.Format(time.DateOnly), err == nil
}

// in returns the day that the date names in an order.
func (d numericDate) in(o order) (time.Time, error) {
	if o == dayFirst {
		d.first, d.second = d.second, d.first
	}
	layout := "1/2/2006"
	if len(d.year) == 2 {
		layout = "1/2/06"
	}
	return time.Parse(layout, fmt.Sprintf("%d/%d/%s", d.first, d.second, d.year))
}
