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
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM",
	20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss",
	37: "#,##0 ;(#,##0)", 38: "#,##0 ;[Red](#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;[Red](#,##0.00)",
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

// numberCell returns a workbook's number as a Number or, by its format, a Date.
func numberCell(f float64, format string, from04 bool) Cell {
	const day, lastDay = 86400, 2958465
	codes := ""
	if format != "" {
		codes = formatCodes(format)
	}
	if !strings.ContainsAny(codes, "ymdhs") || f < 0 || f > lastDay {
		return Cell{Kind: Number, Text: strconv.FormatFloat(f, 'f', -1, 64), Format: format}
	}
	seconds := int64(math.Round(f * day))
	if !strings.ContainsAny(codes, "yd") && strings.ContainsAny(codes, "hs") {
		return Cell{Date, fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), format, f}
	}
	switch {
	case from04:
		f, seconds = f+1462, seconds+1462*day
	case f < 60: // workbooks count a 29 February 1900
		seconds += day
	}
	return Cell{Date, isoTime(time.Unix(dayZero.Unix()+seconds, 0).UTC()), format, f}
}

// isoCell reads a date that a workbook spells out.
func isoCell(value string) Cell {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, strings.TrimSuffix(value, "Z")); err == nil && t.Year() > 1900 {
			format := builtinFormats[22]
			if isoTime(t) == t.Format(time.DateOnly) {
				format = builtinFormats[14]
			}
			return Cell{Date, isoTime(t), format, float64(t.Unix()-dayZero.Unix()) / 86400}
		}
	}
	return Cell{Text: value}
}

// isoTime writes t as a date, with its time of day unless that is midnight.
func isoTime(t time.Time) string {
	return strings.TrimSuffix(t.Format("2006-01-02T15:04:05.999999999"), "T00:00:00")
}
