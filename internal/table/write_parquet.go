package table

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"

	"github.com/mirror/mirror/internal/atomicfile"
)

// A parquetEncoder writes a Parquet file. A column from a Parquet file keeps its
// type, and any other gets the type that fits all of its cells. So the rows wait
// on disk until the last has been seen.
type parquetEncoder struct {
	out     io.Writer
	cols    columns
	types   []cellTypes // for each column
	spool   atomicfile.Scratch
	buf     *bufio.Writer
	encoder *gob.Encoder // of each row's values, in JSON
	rows    int
}

// cellTypes is the set of types that the cells of a column have.
type cellTypes uint8

const (
	texts cellTypes = 1 << iota
	integers
	floats
	bools
	days
	moments
)

// rowGroupBytes is about how much of the output is held in memory.
const rowGroupBytes = 8 << 20

func newParquetEncoder(out io.Writer, cols columns) (*parquetEncoder, error) {
	spool, err := atomicfile.NewScratch()
	if err != nil {
		return nil, err
	}
	e := &parquetEncoder{out: out, cols: cols, spool: spool, buf: bufio.NewWriter(spool)}
	e.types = make([]cellTypes, len(cols.kept)+len(cols.added))
	e.encoder = gob.NewEncoder(e.buf)
	return e, nil
}

// Close releases the rows.
func (e *parquetEncoder) Close() error { return e.spool.Close() }

func (e *parquetEncoder) write(row Row, _ any, added []any) error {
	values := make([]string, len(e.types))
	for i, c := range e.cols.cells(row, added) {
		if zeroPadded.MatchString(c.Format) { // a code, not an amount
			c = Cell{Text: c.String()}
		}
		if c.Text != "" {
			e.types[i] |= typeOf(c)
			values[i] = c.json()
		}
	}
	for key, value := range row.members() { // which tells "" from null
		if i, ok := e.cols.place[key.Str]; ok {
			values[i] = value.Raw
		}
	}
	for i, value := range added { // so that a column's type does not depend on the run
		switch value.(type) {
		case float64, *float64:
			e.types[len(e.cols.kept)+i] |= floats
		case *bool:
			e.types[len(e.cols.kept)+i] |= bools
		}
	}
	e.rows++
	return e.encoder.Encode(values)
}

func typeOf(c Cell) cellTypes {
	switch c.Kind {
	case Bool:
		return bools
	case Number:
		if _, err := strconv.ParseInt(c.Text, 10, 64); err == nil {
			return integers
		}
		if fitsFloat(c.Text) {
			return floats
		}
	case Date:
		if _, err := time.Parse(time.DateOnly, c.Text); err == nil {
			return days
		}
		if _, err := parseISO(c.Text); err == nil {
			return moments
		}
	}
	return texts
}

// node returns the Parquet type that holds all of the types.
func (t cellTypes) node() parquet.Node {
	switch t {
	case bools:
		return parquet.Leaf(parquet.BooleanType)
	case integers:
		return parquet.Int(64)
	case floats, floats | integers:
		return parquet.Leaf(parquet.DoubleType)
	case days:
		return parquet.Date()
	case moments, moments | days:
		return parquet.TimestampAdjusted(parquet.Microsecond, false)
	}
	return parquet.String()
}

// fields returns those of the output. source is nil unless the input was Parquet.
func (e *parquetEncoder) fields(source *parquet.File) (fields []parquet.Field) {
	typed := map[string]parquet.Field{}
	if source != nil {
		for _, field := range source.Root().Fields() {
			typed[field.Name()] = writableField{field}
		}
	}

	for i, name := range slices.Concat(e.cols.uniqueNames(e.cols.added...), e.cols.added) {
		field, ok := typed[name]
		if !ok || i >= len(e.cols.kept) {
			field = parquet.Group{name: parquet.Optional(e.types[i].node())}.Fields()[0]
		}
		fields = append(fields, field)
	}
	return fields
}

// metadata returns the options that keep what a Parquet input said of its columns.
func (e *parquetEncoder) metadata(source *parquet.File, fields []parquet.Field) (options []parquet.WriterOption) {
	if source == nil {
		return nil
	}
	for _, pair := range source.Metadata().KeyValueMetadata {
		ok := true
		if pair.Key == arrowKey {
			pair.Value, ok = extendArrowSchema(pair.Value, fields, len(e.cols.kept))
		}
		if ok {
			options = append(options, parquet.KeyValueMetadata(pair.Key, pair.Value))
		}
	}
	return options
}

func (e *parquetEncoder) finish() error {
	if err := e.buf.Flush(); err != nil {
		return err
	}
	if _, err := e.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}

	source := e.cols.in.parquetSource()
	fields := e.fields(source)
	options := e.metadata(source, fields)
	schema := parquet.NewSchema("schema", orderedGroup{fields: fields})
	// pyarrow cannot read a category in the default encoding.
	plainText := parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain)
	w := parquet.NewWriter(e.out, append(options, schema, plainText, parquet.Compression(&parquet.Snappy))...)

	bare := bareSchema(fields)
	decoder := gob.NewDecoder(e.spool)
	held := 0
	for range e.rows {
		var values []string
		if err := decoder.Decode(&values); err != nil {
			return err
		}
		record := map[string]any{}
		for i, field := range fields {
			if err := setField(record, field, gjson.Parse(values[i])); err != nil {
				return fmt.Errorf("cannot write the column %q as Parquet: %w; write .jsonl instead", field.Name(), err)
			}
			held += len(values[i]) + 8
		}
		if _, err := w.WriteRows([]parquet.Row{bare.Deconstruct(nil, record)}); err != nil {
			return err
		}

		if held > rowGroupBytes {
			held = 0
			if err := w.Flush(); err != nil {
				return err
			}
		}
	}
	return w.Close()
}

// setField puts a JSON value in a group, in the form that a [bareField] takes.
func setField(group map[string]any, field parquet.Field, value gjson.Result) (err error) {
	switch {
	case field.Optional() && value.Type == gjson.Null:
	case field.Repeated():
		items := []any{}
		for _, item := range value.Array() {
			converted, err := fromJSON(field, item)
			if err != nil {
				return err
			}
			items = append(items, converted)
		}
		group[field.Name()] = items
	default:
		group[field.Name()], err = fromJSON(field, value)
	}
	return err
}

// fromJSON undoes [parquetRows.write] for one value that is not null.
func fromJSON(node parquet.Node, value gjson.Result) (any, error) {
	if node.Leaf() {
		return scalarFromJSON(node, value)
	}
	group := map[string]any{}
	part, isMap := repeatedPart(node)
	if part == nil {
		members := value.Map()
		for _, field := range node.Fields() {
			if err := setField(group, field, members[field.Name()]); err != nil {
				return nil, err
			}
		}
		return group, nil
	}
	if !isMap && listElement(part) == nil {
		return group, setField(group, part, value)
	}

	items := []any{}
	for key, item := range value.ForEach {
		values := []gjson.Result{item}
		if isMap {
			values = []gjson.Result{mapKey(part.Fields()[0], key), item}
		}
		entry := map[string]any{}
		for i, field := range part.Fields() {
			if err := setField(entry, field, values[i]); err != nil {
				return nil, err
			}
		}
		items = append(items, entry)
	}
	group[part.Name()] = items
	return group, nil
}

// mapKey takes the quotes off a key that is a list or an object. A key that is a
// number is read as well with them.
func mapKey(field parquet.Field, key gjson.Result) gjson.Result {
	if field.Leaf() || !strings.ContainsAny(key.Str, "[{") {
		return key
	}
	return gjson.Parse(key.Str)
}
