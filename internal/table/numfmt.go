package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// builtinFormats are the number formats that a workbook names only by number.
// Dates among them follow the reader's locale, so they are given in ISO form.
var builtinFormats = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
	5: "$#,##0;($#,##0)", 6: "$#,##0;[Red]($#,##0)", 7: "$#,##0.00;($#,##0.00)", 8: "$#,##0.00;[Red]($#,##0.00)",
	9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM",
	20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss",
	37: "#,##0 ;(#,##0)", 38: "#,##0 ;[Red](#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;[Red](#,##0.00)",
	42: "$* #,##0;$* (#,##0)", 44: "$* #,##0.00;$* (#,##0.00)",
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
}

func builtinFormat(id int) string {
	if code, ok := builtinFormats[id]; ok {
		return code
	}
	if 27 <= id && id <= 36 || 50 <= id && id <= 58 { // East Asian dates
		return builtinFormats[14]
	}
	return ""
}

var formatLiterals = regexp.MustCompile(`(?i)"[^"]*"|[\\_*].|general|\[(h+|m+|s+)\]|\[[^\]]*\]`)

// formatCodes returns a number format's placeholders in lower case, without its
// literal text, colours and locale.
func formatCodes(format string) string {
	return strings.ToLower(formatLiterals.ReplaceAllString(format, "$1"))
}

// dayZero is the day from which a workbook counts dates after February 1900.
var dayZero = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

const secondsInDay = 24 * 60 * 60

// numberCell returns a workbook's number as a Number or, by its format, a Date.
func numberCell(f float64, format string, from1904 bool) Cell {
	const lastDay = 2958465 // of the year 9999
	const daysTo1904 = 1462

	codes := ""
	if format != "" {
		codes = formatCodes(format)
	}
	if !strings.ContainsAny(codes, "ymdhs") || f < 0 || f > lastDay {
		return Cell{Kind: Number, Text: strconv.FormatFloat(f, 'f', -1, 64), Format: format}
	}

	seconds := int64(math.Round(f * secondsInDay))
	if !strings.ContainsAny(codes, "yd") && strings.ContainsAny(codes, "hs") {
		clock := fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
		return Cell{Kind: Date, Text: clock, Format: format, Serial: f}
	}
	switch {
	case from1904:
		f += daysTo1904
		seconds += daysTo1904 * secondsInDay
	case f < 60: // workbooks count a 29 February 1900
		seconds += secondsInDay
	}
	moment := time.Unix(dayZero.Unix()+seconds, 0).UTC()
	return Cell{Kind: Date, Text: isoTime(moment), Format: format, Serial: f}
}

// isoCell reads a date that a workbook spells out.
func isoCell(value string) Cell {
	t, err := parseISO(value)
	if err != nil || t.Year() <= 1900 {
		return Cell{Text: value}
	}
	format := builtinFormats[22]
	if isoTime(t) == t.Format(time.DateOnly) {
		format = builtinFormats[14]
	}
	serial := float64(t.Unix()-dayZero.Unix()) / secondsInDay
	return Cell{Kind: Date, Text: isoTime(t), Format: format, Serial: serial}
}

const isoLayout = "2006-01-02T15:04:05.999999999"

// isoTime writes t as a date, with its time of day unless that is midnight.
func isoTime(t time.Time) string { return strings.TrimSuffix(t.Format(isoLayout), "T00:00:00") }

// parseISO reads what [isoTime] writes, with or without a Z for UTC.
func parseISO(text string) (time.Time, error) {
	if !strings.Contains(text, "T") {
		return time.Parse(time.DateOnly, strings.TrimSuffix(text, "Z"))
	}
	return time.Parse(isoLayout, strings.TrimSuffix(text, "Z"))
}
