package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// Alike reports whether a cell that was written could have become the one that
// was read back, by no more than a spreadsheet opening and saving its file.
// That respells numbers, dates, truth values and spaces.
func Alike(written, read Cell) bool {
	if written.Text == read.Text || alikeTexts(written.String(), read.String()) {
		return true
	}
	if written.Blank() || read.Blank() {
		return false
	}
	if words, ok := truthWords[strings.ToLower(written.Text)]; ok {
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, read.Text) })
	}

	before := numberReadings(written)
	after := numberReadings(read)
	if before != nil && after != nil {
		return alikeNumbers(before, after, written.Format != "")
	}
	return alikeDates(written, read)
}

// truthWords has what spreadsheets call each truth value in their users' languages.
// Any other word in its place, such as "no", is a person's.
var truthWords = map[string][]string{
	"true": strings.Fields("WAHR VRAI VERDADERO VERDADEIRO VERO WAAR SANT SAND SANN TOSI " +
		"PRAWDA PRAVDA IGAZ DOĞRU ИСТИНА"),
	"false": strings.Fields("FALSCH FAUX FALSO ONWAAR FALSKT FALSK USANN EPÄTOSI " +
		"FAŁSZ NEPRAVDA HAMIS YANLIŞ ЛОЖЬ"),
}

func alikeTexts(written, read string) bool {
	// Excel takes a CSV file with no byte-order mark for Windows-1252.
	misread, _ := charmap.Windows1252.NewDecoder().String(written)
	start, cut := strings.CutSuffix(read, cutMark)
	if cut || len(read) >= sheetCell {
		return strings.HasPrefix(visible(written), visible(start))
	}
	return visible(read) == visible(written) || visible(read) == visible(misread)
}

// visible returns text in lower case and with composed accents, without spaces, invisible characters and
// the apostrophes of [Defuse].
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) || r == unicode.ReplacementChar {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(strings.TrimLeft(text, "'")))
}

// A reading is a value that a cell may stand for.
type reading struct {
	value   float64
	step    float64 // the worth of its last digit
	rounded bool    // it has an exponent, as a number too long for its column gets
}

var mixedFraction = regexp.MustCompile(`^(\d+) (\d+)/([1-9]\d*)$`)

var amount = regexp.MustCompile(`^(-|\()?\+?\p{Sc}?(-)?([\d.,'’]*\d[.,]?)(e[-+]?\d+)?(%)?\p{Sc}?[-)]?$`)

// numberReadings returns the values of a cell under either decimal mark, or nil
// if it is no number.
func numberReadings(c Cell) []reading {
	if c.Kind == Date {
		return nil
	}
	if m := mixedFraction.FindStringSubmatch(c.Text); m != nil {
		whole, _ := strconv.ParseFloat(m[1], 64)
		above, _ := strconv.ParseFloat(m[2], 64)
		below, _ := strconv.ParseFloat(m[3], 64)
		return []reading{{value: whole + above/below}}
	}
	m := amount.FindStringSubmatch(visible(c.Text))
	if m == nil {
		return nil
	}
	digits := m[3]
	exponent := m[4]
	negative := m[1] != "" || m[2] != "" || strings.HasSuffix(m[0], "-")

	scale, _ := strconv.ParseFloat("1"+exponent, 64)
	if m[5] != "" {
		scale /= 100
	}
	if negative {
		scale = -scale
	}

	var readings []reading
	for _, mark := range []string{".", ","} {
		whole, decimals, _ := strings.Cut(digits, mark)
		if !grouped.MatchString(whole) || c.Kind == Number && mark == "," {
			continue
		}
		value, err := strconv.ParseFloat("0"+notDigits.ReplaceAllString(whole, "")+"."+decimals, 64)
		if err == nil {
			step := math.Abs(scale) * math.Pow10(-len(decimals))
			readings = append(readings, reading{value * scale, step, exponent != ""})
		}
	}
	return readings
}

