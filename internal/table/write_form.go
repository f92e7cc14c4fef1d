package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// A Form makes a workbook easy to fill in. Other formats do without.
type Form struct {
	// Sample is some rows, which show how wide the columns should be.
	Sample    []Row
	Dropdowns []Dropdown
}

// A Dropdown offers labels in the cells of a column. Any other text may still be typed.
type Dropdown struct {
	Column  string
	Choices []Choice
}

// A Choice is a label, and what it means.
type Choice struct{ Label, Meaning string }

// legendSheet lists the choices of a [Form]. It is protected, so it holds no one's
// work, and a [Reader] passes over it.
const legendSheet = "mirror labels"

// Widths of columns, in characters. Longer texts are wrapped.
const (
	narrowest = 10
	widest    = 70
	unsampled = 22 // of an added column
)

func widthFor(text string) int { return min(max(utf8.RuneCountInString(text)+3, narrowest), widest) }

// columnsXML returns the element of a sheet that sets the widths of its columns.
func (f *Form) columnsXML(cols columns) string {
	var widths []int
	for i, name := range cols.header() {
		width := widthFor(name.Text)
		if i >= len(cols.kept) {
			width = max(width, unsampled)
		}
		widths = append(widths, width)
	}
	for _, row := range f.Sample {
		for i, cell := range cols.cells(row, nil) {
			widths[i] = max(widths[i], widthFor(cell.String()))
		}
	}
	for _, list := range f.Dropdowns {
		at := list.index(cols)
		for _, choice := range list.Choices {
			widths[at] = max(widths[at], widthFor(choice.Label))
		}
	}

	var b strings.Builder
	for i, width := range widths {
		fmt.Fprintf(&b, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	return "<cols>" + b.String() + "</cols>"
}

// index returns that of the dropdown's column, which must be an added one.
func (d Dropdown) index(cols columns) int { return len(cols.kept) + slices.Index(cols.added, d.Column) }

// addLegend writes the choices to a second sheet. It returns the element of the first,
// which has so many rows, that offers them.
func (f *Form) addLegend(book *excelize.File, cols columns, rows, bold int) (validations string, err error) {
	if len(f.Dropdowns) == 0 {
		return "", nil
	}
	if _, err := book.NewSheet(legendSheet); err != nil {
		return "", err
	}

	lines := [][]string{{"Column", "Label", "Meaning"}}
	var b strings.Builder
	for _, list := range f.Dropdowns {
		first := len(lines) + 1
		for _, choice := range list.Choices {
			lines = append(lines, []string{list.Column, choice.Label, choice.Meaning})
		}

		column, _ := excelize.ColumnNumberToName(list.index(cols) + 1) // MaxColumns leaves room
		fmt.Fprintf(&b, `<dataValidation type="list" allowBlank="1" sqref="%s2:%[1]s%d">`, column, max(rows, 2))
		fmt.Fprintf(&b, `<formula1>'%s'!$B$%d:$B$%d</formula1></dataValidation>`, legendSheet, first, len(lines))
	}
	validations = fmt.Sprintf(`<dataValidations count="%d">%s</dataValidations>`, len(f.Dropdowns), b.String())
	return validations, writeLegend(book, lines, bold)
}

func writeLegend(book *excelize.File, lines [][]string, bold int) error {
	widths := map[string]int{}
	for row, line := range lines {
		if err := book.SetSheetRow(legendSheet, fmt.Sprint("A", row+1), &line); err != nil {
			return err
		}
		for i, column := range []string{"A", "B", "C"} {
			widths[column] = max(widths[column], widthFor(line[i]))
		}
	}
	for column, width := range widths {
		if err := book.SetColWidth(legendSheet, column, column, float64(width)); err != nil {
			return err
		}
	}

	if err := book.SetRowStyle(legendSheet, 1, 1, bold); err != nil {
		return err
	}
	return book.ProtectSheet(legendSheet, &excelize.SheetProtectionOptions{
		SelectLockedCells:   true,
		SelectUnlockedCells: true,
		FormatColumns:       true,
	})
}
