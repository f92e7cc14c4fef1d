package cli

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mirror/mirror"
)

// settingsFlags are the flags that shape a vote. Only those that the user gave
// count, so that --paper, a profile and the defaults can supply the others.
type settingsFlags struct {
	flags       *pflag.FlagSet
	given       mirror.Settings
	temperature float64
	paper       bool
	prompts     string
	schema      string
}

func (f *settingsFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	s := &f.given
	flags.StringVar((*string)(&s.Method), "method", "mirror", "`METHOD`: mirror (vote and reflect), self (vote) or cot (one reply)")
	flags.IntVarP(&s.Samples, "samples", "n", 10, "the most replies per question, up to 1000")
	flags.StringVar((*string)(&s.Kind), "kind", "auto", "`KIND` of answer: auto, number, yesno, choice, date, math, text or json")
	flags.StringSliceVar(&s.Choices, "choices", nil, "the only valid answers, as `a,b,c`")
	flags.StringVar(&s.Pattern, "pattern", "", "`REGEX` whose last match, or its first group, is the answer")
	flags.StringVar(&f.schema, "schema", "", "JSON Schema `FILE` that answers must follow; implies --kind json")
	flags.BoolVar(&s.DayFirst, "day-first", false, "read 01/05/2021 as 1 May")
	flags.StringVar((*string)(&s.Stop), "stop", "beta", "`RULE` for stopping early: beta (the lead is stable), decided or never")
	flags.IntVar(&s.Wave, "wave", 4, "the most replies drawn at once between reflections")
	flags.StringVar((*string)(&s.Reflect), "reflect", "dissent", "`WHEN` to reflect: on dissent, or always")
	flags.BoolVar(&f.paper, "paper", false, "use the paper's settings, 19 calls a question; other flags win")
	flags.StringVar(&f.prompts, "prompts", "", "`DIR` holding any of sample.txt, reflect.txt and guided.txt")
	flags.StringVar(&s.System, "system", "", "system prompt `TEXT`")
	flags.Float64Var(&f.temperature, "temperature", 0.7, "sampling temperature, from 0 to 2")
	flags.IntVar(&s.MaxTokens, "max-tokens", 0, "the most tokens in a reply (default: the server's; 1024 for local)")
}

// flagValues are the values that the shell can complete.
var flagValues = map[string][]string{
	"method":  {"mirror", "self", "cot"},
	"kind":    {"auto", "number", "yesno", "choice", "date", "math", "text", "json"},
	"stop":    {"beta", "decided", "never"},
	"reflect": {"dissent", "always"},
}

// over returns s with the flags that were given in place of its own values.
func (f *settingsFlags) over(s mirror.Settings) (mirror.Settings, error) {
	if f.paper {
		p := mirror.Paper()
		s.Samples, s.Stop, s.Wave, s.Reflect = p.Samples, p.Stop, p.Wave, p.Reflect
		s.Temperature, s.MaxTokens = p.Temperature, p.MaxTokens
	}
	var errs []error
	f.flags.Visit(func(flag *pflag.Flag) { errs = append(errs, f.apply(flag.Name, &s)) })
	return s, cmp.Or(errs...)
}

// apply copies the value of one flag, if it is a setting, into s.
func (f *settingsFlags) apply(name string, s *mirror.Settings) (err error) {
	switch g := f.given; name {
	case "method":
		s.Method, err = word(name, g.Method)
	case "kind":
		s.Kind, err = word(name, g.Kind)
	case "stop":
		s.Stop, err = word(name, g.Stop)
	case "reflect":
		s.Reflect, err = word(name, g.Reflect)
	case "samples":
		s.Samples, err = positive(name, g.Samples)
	case "wave":
		s.Wave, err = positive(name, g.Wave)
	case "max-tokens":
		s.MaxTokens, err = positive(name, g.MaxTokens)
	case "temperature":
		s.Temperature = new(f.temperature)
	case "choices":
		if s.Choices = nil; len(g.Choices) == 0 {
			return usagef("--choices is empty; give the labels, as in --choices spam,ham")
		}
		for _, label := range g.Choices {
			s.Choices = append(s.Choices, strings.TrimSpace(label))
		}
	case "pattern":
		s.Pattern = g.Pattern
	case "day-first":
		s.DayFirst = g.DayFirst
	case "system":
		s.System = g.System
	case "prompts":
		s.Prompts, err = readPrompts(f.prompts)
	case "schema":
		s.Schema, err = readSchema(f.schema)
	}
	return err
}

// word and positive refuse the zero that Settings would take for "the default".
func word[T ~string](flag string, value T) (T, error) {
	if value == "" {
		return value, usagef("--%s is empty; give one of %s", flag, strings.Join(flagValues[flag], ", "))
	}
	return T(strings.ToLower(string(value))), nil
}

func positive(flag string, n int) (int, error) {
	if n < 1 {
		return n, usagef("--%s must be 1 or more, not %d", flag, n)
	}
	return n, nil
}

// readPrompts reads the prompts that dir holds, and leaves the others empty.
func readPrompts(dir string) (p mirror.Prompts, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return p, usagef("--prompts needs a folder: %w", err)
	}
	files := map[string]*string{"sample.txt": &p.Sample, "reflect.txt": &p.Reflect, "guided.txt": &p.Guided}
	for _, entry := range entries {
		prompt, ok := files[strings.ToLower(entry.Name())]
		if !ok {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if *prompt, err = readTextFile(path); err != nil {
			return p, usagef("--prompts: %w", err)
		}
		if *prompt == "" {
			return p, usagef("--prompts: %s is empty; write the prompt, or remove the file", path)
		}
	}
	if p == (mirror.Prompts{}) {
		return p, usagef("--prompts: %s has no sample.txt, reflect.txt or guided.txt; add one", dir)
	}
	return p, nil
}

// readSchema reads a JSON Schema from a file, or takes it as written.
func readSchema(source string) ([]byte, error) {
	if strings.HasPrefix(strings.TrimSpace(source), "{") {
		return []byte(source), nil
	}
	text, err := readTextFile(source)
	if err != nil {
		return nil, usagef("--schema needs a JSON Schema file: %w", err)
	}
	return append([]byte{}, text...), nil
}

func readTextFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := readText(f)
	if errors.Is(err, errTooLong) {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return text, err
}

var errTooLong = errors.New("over the limit of 1 MiB; shorten it")

// decoded returns the text of r as UTF-8, going by its byte-order mark.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readText reads a question or a prompt, without the blanks around it.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(decoded(r), mirror.MaxQuestionBytes+1))
	if err == nil && len(data) > mirror.MaxQuestionBytes {
		err = errTooLong
	}
	return strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), err
}
