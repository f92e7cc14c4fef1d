package review

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/kind/record"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/table"
)

// What a reviewer writes for "cannot tell", and for a field that has no value.
const (
	untold  = "?"
	noValue = "-"
)

func isUntold(text string) bool { return text == untold || text == "？" || text == "؟" }

// A form is how a reviewer answers the rows of one run.
type form struct {
	settings mirror.Settings
	traits   kind.Traits
	whole    input
	json     input              // for replies that were compared as JSON, whatever the kind
	fields   []field            // of a record
	schema   *jsonschema.Schema // of a record, or nil
	seen     int                // answers
	records  int                // those of them that are records
	yesNo    int                // those of them that are yes or no
	letters  int                // those that are an option's letter
}

// An input takes one value. The page draws it from its JSON form.
type input struct {
	Name string `json:"name,omitempty"` // of a record's field
	// Labels, if any, are the values allowed, and Multi allows any number of them.
	Labels []string `json:"labels,omitempty"`
	Multi  bool     `json:"multi,omitempty"`
	// Wants says what to give, as in "a number".
	Wants string `json:"wants"`
	// Columns are set for a list of objects that a grid can show, such as an invoice's lines.
	Columns []gridColumn `json:"columns,omitempty"`

	format answer.Format
	reader *answer.Reader
}

func newForm(s mirror.Settings) (*form, error) {
	whole, err := newInput(s.Format)
	if err != nil {
		return nil, err
	}
	f := &form{settings: s, traits: kind.TraitsOf(s.Format), whole: whole, schema: compileSchema(s.Schema)}
	if f.json, err = newInput(answer.Format{Kind: answer.JSON, Schema: s.Schema}); err != nil {
		return nil, err
	}
	for _, described := range record.Fields(s.Schema) {
		fd, err := newField(described, s.DayFirst)
		if err != nil {
			return nil, err
		}
		f.fields = append(f.fields, fd)
	}
	return f, nil
}

func newInput(format answer.Format) (input, error) {
	k := kind.Of(format, nil)
	traits := k.Traits()
	in := input{Labels: traits.Labels, Multi: traits.Set, Wants: traits.Wants, format: format, reader: k.Reader()}
	return in, k.Check()
}

// read returns in canonical form a text that has one reading.
func (in input) read(question, text string) (string, error) {
	a, err := in.reader.Known(question, text)
	switch {
	case err == nil:
		return a.WithUnit(), nil
	case in.Multi && strings.EqualFold(text, "none"):
		return "[]", nil
	}
	return "", llm.Invalid("%.60q is not %s", text, in.Wants)
}

// see learns from a result what the settings leave open.
func (f *form) see(r mirror.Result) error {
	f.seen++
	switch {
	case r.Answer == "yes" || r.Answer == "no":
		f.yesNo++
	case len(r.Answer) == 1 && "A" <= r.Answer && r.Answer <= "Z":
		f.letters++
	case f.traits.Record || r.Compared == mirror.ComparedFields:
		return f.seeRecord(r)
	}
	return nil
}

// teachable reports whether each answer is one label from a list that all rows share.
func (f *form) teachable() bool { return len(f.whole.Labels) > 0 && !f.whole.Multi }

// sharedLabels returns the labels that all rows share, if the answers are labels or sets of them.
func (f *form) sharedLabels() []string {
	if f.traits.Undecided && f.seen > 0 && f.yesNo == f.seen {
		return []string{"yes", "no"}
	}
	return f.whole.Labels
}

// carried returns a label that was given under another format as this form has it, and
// whether it is allowed. With other labels to choose from, a reviewer who could not tell may.
func (f *form) carried(label string, from answer.Format) (string, bool) {
	switch {
	case marshal(from) == marshal(f.settings.Format):
		return label, true
	case label == "":
		return "", kind.Mismatch(from, f.settings.Format) == ""
	}

	read, err := f.whole.read("", label)
	if err != nil {
		return label, false
	}

	// The reader may find a label within another, as "card" in "lost card".
	given := []string{label}
	if from.Multi {
		_ = json.Unmarshal([]byte(label), &given)
	}
	for _, class := range given {
		isClass := func(allowed string) bool { return strings.EqualFold(allowed, class) }
		if len(f.whole.Labels) > 0 && !slices.ContainsFunc(f.whole.Labels, isClass) {
			return label, false
		}
	}
	return read, true
}

var option = regexp.MustCompile(`(?:^|\s)\(?([A-Z])[).:]`)