var (
	grouped   = regexp.MustCompile(`^(\d*|\d{1,3}(\D\d{2,3})*\D\d{3})$`)
	notDigits = regexp.MustCompile(`\D+`)
)

// alikeNumbers reports whether some reading is kept. A number is saved as it is
// shown, so it may have been rounded: by its format, or for its length.
func alikeNumbers(before, after []reading, formatted bool) bool {
	const fewDecimals = 1e-6 // no spreadsheet rounds to so few unasked
	for _, b := range before {
		for _, a := range after {
			slack := math.Abs(b.value) * 1e-14
			if formatted || a.rounded || a.step <= fewDecimals {
				slack += a.step / 2
			}
			if math.Abs(a.value-b.value) <= slack {
				return true
			}
		}
	}
	return false
}

var (
	datePart  = regexp.MustCompile(`\d+|\pL+`)
	dateMarks = regexp.MustCompile(`^[\d\pL\s\p{Zs}.,:/-]+(:\d\d(\.\d+)?\+\d\d:?\d\d)?$`)
	dateWord  = regexp.MustCompile(`^(t|z|am|pm|st|nd|rd|th|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)$`)
	twelveAM  = regexp.MustCompile(`(^|\s)12(:[\d:]+\s?am)`)
	digitRun  = regexp.MustCompile(`\d+`)
	months    = strings.Fields("january february march april may june july august september october november december")
)

// alikeDates reports whether two cells spell one date or time. A spreadsheet
// may reorder the parts, leave some out, or add the year.
func alikeDates(written, read Cell) bool {
	const longest = 60
	if len(written.Text) > longest || len(read.Text) > longest {
		return false
	}
	if days, err := strconv.ParseFloat(read.Text, 64); err == nil && written.Kind == Date {
		return math.Abs(days-written.Serial) < 1e-4
	}

	before, isDate := dateParts(written.Text)
	after, _ := dateParts(read.Text) // its month may be in any language
	if !isDate {
		return false
	}
	if before == nil || after == nil { // midnight
		return slices.Equal(before, after) && strings.Contains(read.Text, ":")
	}
	if digitRun.ReplaceAllString(written.Text, "0") == digitRun.ReplaceAllString(read.Text, "0") {
		return slices.Equal(before, after) // in one form, the order holds too
	}
	if strings.Contains(strings.ToLower(written.Text+read.Text), "pm") {
		before = onTwelveHours(before)
		after = onTwelveHours(after)
	}
	return contains(before, after) || contains(after, before)
}

// dateParts returns the numbers in a text but for zeros, with a year as its
// last two digits and a month as its number. It reports whether the text could
// be a date or a time.
func dateParts(text string) (parts []int, isDate bool) {
	words := datePart.FindAllString(twelveAM.ReplaceAllString(strings.ToLower(text), "${1}0$2"), -1)
	isDate = len(words) > 1 && dateMarks.MatchString(text)
	for _, word := range words {
		n, err := strconv.Atoi(word)
		if err != nil {
			n = 1 + slices.IndexFunc(months, func(month string) bool {
				return len(word) >= 3 && strings.HasPrefix(month, word)
			})
			isDate = isDate && (n > 0 || dateWord.MatchString(word))
		}
		if 1900 <= n && n < 2100 {
			n %= 100
		}
		if n > 0 {
			parts = append(parts, n)
		}
	}
	return parts, isDate
}

func onTwelveHours(parts []int) (reduced []int) {
	for _, n := range parts {
		reduced = append(reduced, n%12)
	}
	return reduced
}

// contains reports whether all has each of some, as often as some has it.
func contains(all, some []int) bool {
	all = slices.Clone(all)
	for _, n := range some {
		i := slices.Index(all, n)
		if i < 0 {
			return false
		}
		all = slices.Delete(all, i, i+1)
	}
	return true
}
