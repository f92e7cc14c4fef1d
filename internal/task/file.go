package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
)

// IsFile reports whether a value that may name a model, a method or a task names a task.
func IsFile(value string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(value)))
}

// Read reads a task file, but for the keys to skip. Paths in it are relative to it.
func Read(path string, skip ...string) (*Spec, error) {
	root, err := parseFile(path)
	if err != nil {
		return nil, err
	}

	s := &Spec{Files: []string{path}}
	dir := filepath.Dir(path)
	for pair := range slices.Chunk(root.Content, 2) {
		key := pair[0]
		value := resolveAlias(pair[1])
		line := fmt.Sprintf("%s, line %d:", path, key.Line)
		setting := Lookup(key.Value)
		switch {
		case setting == nil || setting.Use&FileKey == 0:
			return nil, llm.Invalid("%s %.40q is no key of a task; %s", line, key.Value, suggestKey(key.Value))
		case s.Given(setting.Name):
			return nil, llm.Invalid("%s %s is given twice; keep one", line, setting.Name)
		case slices.Contains(skip, setting.Name):
			continue
		}

		s.mark(setting.Name, origin{place: line + " " + setting.Name, file: true})
		err := checkTexts(key, value, false)
		if err == nil {
			err = setting.Type.fromYAML(s, value, dir)
		}
		err = setting.refuse(err)
		if refusal, ok := errors.AsType[*mirror.InputError](err); ok && refusal.Name == "" {
			return nil, llm.Invalid("%s %w", line, err)
		}
		if err != nil {
			return nil, s.locate(err)
		}
	}

	if err := checkNoFile(s.Vote.Choices, dir); err != nil {
		return nil, s.locate(Lookup("choices").refuse(err))
	}
	if s.Name == "" {
		s.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		s.mark("name", origin{})
	}
	return s, nil
}

// parseFile returns the mapping that a task file holds.
func parseFile(path string) (*yaml.Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, llm.Invalid("cannot read the task: %w", suggestFile(err))
	}
	defer file.Close()
	text, err := ReadText(file)
	if err != nil {
		return nil, llm.Invalid("%s: %w", path, err)
	}

	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc yaml.Node
	if err := decoder.Decode(&doc); err != nil && !errors.Is(err, io.EOF) {
		return nil, llm.Invalid("%s, %s; %s", path, strings.TrimPrefix(err.Error(), "yaml: "), syntaxAdvice(err))
	}
	if doc.Content == nil || doc.Content[0].Kind != yaml.MappingNode {
		return nil, llm.Invalid("%s is not a task; write one setting a line, as in samples: 5", path)
	}

	var more yaml.Node
	err = decoder.Decode(&more)
	ends := errors.Is(err, io.EOF) || err == nil && more.Content[0].Tag == "!!null"
	if !ends {
		return nil, llm.Invalid("%s goes on after a line of ---; give each task a file of its own", path)
	}
	return doc.Content[0], nil
}

func resolveAlias(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// fromYAML sets a value of a task file in dir. Scalars are taken as the text that
// was typed, so that no and 1.0 can be labels.
func (t Type) fromYAML(s *Spec, n *yaml.Node, dir string) error {
	n = listAsMapping(n)
	var texts []string
	switch {
	case n.Kind == yaml.MappingNode && t.mapping:
		value, err := appendJSON(nil, n, t.list && !t.typed, 0)
		if err != nil {
			return err
		}
		return t.fromJSON(s, value)
	case n.Kind == yaml.SequenceNode && t.list:
		for _, item := range n.Content {
			item = resolveAlias(item)
			if item.Kind != yaml.ScalarNode {
				return fmt.Errorf("must be %s, and the item on line %d is neither", t.Want, item.Line)
			}
			texts = append(texts, item.Value)
		}
	case n.Kind != yaml.ScalarNode:
		return fmt.Errorf("must be %s, not a list or a mapping; put a text that begins with { or [ in quotes", t.Want)
	case n.Tag == "!!null":
		return fmt.Errorf("has no value; give %s, or remove the line", t.Want)
	default:
		texts = t.split(n.Value)
	}

	if t.relative != nil {
		for i, text := range texts {
			texts[i] = t.relative(text, dir)
		}
	}
	return t.fromTexts(s, texts)
}

// listAsMapping returns a list with items such as "- label: description" as the
// mapping that it means, and any other node as it is.
func listAsMapping(n *yaml.Node) *yaml.Node {
	isMapping := func(item *yaml.Node) bool { return item.Kind == yaml.MappingNode }
	if n.Kind != yaml.SequenceNode || !slices.ContainsFunc(n.Content, isMapping) {
		return n
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, item := range n.Content {
		switch {
		case item.Kind == yaml.ScalarNode:
			mapping.Content = append(mapping.Content, item, &yaml.Node{Kind: yaml.ScalarNode})
		case isMapping(item) && len(item.Content) == 2:
			mapping.Content = append(mapping.Content, item.Content...)
		default:
			return n
		}
	}
	return mapping
}

// appendJSON appends a node as JSON. It keeps the order of keys, which a prompt
// shows. With allText, every scalar but a null is a string.
func appendJSON(out []byte, n *yaml.Node, allText bool, depth int) ([]byte, error) {
	const maxDepth = 100
	if depth > maxDepth || len(out) > llm.MaxQuestionBytes {
		const fault = "is nested over %d deep, or is over 1 MiB with its aliases written out; simplify it"
		return nil, fmt.Errorf(fault, maxDepth)
	}
	n = resolveAlias(n)
	if n.Kind == yaml.ScalarNode {
		value, err := scalarJSON(n, allText)
		return append(out, value...), err
	}

	isMapping := n.Kind == yaml.MappingNode
	opening := byte('[')
	closing := byte(']')
	if isMapping {
		opening = '{'
		closing = '}'
	}
	out = append(out, opening)
	for i, child := range n.Content {
		isKey := isMapping && i%2 == 0
		switch {
		case isMapping && !isKey:
			out = append(out, ':')
		case i > 0:
			out = append(out, ',')
		}
		var err error
		out, err = appendJSON(out, child, isKey || allText && child.Tag != "!!null", depth+1)
		if err != nil {
			return nil, err
		}
	}
	return append(out, closing), nil
}

// scalarJSON returns a scalar as JSON. A number stays as it was typed, if JSON allows that.
func scalarJSON(n *yaml.Node, asText bool) ([]byte, error) {
	lacked := fmt.Errorf("holds %.40s on line %d, which JSON lacks; write it out", n.Value, n.Line)
	switch {
	case n.Tag == "!!merge":
		return nil, lacked
	case asText || n.Tag == "!!str" || n.Tag == "!!timestamp":
		return json.Marshal(n.Value)
	case json.Valid([]byte(n.Value)):
		return []byte(n.Value), nil
	}

	if err := checkNumber(n); err != nil {
		return nil, err
	}
	var value any
	if n.Decode(&value) != nil {
		return nil, lacked
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, lacked
	}
	return text, nil
}
