package task

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
)

// IsFile reports whether a value that may name a model, a method or a task names a task.
func IsFile(value string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(value)))
}

// Read reads a task file, but for the keys to skip. Paths in it are relative to it.
func Read(path string, skip ...string) (*Task, error) {
	root, err := parse(path)
	if err != nil {
		return nil, err
	}
	t := &Task{Files: []string{path}}
	for pair := range slices.Chunk(root.Content, 2) {
		key, value := pair[0], cmp.Or(pair[1].Alias, pair[1])
		line := fmt.Sprintf("%s, line %d:", path, key.Line)
		s := Lookup(key.Value)
		switch {
		case s == nil || s.Use&Key == 0:
			return nil, refusef("%s %.40q is no key of a task; %s", line, key.Value, insteadOfKey(key.Value))
		case t.Given(s.Name):
			return nil, refusef("%s %s is given twice; keep one", line, s.Name)
		case slices.Contains(skip, s.Name):
			continue
		}
		t.mark(s.Name, origin{place: line + " " + s.Name, file: true})
		if e, ok := errors.AsType[*mirror.InputError](s.refuse(s.Type.read(t, value, filepath.Dir(path)))); ok && e.Name == "" {
			return nil, refusef("%s %s", line, e.Reason)
		} else if ok {
			return nil, t.blame(e)
		}
	}
	if err := checkNoFile(t.Choices, filepath.Dir(path)); err != nil {
		return nil, t.blame(Lookup("choices").refuse(err))
	}
	if t.Name == "" {
		t.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		t.mark("name", origin{})
	}
	return t, nil
}

// parse returns the mapping that a task file holds.
func parse(path string) (*yaml.Node, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, refusef("cannot read the task: %v", suggest(err))
	}
	defer f.Close()
	text, err := ReadText(f)
	if err != nil {
		return nil, refusef("%s: %v", path, err)
	}
	var doc, more yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&doc); err != nil && !errors.Is(err, io.EOF) {
		return nil, refusef("%s, %s; indent with spaces, and put a text that holds : or { in quotes", path, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if doc.Content == nil || doc.Content[0].Kind != yaml.MappingNode {
		return nil, refusef("%s is not a task; write one setting a line, as in samples: 5", path)
	}
	if err := decoder.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more.Content[0].Tag != "!!null") {
		return nil, refusef("%s goes on after a line of ---; give each task a file of its own", path)
	}
	return doc.Content[0], nil
}

// suggest adds, to the error for a file that is missing, the nearest name in its folder.
func suggest(err error) error {
	missing, ok := errors.AsType[*fs.PathError](err)
	if !ok || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var names []string
	entries, _ := os.ReadDir(filepath.Dir(missing.Path))
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == filepath.Ext(missing.Path) || IsFile(entry.Name()) && IsFile(missing.Path) {
			names = append(names, entry.Name())
		}
	}
	if names == nil {
		return fmt.Errorf("%w; check the name", err)
	}
	return fmt.Errorf("%w; did you mean %s?", err, nearest(filepath.Base(missing.Path), names))
}

func nearest(name string, known []string) string {
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(fmt.Sprintf("%.100s", name)), other)
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

// insteadOfKey tells what to write for a key that no task has.
func insteadOfKey(key string) string {
	if near := nearest(key, NamesOf(Key)); levenshtein.ComputeDistance(strings.ToLower(fmt.Sprintf("%.100s", key)), near) <= len(near)/2 {
		return "did you mean " + near + "?"
	}
	return "remove it, and if it is a flag, give it on the command line"
}

// read sets a value of a task file in dir. Scalars are taken as the text that
// was typed, so that no and 1.0 can be labels.
func (y Type) read(t *Task, n *yaml.Node, dir string) (err error) {
	n = pairs(n)
	var texts []string
	switch {
	case n.Kind == yaml.MappingNode && y.maps:
		value, err := appendJSON(nil, n, y.lists, 0)
		if err != nil {
			return err
		}
		if y.lists {
			return y.fromJSON(t, value)
		}
		texts = []string{string(value)}
	case n.Kind == yaml.SequenceNode && y.lists:
		for _, item := range n.Content {
			if item = cmp.Or(item.Alias, item); item.Kind != yaml.ScalarNode {
				return fmt.Errorf("must be %s, and the item on line %d is neither", y.Want, item.Line)
			}
			texts = append(texts, item.Value)
		}
	case n.Kind != yaml.ScalarNode:
		return fmt.Errorf("must be %s, not a list or a mapping; put a text that begins with { or [ in quotes", y.Want)
	case n.Tag == "!!null":
		return fmt.Errorf("has no value; give %s, or remove the line", y.Want)
	default:
		texts = y.split(n.Value)
	}
	for i := range texts {
		if y.locate != nil {
			texts[i] = y.locate(texts[i], dir)
		}
	}
	return y.set(t, texts)
}

// split returns the values in a text: those between its commas, if the type's flag splits there.
func (y Type) split(text string) []string {
	if y.Flag != "stringSlice" {
		return []string{text}
	}
	values := csv.NewReader(strings.NewReader(text))
	values.LazyQuotes, values.TrimLeadingSpace = true, true
	texts, _ := values.Read() // an empty text has none
	return texts
}

// pairs returns a list with items such as "- label: description" as the mapping that it means.
func pairs(n *yaml.Node) *yaml.Node {
	if n.Kind != yaml.SequenceNode || !slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return item.Kind == yaml.MappingNode }) {
		return n
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, item := range n.Content {
		switch {
		case item.Kind == yaml.ScalarNode:
			mapping.Content = append(mapping.Content, item, &yaml.Node{Kind: yaml.ScalarNode})
		case item.Kind == yaml.MappingNode && len(item.Content) == 2:
			mapping.Content = append(mapping.Content, item.Content...)
		default:
			return n
		}
	}
	return mapping
}

// appendJSON appends a node as JSON. It keeps the order of keys, which a prompt
// shows. With allText, every scalar but a null is a string.
func appendJSON(out []byte, n *yaml.Node, allText bool, depth int) (_ []byte, err error) {
	const maxDepth = 100
	if n = cmp.Or(n.Alias, n); depth > maxDepth || len(out) > llm.MaxQuestionBytes {
		return nil, fmt.Errorf("is nested over %d deep, or is over 1 MiB with its aliases written out; simplify it", maxDepth)
	}
	if n.Kind == yaml.ScalarNode {
		var value any = n.Value
		if plain := !allText && n.Tag != "!!str" && n.Tag != "!!timestamp"; plain && json.Valid([]byte(n.Value)) {
			value = json.RawMessage(n.Value)
		} else if plain {
			err = n.Decode(&value)
		}
		text, failed := json.Marshal(value)
		if err != nil || failed != nil || n.Tag == "!!merge" {
			return nil, fmt.Errorf("holds %.40s on line %d, which JSON lacks; write it out", n.Value, n.Line)
		}
		return append(out, text...), nil
	}
	brackets, separators := "[]", ",,"
	if n.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	out = append(out, brackets[0])
	for i, child := range n.Content {
		if i > 0 {
			out = append(out, separators[i%2])
		}
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		if out, err = appendJSON(out, child, isKey || allText && child.Tag != "!!null", depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}
