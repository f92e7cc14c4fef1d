package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
)

// This file holds the types that are one setting's own.

var choices = Type{
	Flag: "stringSlice", Want: "a list of labels, or labels with their descriptions", lists: true, maps: true,
	fields: func(t *Task) []any { return []any{&t.Choices, &t.Descriptions} },
	set: func(t *Task, labels []string) error {
		if t.Choices = nil; len(labels) == 0 {
			return errors.New("is empty; give the labels, as in --choices spam,ham")
		}
		if err := checkNoFile(labels, "."); err != nil {
			return err
		}
		for _, label := range labels {
			t.Choices = append(t.Choices, strings.TrimSpace(label))
		}
		return readable(answer.Format{Choices: t.Choices})
	},
	decode: func(t *Task, value []byte) error {
		if json.Unmarshal(value, &t.Descriptions) != nil {
			t.Descriptions = nil
			return json.Unmarshal(value, &t.Choices)
		}
		for label := range gjson.ParseBytes(value).ForEach { // in the order written
			if t.Choices = append(t.Choices, label.Str); t.Descriptions[label.Str] == "" {
				delete(t.Descriptions, label.Str)
			}
		}
		return readable(answer.Format{Choices: t.Choices})
	},
}

// checkNoFile refuses a lone label that names a file in dir.
func checkNoFile(labels []string, dir string) error {
	if len(labels) != 1 {
		return nil
	}
	if info, err := os.Stat(beside(labels[0], dir)); err != nil || info.IsDir() {
		return nil //nolint:nilerr // no such file is the good case
	}
	return fmt.Errorf("takes the labels themselves, and %s is a file; list them under choices: in a task file, and give that with --task", labels[0])
}

var columns = Type{
	Flag: "stringSlice", Want: "a list of names", lists: true,
	fields: func(t *Task) []any { return []any{&t.Input.Columns} },
	set: func(t *Task, names []string) error {
		if t.Input.Columns = nil; len(names) == 0 {
			return errors.New("is empty; name each column, as in --columns question,answer")
		}
		for name := range strings.SplitSeq(strings.Join(names, ","), ",") {
			t.Input.Columns = append(t.Input.Columns, strings.TrimSpace(name))
		}
		return nil
	},
}

var separator = scalar("string", "one character", func(t *Task) *string { return &t.Input.Separator }, func(text string) (string, error) {
	if text == `\t` || strings.EqualFold(text, "tab") {
		return "\t", nil
	}
	if len([]rune(text)) != 1 || strings.ContainsAny(text, "\"\r\n\x00\ufffd") {
		return "", fmt.Errorf("must be tab or one character that is no quote or line break, not %.40q", text)
	}
	return text, nil
})

var pattern = text(func(t *Task) *string { return &t.Pattern }).checked(func(t *Task) error {
	return readable(answer.Format{Pattern: t.Pattern})
})

// readable refuses a format where it is given, so that the message can tell the place.
func readable(f answer.Format) error {
	if _, err := answer.NewReader(f); err != nil {
		return refusef("%v", err)
	}
	return nil
}

// file returns the type of a setting whose value is read from a file or a folder.
func file[T any](want string, field func(*Task) *T, read func(path string) (T, error)) Type {
	y := scalar("string", want, field, read)
	set := y.set
	y.locate, y.set = beside, func(t *Task, paths []string) error {
		t.Files = append(t.Files, paths...)
		return suggest(set(t, paths))
	}
	return y
}

// beside returns a path that is given relative to dir.
func beside(path, dir string) string {
	if path == "" || filepath.IsAbs(path) || isObject(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isObject(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

var schema = func() Type {
	y := file("a JSON Schema", func(t *Task) *json.RawMessage { return &t.Schema }, func(source string) (_ json.RawMessage, err error) {
		if !isObject(source) {
			if source, err = readFile(source); err != nil {
				return nil, fmt.Errorf("needs a JSON Schema file: %w", err)
			}
		}
		return append([]byte{}, source...), readable(answer.Format{Schema: []byte(source)})
	})
	y.maps, y.needed = true, true
	return y
}()

// prompts are those that a folder holds. The others stay empty.
var prompts = file("a folder", func(t *Task) *mirror.Prompts { return &t.Prompts }, func(dir string) (p mirror.Prompts, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return p, fmt.Errorf("needs a folder: %w", err)
	}
	files := map[string]*string{"sample.txt": &p.Sample, "reflect.txt": &p.Reflect, "guided.txt": &p.Guided}
	for _, entry := range entries {
		if prompt, path := files[strings.ToLower(entry.Name())], filepath.Join(dir, entry.Name()); prompt != nil {
			if *prompt, err = readFile(path); err != nil {
				return p, fmt.Errorf("cannot be read: %w", err)
			} else if *prompt == "" {
				return p, fmt.Errorf("holds %s, which is empty; write the prompt, or remove the file", path)
			}
		}
	}
	if p == (mirror.Prompts{}) {
		return p, fmt.Errorf("names %s, which has no sample.txt, reflect.txt or guided.txt; add one", dir)
	}
	return p, nil
})

var profile = file("a profile's file", func(t *Task) **calibrate.Profile { return &t.Profile }, func(path string) (*calibrate.Profile, error) {
	data, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("needs a file that 'mirror calibrate' wrote: %w", err)
	}
	defer data.Close()
	p, err := calibrate.ReadProfile(data)
	if err != nil {
		return nil, refusef("%s: %v", path, err)
	}
	if len(p.Models) == 0 {
		return nil, refusef("%s names no model, so nothing shows what it holds for; fit it again", path)
	}
	return p, nil
})

func readFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := ReadText(f)
	if errors.Is(err, errTooLong) {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return strings.TrimSpace(text), err
}

var errTooLong = errors.New("over the limit of 1 MiB; shorten it")

// ReadText reads a question, a prompt or a task, with regular line ends.
func ReadText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), llm.MaxQuestionBytes+1))
	if err == nil && len(data) > llm.MaxQuestionBytes {
		err = errTooLong
	}
	return string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), err
}
