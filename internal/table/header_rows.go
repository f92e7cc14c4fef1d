package table

import (
	"regexp"
	"slices"
	"strings"
)

// joinHeader makes one header of several rows. A column has its name from the
// first of them. Where a name there spans several columns, being repeated or
// followed by blanks, each adds its name from the next row, as in "Rating - Food".
func joinHeader(rows []Row) Row {
	width := 0
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	names := make([]string, width)
	shared := func(i int) bool {
		return names[i] == "" || i > 0 && names[i-1] == names[i] || i+1 < width && names[i+1] == names[i]
	}

	for level, row := range rows {
		joined := slices.Clone(names)
		for i := range width {
			part := strings.TrimSpace(row.cell(i).String())
			named := func(below Row) bool { return !below.cell(i).Blank() }
			switch {
			case !shared(i):
			case part == "" && i > 0 && names[i-1] == names[i] && slices.ContainsFunc(rows[level+1:], named):
				joined[i] = joined[i-1]
			case names[i] == "":
				joined[i] = part
			case part != "" && part != names[i]:
				joined[i] += " - " + part
			}
		}
		names = joined
	}

	header := Row{Line: rows[0].Line}
	for _, name := range names {
		header.Cells = append(header.Cells, Cell{Text: name})
	}
	return header
}

// moreHeaderRows returns how many of the rows below a header seem to belong to it.
func moreHeaderRows(header Row, below []Row) int {
	const most = 3
	for n := min(most, len(below)-1); n > 0; n-- {
		isData := func(row Row) bool { return !continuesHeader(header, row, below[n:]) }
		if !slices.ContainsFunc(below[:n], isData) {
			return n
		}
	}
	return 0
}

var (
	// surveyMark matches what Qualtrics and SurveyMonkey write in their headers.
	surveyMark = regexp.MustCompile(`^(\{"ImportId":|Open-Ended Response$)`)
	// figure matches a number, an amount, a date or a time.
	figure = regexp.MustCompile(`^[-+(\p{Sc} ]*\d[-+\d.,:/ TZ%)\p{Sc}]*$`)
	// missing matches what people write for a value that they lack.
	missing = regexp.MustCompile(`^(?i:n/?a|nan|null|none|unknown|tbd|#.*|\PL*)$`)
)

func isFigure(c Cell) bool { return c.Kind == Number || c.Kind == Date || figure.MatchString(c.Text) }

// continuesHeader reports whether a row is more like the header than like the
// body below it. It must have no figure where the body has figures, and show two
// signs: it repeats a column's name, or has words above a column of figures.
func continuesHeader(header, row Row, body []Row) bool {
	signs := 0
	lacksID := false
	for i, name := range header.Cells {
		c := row.cell(i)
		figures := len(body) > 1 && !slices.ContainsFunc(body, func(r Row) bool { return !isFigure(r.cell(i)) })
		switch {
		case surveyMark.MatchString(c.Text):
			return true
		case figures && isFigure(c):
			return false
		case !c.Blank() && Fold(c.Text) == Fold(name.Text):
			signs++
			if figures {
				signs++
			}
		case figures && !missing.MatchString(strings.TrimSpace(c.Text)):
			signs++
			if i == 0 { // the first column most likely numbers the rows
				signs++
			}
		case figures && c.Blank() && (i == 0 || lacksID):
			lacksID = true
			signs++
		case lacksID && name.Blank() && !c.Blank():
			signs++
		}
	}
	return signs >= 2
}
