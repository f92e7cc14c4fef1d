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
		marked := slices.ContainsFunc(below[n-1].Cells, func(c Cell) bool { return surveyMark.MatchString(c.Text) })
		if marked || !slices.ContainsFunc(below[:n], isData) {
			return n
		}
	}
	return 0
}

var (
	// surveyMark matches what Qualtrics and SurveyMonkey write in the last row of a header.
	surveyMark = regexp.MustCompile(`^(\{"ImportId":|Open-Ended Response$)`)
	// questionCode matches the folded name that a survey gives a question, such as Q3 or q12_1.
	questionCode = regexp.MustCompile(`^[a-z]{1,3}\d`)
	// figure matches a number, an amount, a date or a time.
	figure = regexp.MustCompile(`^[-+(\p{Sc} ]*\d[-+\d.,:/ TZ%)\p{Sc}]*$`)
	// missing matches what people write for a value that they lack.
	missing = regexp.MustCompile(`^(?i:n/?a|nan|null|none|unknown|tbd|#.*|\PL*)$`)
)

func isFigure(c Cell) bool { return c.Kind == Number || c.Kind == Date || figure.MatchString(c.Text) }

func isQuestion(c Cell) bool { return strings.HasSuffix(strings.TrimSpace(c.Text), "?") }

// holdsFigures reports whether a column has several figures and nothing else, but for the
// empty cells of those who skipped it.
func holdsFigures(rows []Row, column int) bool {
	count := 0
	for _, row := range rows {
		switch c := row.cell(column); {
		case isFigure(c):
			count++
		case !c.Blank():
			return false
		}
	}
	return count > 1
}

// continuesHeader reports whether a row is more like the header than like the
// body below it. It must have no figure where the body has figures, and show two
// signs of a header. Some signs count double.
func continuesHeader(header, row Row, body []Row) bool {
	always := func(column int, test func(Cell) bool) bool {
		return len(body) > 1 && !slices.ContainsFunc(body, func(r Row) bool { return !test(r.cell(column)) })
	}
	// The first column most likely names or numbers the rows.
	lacksID := row.cell(0).Blank() && always(0, func(c Cell) bool { return !c.Blank() })

	signs := 0
	if lacksID {
		signs++
	}
	for i := range max(len(header.Cells), len(row.Cells)) {
		name := Fold(header.cell(i).Text)
		c := row.cell(i)
		figures := holdsFigures(body, i)
		words := !missing.MatchString(strings.TrimSpace(c.Text))
		spanned := i > 0 && (name == "" || name == Fold(header.cell(i-1).Text))
		if questionCode.MatchString(name) && isQuestion(c) && always(i, func(c Cell) bool { return !isQuestion(c) }) {
			signs++
		}
		switch {
		case figures && isFigure(c):
			return false
		case len(name) > 1 && Fold(c.Text) == name, figures && words && i == 0:
			signs += 2
		case figures && words:
			signs++
		case lacksID && i > 0 && (always(i, isFigure) && c.Blank() || spanned && words):
			signs++
		}
	}
	return signs >= 2
}
