package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/table"
)

// A template builds a question from a row. A question column is a template of
// one part.
type template []part

// A part is a column or, if that is nil, text.
type part struct {
	text   string
	column *column
}

// parseTemplate splits text at each {name}. Its columns have only names so far.
func parseTemplate(text string) (t template, err error) {
	if text == "" {
		return nil, nil
	}
	for text != "" {
		i := strings.IndexAny(text, "{}")
		if i < 0 {
			t = append(t, part{text: text})
			break
		}
		if strings.HasPrefix(text[i:], "{{") || strings.HasPrefix(text[i:], "}}") {
			t, text = append(t, part{text: text[:i+1]}), text[i+2:]
			continue
		}
		name, rest, closed := strings.Cut(text[i+1:], "}")
		if text[i] == '}' || !closed || strings.Contains(name, "{") || table.Fold(name) == "" {
			return nil, fmt.Errorf("--template has a stray brace at %.30q; write {column} for a column, and {{ or }} for a brace", text[i:])
		}
		t, text = append(t, part{text: text[:i]}, part{column: &column{name: name}}), rest
	}
	if t.names() == nil {
		return nil, errors.New("--template names no column, so every row would ask the same; put a column in braces, as in {review}")
	}
	return t, nil
}

func (t template) names() (names []string) {
	for _, p := range t {
		if p.column != nil && !slices.Contains(names, p.column.name) {
			names = append(names, p.column.name)
		}
	}
	return names
}

func (t template) uses(c *column) bool { return slices.Contains(t.names(), c.name) }

// fill returns a row's question. Braces in a cell are text. Line ends and space
// around a cell are made regular, so that how a file was saved changes no prompt.
func (t template) fill(l table.Layout, row table.Row, limit int) (string, error) {
	var b strings.Builder
	blank := true
	for _, p := range t {
		if p.column != nil {
			cell, err := p.column.cell(l, row)
			if err != nil {
				return "", err
			}
			if cell.Kind == table.Nested && len(t) == 1 {
				return "", fmt.Errorf("%q holds a list or an object, not text; name another column with --question-column, or send it as JSON with --template", p.column.name)
			}
			p.text, blank = lineEnds.Replace(strings.TrimSpace(cell.String())), blank && cell.Blank()
		}
		if b.Len()+len(p.text) > limit {
			return "", fmt.Errorf("the question is over the limit of %d bytes; shorten it", limit)
		}
		b.WriteString(p.text)
	}
	if blank {
		return "", fmt.Errorf("%w in %s", errNoQuestion, quoted(t.names()))
	}
	return b.String(), nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