// inputs returns those that a question is answered with.
func (f *form) inputs(question string) (inputs []input) {
	for _, fd := range f.asked() {
		inputs = append(inputs, fd.input)
	}
	if inputs != nil {
		return inputs
	}
	in := f.whole
	auto := f.traits.Undecided && f.seen > 0
	switch {
	case len(in.Labels) > 0:
	case auto && f.yesNo == f.seen:
		in.Labels = []string{"yes", "no"}
	case auto && f.letters == f.seen, f.traits.Lettered:
		var letters []string
		for _, m := range option.FindAllStringSubmatch(question, -1) {
			if m[1] == string(rune('A'+len(letters))) {
				letters = append(letters, m[1])
			}
		}
		if len(letters) > 1 {
			in.Labels = letters
		}
	}
	return []input{in}
}

// A typed is a value as a reviewer gave it, on the page or in a sheet. Its typing
// reads every number and date.
type typed struct {
	cell   table.Cell
	typing dataset.Typing
}

func typedText(text string) typed { return typed{cell: table.Cell{Text: text}} }

func (v typed) text() string { return strings.TrimSpace(v.cell.String()) }

// answers returns all that the replies to a row gave.
func answers(r mirror.Result) []string {
	all := []string{r.Answer, r.WithUnit()}
	for _, v := range r.Votes {
		all = append(all, v.Answer)
	}
	return all
}

// read returns a reviewer's answer to a row in canonical form, or "" if they
// cannot tell. They give it whole or, for a record, as its fields by name, where
// an empty one has no value.
func (f *form) read(e store.Entry, whole string, fields map[string]string) (string, error) {
	whole = strings.TrimSpace(whole)
	if isUntold(whole) || len(f.asked()) == 0 {
		return f.readWhole(e, typedText(whole))
	}

	given := map[string]typed{}
	for name, text := range fields {
		given[name] = typedText(text)
	}
	if whole != "" {
		var err error
		if given, err = f.pasted(whole); err != nil {
			return "", err
		}
	}
	return f.readRecord(e, given)
}

// readWhole is [form.read] for an answer that is not given by its fields.
func (f *form) readWhole(e store.Entry, v typed) (string, error) {
	if isUntold(v.text()) {
		return "", nil
	}
	in := f.whole
	if e.Result.Compared == mirror.ComparedFields && !in.Multi {
		in = f.json
	}

	text, err := v.typing.Plain(in.format, e.Question, answers(e.Result), v.cell)
	if err != nil {
		return "", llm.AsInvalid(err)
	}
	return in.read(e.Question, text)
}

// same reports whether an answer is that of a row's vote. A known record need
// not have every field, so each is held against the other.
func (f *form) same(e store.Entry, other string) bool {
	if other == "" || other == e.Result.WithUnit() {
		return other != ""
	}
	right, _ := f.settings.Grade(e.Question, e.Result, other)
	back, _ := f.settings.Grade(e.Question, e.Result.WithAnswer(other), e.Result.WithUnit())
	return right && back
}

// classes returns the labels that an answer holds: itself, those of a set, or
// the values of a record's labelled fields.
func (f *form) classes(text string) (classes []string) {
	switch {
	case f.whole.Multi:
		_ = json.Unmarshal([]byte(text), &classes) // no answer has none
	case len(f.fields) > 0:
		for _, fd := range f.fields {
			for _, value := range gjson.ParseBytes(fd.In(text)).Array() {
				if fd.Format.Choices != nil && value.Str != "" {
					classes = append(classes, value.Str)
				}
			}
		}
	case text != "":
		classes = []string{text}
	}
	return classes
}

// canonicalClasses returns the labels of --always-review as classes gives them.
func (f *form) canonicalClasses(labels []string) (classes []string, err error) {
	var inputs []input
	for _, fd := range f.fields {
		if fd.Format.Choices != nil {
			inputs = append(inputs, fd.input)
		}
	}
	if !f.traits.Record {
		inputs = []input{f.whole}
	}
	for _, label := range labels {
		var class string
		err := llm.Invalid("the answers are records, and none of their fields has labels")
		for _, in := range inputs {
			class, err = in.read("", strings.TrimSpace(label))
			if err != nil {
				continue
			}
			if a, err := in.reader.Known("", class); err == nil {
				class = a.Text // a number in any words
			}
			set := []string{class}
			if in.Multi {
				_ = json.Unmarshal([]byte(class), &set)
			}
			classes = append(classes, set...)
			break
		}
		if err != nil {
			return nil, llm.Invalid("--always-review: %w", err)
		}
	}
	slices.Sort(classes)
	return slices.Compact(classes), nil
}

func isProse(r mirror.Result) bool { return r.Compared == mirror.ComparedWords }
