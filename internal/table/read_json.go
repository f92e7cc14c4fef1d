package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/transform"
)

// chatRow matches a row that is a bare list of messages, to the end of its line.
var chatRow = regexp.MustCompile(`^\s*\[ *\{.*"(?:role|from)": *"(?i:system|developer|user|human)".*(\n\s*\[)?`)

// chatLines reports whether a file that starts with head has a conversation a line.
func chatLines(head []byte, ext string) bool {
	m := chatRow.FindSubmatch(head)
	return m != nil && (ext == ".jsonl" || m[1] != nil)
}

// jsonRows reads objects, strings or conversations, either one after another or in an array.
type jsonRows struct {
	src   text
	in    meter
	dec   *json.Decoder
	read  newlines // in all that dec has taken
	array bool
	raw   json.RawMessage
	buf   bytes.Buffer
}

func (r *Reader) startJSON(src text, array bool) error {
	j := &jsonRows{src: src, array: array}
	j.in = meter{io.TeeReader(transform.NewReader(src.open(), new(fromPython)), &j.read), MaxRow}
	j.dec = json.NewDecoder(&j.in)
	r.Layout.Objects = true
	r.next = j.next
	if array {
		if _, err := j.dec.Token(); err != nil {
			return j.fault(err)
		}
	}
	return nil
}

func (j *jsonRows) next() (Row, error) {
	j.in.left = MaxRow + readSize
	if j.array && !j.dec.More() {
		return Row{}, j.closeArray()
	}
	err := j.dec.Decode(&j.raw)
	if errors.Is(err, io.EOF) && !j.array {
		return Row{}, io.EOF
	}
	if err != nil {
		return Row{}, j.fault(err)
	}

	line := j.line() - bytes.Count(j.raw, []byte("\n"))
	if !j.src.valid(j.raw) {
		return Row{}, lineError{line, errNotText}
	}
	j.buf.Reset()
	switch j.raw[0] {
	case '{':
		_ = json.Compact(&j.buf, j.raw) // Decode checked it
	case '"':
		fmt.Fprintf(&j.buf, "{%q:%s}", LineColumn, j.raw)
	default:
		_ = json.Compact(&j.buf, slices.Concat([]byte(`{"messages":`), j.raw, []byte("}")))
		if !chatRow.Match(bytes.TrimPrefix(j.buf.Bytes(), []byte(`{"messages":`))) {
			const forms = `an object like {"question": "…"}, a string or a list of messages`
			return Row{}, lineError{line, fmt.Errorf("a row must be %s, not %.40q", forms, j.raw)}
		}
	}
	return Row{Line: line, Object: j.buf.String()}, nil
}

// closeArray returns io.EOF if the array ends, and the file with it.
func (j *jsonRows) closeArray() error {
	if _, err := j.dec.Token(); err != nil {
		return j.fault(err)
	}
	if _, err := j.dec.Token(); !errors.Is(err, io.EOF) {
		err = errors.New("there is more after the array's closing ]; keep one array, or one object a line")
		return lineError{j.line(), err}
	}
	return io.EOF
}

// line returns the line that the decoder has reached.
func (j *jsonRows) line() int {
	var ahead newlines
	_, _ = io.Copy(&ahead, j.dec.Buffered())
	return int(1 + j.read - ahead)
}

// fault explains a failure to decode, at the line where the value starts.
func (j *jsonRows) fault(err error) error {
	rest, _ := io.ReadAll(j.dec.Buffered())
	value := bytes.TrimLeft(rest, " \t\r\n")
	line := j.line() + bytes.Count(rest[:len(rest)-len(value)], []byte("\n"))
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.HasSuffix(err.Error(), "max depth") {
			return lineError{line, errDepth}
		}
		advice := "mend the row that starts here"
		if j.array && bytes.HasPrefix(value, []byte("]")) {
			advice = "remove the comma after the last row"
		}
		err = fmt.Errorf("not valid JSON: %w; %s", err, advice)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the JSON stops before it is complete; the file may have been cut short")
	}
	return lineError{line, err}
}

// newlines counts the line feeds written to it.
type newlines int

func (n *newlines) Write(p []byte) (int, error) {
	*n += newlines(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
