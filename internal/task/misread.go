package task

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file refuses what YAML would silently read as something else than was meant.

// freeTexts are the keys, of a task or of a schema in it, whose values are in the user's own words.
var freeTexts = []string{"template", "system", "choices", "pattern", "description", "title", "enum", "const"}

var (
	// notComment matches what follows " #" in a text: something that clings to the
	// sign, as in #1, or a template's slot.
	notComment  = regexp.MustCompile(`^#([^\s#]|.*\{\w[^{}]*\})`)
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9]`)
)

// checkTexts refuses a text under a key that has lost its end to a comment, or a
// backslash to an escape. InText says that the key is within one of freeTexts.
func checkTexts(key, value *yaml.Node, inText bool) error {
	if value.Kind == yaml.ScalarNode {
		if inText || slices.Contains(freeTexts, key.Value) {
			return checkText(key, value)
		}
		return nil
	}

	inText = inText || key.Value == "choices" || key.Value == "enum"
	for i, child := range value.Content {
		childKey := &yaml.Node{}
		if value.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			childKey = value.Content[i-1]
		}
		if err := checkTexts(childKey, child, inText); err != nil {
			return err
		}
	}
	return nil
}

func checkText(key, value *yaml.Node) error {
	comment := value.LineComment
	if value.Value == "" { // then YAML gives it to the key
		comment += key.LineComment
	}
	switch {
	case value.Style == 0 && notComment.MatchString(comment):
		return fmt.Errorf("loses %.40q on line %d, since # begins a comment; put the text in single quotes, "+
			"or the comment on a line of its own", comment, value.Line)
	case value.Style == yaml.DoubleQuotedStyle && strings.ContainsAny(value.Value, "\a\b\f\v\x1b"):
		return fmt.Errorf("has a backslash on line %d that double quotes make a control character; %s",
			value.Line, useSingleQuotes)
	}
	return nil
}

const useSingleQuotes = "put a text that holds a backslash in single quotes"

// checkNumber refuses a number such as 010, which YAML reads as 8.
func checkNumber(n *yaml.Node) error {
	if !leadingZero.MatchString(n.Value) {
		return nil
	}
	const fault = "holds %.40s on line %d, which as a number loses its zero; put it in quotes, or leave the zero out"
	return fmt.Errorf(fault, n.Value, n.Line)
}

// syntaxAdvice returns the next step for an error of the YAML parser.
func syntaxAdvice(err error) string {
	if strings.Contains(err.Error(), "escape") || strings.Contains(err.Error(), "hexdecimal") {
		return useSingleQuotes
	}
	return "indent with spaces, and put a text that holds : or { in single quotes"
}
