package answer

import (
	"math/big"
	"regexp"
	"strings"
	"time"
)

type label struct{ text string }

func newLabels(choices []string) (l []label, _ error) {
	for _, c := range choices {
		l = append(l, label{c})
	}
	return l, nil
}

func hasPrefix(s, p string) bool { return len(s) >= len(p) && strings.EqualFold(s[:len(p)], p) }

var (
	markRE   = regexp.MustCompile(`(?is)^.*(?:answer is:?|answer:|####|\\boxed)\s*([^\n]*)`)
	numberRE = regexp.MustCompile(`-?\d[\d,]*(?:\.\d+)?`)
	yesRE    = regexp.MustCompile(`(?i)\b(yes|no|true|false)\b`)
	letterRE = regexp.MustCompile(`\b[A-J]\b`)
	dateRE   = regexp.MustCompile(`\d+/\d+/\d{4}|\d{4}-\d\d-\d\d`)
)

func (r *Reader) read(_, s string) (Answer, bool) {
	if r.kind == JSON {
		return r.readJSON(s)
	}
	if r.pattern != nil {
		all := r.pattern.FindAllStringSubmatch(s, -1)
		if all == nil {
			return Answer{}, false
		}
		m := all[len(all)-1]
		s = m[min(1, len(m)-1)]
	}
	m := markRE.FindStringSubmatch(s)
	if m != nil {
		s = m[1]
	}
	s = strings.Trim(s, " .*$")
	if strings.HasPrefix(s, "{") && r.kind != Text {
		s = strings.TrimSuffix(s[1:], "}")
	}
	find := func(re *regexp.Regexp) string {
		all := re.FindAllString(s, -1)
		if all == nil {
			return ""
		} else if m != nil {
			return all[0]
		}
		return all[len(all)-1]
	}
	is := func(k Kind) bool { return r.kind == k || r.kind == Auto }
	if r.labels != nil {
		for _, l := range r.labels {
			if strings.EqualFold(s, l.text) {
				return Answer{l.text, l.text}, true
			}
		}
		return Answer{}, false
	}
	for _, layout := range []string{"1/2/2006", time.DateOnly} {
		if t, err := time.Parse(layout, find(dateRE)); err == nil && is(Date) {
			return Answer{t.Format(time.DateOnly), t.Format(time.DateOnly)}, true
		}
	}
	if x, ok := new(big.Rat).SetString(strings.ReplaceAll(find(numberRE), ",", "")); ok && is(Number) {
		n, _ := x.FloatPrec()
		return Answer{x.FloatString(n), x.FloatString(n)}, true
	}
	if w := strings.ToLower(find(yesRE)); w != "" && is(YesNo) {
		w = strings.NewReplacer("true", "yes", "false", "no").Replace(w)
		return Answer{w, w}, true
	}
	if w := find(letterRE); w != "" && is(Choice) {
		return Answer{w, w}, true
	}
	if s != "" && (r.kind == Text || r.kind == Math || r.kind == Auto && m != nil) {
		return Answer{s, strings.ToLower(s)}, true
	}
	return Answer{}, false
}
