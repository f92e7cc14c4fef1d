package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// DefaultPrefix starts the names of a job's columns, as in mirror_answer, and is
// the key of its result in a row of JSON, unless the user gives another.
const DefaultPrefix = "mirror"

var (
	// jobColumn matches a column that a run or its review writes, and captures the prefix.
	jobColumn = regexp.MustCompile(`^([^.]+)_(answer|unit|confidence|abstained|votes|samples|correct|error|` +
		`sentence|voters|escalated|final|source)(\..+)?$`)
	// sheetColumn matches a column of a reviewer's sheet.
	sheetColumn = regexp.MustCompile(`^mirror_(row|label)(\..+)?$`)
)

// IsResult reports whether a column was added by an earlier job, under any prefix.
func (l Layout) IsResult(name string) bool { return l.PrefixOf(name) != "" }

// PrefixOf returns the prefix of the job that added a column, or "" if the column
// is the user's own. A job is known by the columns that always come together.
func (l Layout) PrefixOf(name string) string {
	if slices.Contains(l.Results, name) {
		return name
	}
	folded := strings.ToLower(strings.TrimSpace(name))
	if sheetColumn.MatchString(folded) {
		return DefaultPrefix
	}

	prefix, _, isField := strings.Cut(folded, ".")
	if m := jobColumn.FindStringSubmatch(folded); m != nil {
		prefix = m[1]
	} else {
		field := strings.TrimSuffix(folded, ".agreement")
		if !isField || !l.has(field+".agreement") || !l.has(field) {
			return ""
		}
	}
	if prefix == DefaultPrefix || l.has(prefix+"_confidence") && l.has(prefix+"_votes") {
		return prefix
	}
	return ""
}

// LastJob returns the prefix of the job that added its columns last, and the index
// of the first of those. Without any results it returns "" and the number of columns.
func (l Layout) LastJob() (prefix string, start int) {
	start = len(l.Columns)
	for i, name := range slices.Backward(l.Columns) {
		job := l.PrefixOf(name)
		if job == "" || prefix != "" && job != prefix {
			continue
		}
		prefix = job
		start = i
		if name == job || sameName(name, job+"_answer") { // each job starts with this
			break
		}
	}
	return prefix, start
}

func (l Layout) hasResults() bool { return slices.ContainsFunc(l.Columns, l.IsResult) }

func (l Layout) has(name string) bool { return l.Index(name) >= 0 }

// Index returns the first column that has a name, in any case, or -1.
func (l Layout) Index(name string) int {
	return slices.IndexFunc(l.Columns, func(column string) bool { return sameName(column, name) })
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// noteResult keeps Layout.Results up to date with one value of a row of JSON. A
// key holds results if its first value is one, and no later value is anything else.
func (l *Layout) noteResult(key string, value gjson.Result, first bool) {
	at := slices.Index(l.Results, key)
	if !first && at < 0 {
		return
	}

	isResult := value.IsObject() && value.Get("confidence").Exists() && value.Get("abstained").Exists()
	switch {
	case first && isResult:
		l.Results = append(l.Results, strings.Clone(key))
	case at >= 0 && !isResult && value.Type != gjson.Null:
		l.Results = slices.Delete(l.Results, at, at+1)
	}
}
