package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
)

// A Scope says what a promise covers.
type Scope struct {
	// Fields are the fields of a record that are covered, and FreeFields those that are not.
	Fields     []string `json:"fields,omitempty"`
	FreeFields []string `json:"free_fields,omitempty"`
	// Limit is the --limit at which the run stopped reading its file, or 0.
	Limit int `json:"limit,omitempty"`
	// Documents says that the rows have documents, which an export only names.
	Documents bool `json:"-"`
}

// scopeOf returns the scope of a review, given the JSON Pointers of the fields
// that cast no vote in some row.
func (r *Review) scopeOf(free map[string]bool) Scope {
	scope := Scope{Limit: r.part.Limit, Documents: r.part.Layout.Documents != ""}
	pointers := slices.Collect(maps.Keys(free))
	for _, fd := range r.form.fields {
		if !slices.ContainsFunc(pointers, func(pointer string) bool { return within(fd.Pointer(), pointer) }) {
			scope.Fields = append(scope.Fields, fd.Name)
		}
	}
	for _, pointer := range pointers {
		scope.FreeFields = append(scope.FreeFields, fieldName(pointer))
	}
	slices.Sort(scope.FreeFields)
	scope.FreeFields = slices.Compact(scope.FreeFields)
	return scope
}

// fieldName returns "items.note" for the JSON Pointer "/items/0/note".
func fieldName(pointer string) string {
	isIndex := func(step string) bool {
		_, err := strconv.Atoi(step)
		return err == nil
	}
	steps := slices.DeleteFunc(strings.Split(strings.TrimPrefix(pointer, "/"), "/"), isIndex)
	return strings.NewReplacer("~1", "/", "~0", "~").Replace(strings.Join(steps, "."))
}

// Promise says what holds of the sheet once the queue is done, and what that leaves out.
func (s Status) Promise() string {
	sentences := []string{s.bound()}
	if s.Known > 0 {
		sentences = append(sentences, "It takes "+term.Count(s.Known, "known answer")+" on trust.")
	}
	if s.ByPerson > 0 {
		sentences = append(sentences, "It takes a person's labels on trust in "+term.Count(s.ByPerson, "row")+".")
	}
	if s.GivenUp > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"It leaves out %s given up, whose final answer is empty.", term.Count(s.GivenUp, "row")))
	}
	if len(s.Fields) > 0 {
		sentences = append(sentences, "It covers "+listFields(s.Fields)+".")
	}
	if len(s.FreeFields) > 0 {
		sentences = append(sentences, "It does not cover "+listFields(s.FreeFields)+".")
	}
	if s.Limit > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"The run had --limit %d, so it covers no later row of the file.", s.Limit))
	}
	return strings.Join(sentences, " ")
}

// bound says how many rows may differ.
func (s Status) bound() string {
	reviewer := cmp.Or(s.Model, "the reviewer")
	if s.Kept+s.GivenUp+s.Known+s.ByPerson == 0 && s.Stage == Done {
		return fmt.Sprintf("Every row has been reviewed, so none differs from what %s gave.", reviewer)
	}
	opening := fmt.Sprintf("With %.6g%% confidence, at", 100*(1-s.Delta))
	if s.Kept <= s.MayDiffer && s.Stage == Done {
		opening = "At"
	}
	return fmt.Sprintf("%s most %.6g%% of the rows (%s of %s) differ from what %s would have given.",
		opening, 100*s.MaxError, term.Int(s.MayDiffer), term.Int(s.Rows), reviewer)
}

func listFields(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return term.Line("the field " + names[0])
	}
	return term.Line("the fields " + strings.Join(names[:last], ", ") + " and " + names[last])
}
