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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
)

// This file holds the types of the settings whose values are read from a file or a folder.

// fromPath returns the type of such a setting.
func fromPath[T any](want string, field func(*Spec) *T, read func(path string) (T, error)) Type {
	t := scalar("string", want, field, read)
	parse := t.parse
	t.parse = func(s *Spec, paths []string) error {
		s.Files = append(s.Files, paths...)
		return suggestFile(parse(s, paths))
	}
	t.relative = relativePath
	return t
}

// relativePath returns a path that is given relative to dir.
func relativePath(path, dir string) string {
	if path == "" || filepath.IsAbs(path) || isObject(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isObject(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

func schema() Type {
	t := fromPath("a JSON Schema", func(s *Spec) *json.RawMessage { return &s.Vote.Schema }, readSchema)
	t.mapping = true
	t.nonZero = true
	t.check = func(s *Spec) error { return checkFormat(answer.Format{Schema: s.Vote.Schema}) }
	return t
}

// readSchema returns a schema that is given as a path, or as itself.
func readSchema(source string) (json.RawMessage, error) {
	if isObject(source) {
		return []byte(source), nil
	}
	text, err := readFile(source)
	if err != nil {
		return nil, fmt.Errorf("needs a JSON Schema file: %w", err)
	}
	return append([]byte{}, text...), nil // an empty file is a schema to refuse, not the lack of one
}

// readPrompts returns the prompts that a folder holds. The others stay empty.
func readPrompts(dir string) (mirror.Prompts, error) {
	var p mirror.Prompts
	entries, err := os.ReadDir(dir)
	if err != nil {
		return p, fmt.Errorf("needs a folder: %w", err)
	}

	byName := map[string]*string{"sample.txt": &p.Sample, "reflect.txt": &p.Reflect, "guided.txt": &p.Guided}
	for _, entry := range entries {
		prompt := byName[strings.ToLower(entry.Name())]
		if prompt == nil {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		*prompt, err = readFile(path)
		if err != nil {
			return p, fmt.Errorf("cannot be read: %w", err)
		}
		if *prompt == "" {
			return p, fmt.Errorf("holds %s, which is empty; write the prompt, or remove the file", path)
		}
	}
	if p == (mirror.Prompts{}) {
		return p, fmt.Errorf("names %s, which has no sample.txt, reflect.txt or guided.txt; add one", dir)
	}
	return p, nil
}

func readProfile(path string) (*calibrate.Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("needs a file that 'mirror calibrate' wrote: %w", err)
	}
	defer file.Close()

	p, err := calibrate.ReadProfile(file)
	if err != nil {
		return nil, llm.Invalid("%s: %w", path, err)
	}
	if len(p.Models) == 0 {
		return nil, llm.Invalid("%s names no model, so nothing shows what it holds for; fit it again", path)
	}
	return p, nil
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()

	text, err := ReadText(file)
	if errors.Is(err, errTooLong) {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return strings.TrimSpace(text), err
}

var errTooLong = errors.New("over the limit of 1 MiB; shorten it")

// ReadText reads a question, a prompt or a task, with regular line ends.
func ReadText(r io.Reader) (string, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, llm.MaxQuestionBytes+1))
	if err == nil && len(data) > llm.MaxQuestionBytes {
		err = errTooLong
	}
	return string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), err
}
