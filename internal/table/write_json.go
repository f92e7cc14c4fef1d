package table

import (
	"bytes"
	"io"
	"strings"
)

// A jsonEncoder writes one object a line, bare or in an array.
type jsonEncoder struct {
	out       io.Writer
	cols      columns
	keys      []string // for each kept column
	resultKey string
	array     bool
	rows      int
	buf       bytes.Buffer
}

func newJSONEncoder(out io.Writer, cols columns, resultKey string, array bool) *jsonEncoder {
	return &jsonEncoder{out: out, cols: cols, keys: cols.uniqueNames(resultKey), resultKey: resultKey, array: array}
}

func (e *jsonEncoder) write(row Row, result any, _ []any) error {
	e.buf.Reset()
	switch {
	case e.array && e.rows == 0:
		e.buf.WriteString("[\n")
	case e.array:
		e.buf.WriteString(",\n")
	}

	e.buf.WriteByte('{')
	if row.Object != "" {
		e.writeMembers(row)
	} else {
		e.writeCells(row)
	}
	quote(&e.buf, e.resultKey)
	e.buf.WriteByte(':')
	if err := encode(&e.buf, result); err != nil {
		return err
	}
	e.buf.WriteByte('}')

	if !e.array {
		e.buf.WriteByte('\n')
	}
	e.rows++
	_, err := e.buf.WriteTo(e.out)
	return err
}

// writeMembers copies the members of an object that are kept, as they are spelled.
func (e *jsonEncoder) writeMembers(row Row) {
	for key, value := range row.members() {
		i, kept := e.cols.place[key.Str]
		switch {
		case !kept && e.cols.in.IsResult(key.Str):
			continue
		case kept && e.keys[i] != key.Str:
			quote(&e.buf, e.keys[i])
		default:
			e.buf.WriteString(key.Raw)
		}
		e.buf.WriteString(":" + value.Raw + ",")
	}
}

func (e *jsonEncoder) writeCells(row Row) {
	for i, column := range e.cols.kept {
		c := row.cell(column)
		if c.Text == "" && strings.TrimSpace(e.cols.in.Columns[column]) == "" {
			continue // no name and no value, as a trailing separator leaves
		}
		quote(&e.buf, e.keys[i])
		e.buf.WriteString(":" + c.json() + ",")
	}
}

func (e *jsonEncoder) finish() (err error) {
	switch {
	case e.array && e.rows == 0:
		_, err = io.WriteString(e.out, "[]\n")
	case e.array:
		_, err = io.WriteString(e.out, "\n]\n")
	}
	return err
}
