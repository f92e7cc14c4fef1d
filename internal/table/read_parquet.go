package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// parquetRows turns each row of a Parquet file into a JSON object.
type parquetRows struct {
	root   parquet.Node
	bare   *parquet.Schema
	reader parquet.Rows
	batch  [1]parquet.Row
	line   int
	buf    bytes.Buffer
}

// explainParquet explains a failure of the Parquet library, which panics on some
// damaged files. It must be deferred.
func explainParquet(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%v", p)
	}
	_, placed := errors.AsType[lineError](*err)
	if *err != nil && !isEnd(*err) && !placed {
		*err = fmt.Errorf("cannot read it as Parquet (%w); export or download it again", *err)
	}
}

func (r *Reader) startParquet(file *io.SectionReader) (err error) {
	defer explainParquet(&err)
	r.unit = "row"
	f, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("%w", err) // so that a bare io.EOF is a fault too
	}
	if err := checkRowGroups(f); err != nil {
		return err
	}

	reader := parquet.NewGenericReader[any](f)
	rows := &parquetRows{root: f.Root(), bare: bareSchema(f.Root().Fields()), reader: reader}
	r.closers = append(r.closers, rows.reader)
	r.next = rows.next
	r.Layout.Objects = true
	r.Layout.Parquet, err = withoutRows(f)
	return err
}

// checkRowGroups refuses oversized rows by the footer, before any page is unpacked.
func checkRowGroups(f *parquet.File) error {
	first := 1
	for _, group := range f.Metadata().RowGroups {
		if len(group.Columns) > MaxColumns {
			return lineError{first, errColumns}
		}
		rows := max(group.NumRows, 1)
		for _, c := range group.Columns {
			if c.MetaData.TotalUncompressedSize/rows > MaxRow || c.MetaData.NumValues/rows > MaxRow/8 {
				return lineError{first, errRow}
			}
		}
		first += int(group.NumRows)
	}
	return nil
}

func (p *parquetRows) next() (_ Row, err error) {
	defer explainParquet(&err)
	n, err := p.reader.ReadRows(p.batch[:])
	if err != nil && (n == 0 || !isEnd(err)) {
		return Row{}, err
	}
	record := map[string]any{}
	if err := p.bare.Reconstruct(&record, p.batch[0]); err != nil {
		return Row{}, err
	}

	p.line++
	p.buf.Reset()
	if err := p.writeGroup(p.root, record); err != nil {
		return Row{}, lineError{p.line, err}
	}
	return Row{Line: p.line, Object: p.buf.String()}, nil
}

// write writes a value of a node as JSON.
func (p *parquetRows) write(node parquet.Node, value any) error {
	if p.buf.Len() > MaxRow {
		return errRow
	}
	switch value := value.(type) {
	case parquet.Value:
		scalar, err := scalarToJSON(node, value)
		if err != nil {
			return err
		}
		return encode(&p.buf, scalar)
	case []any:
		return p.writeEach("[]", len(value), func(i int) error { return p.write(node, value[i]) })
	case map[string]any:
		return p.writeGroup(node, value)
	}
	p.buf.WriteString("null")
	return nil
}

// writeGroup writes a struct, a map or a list.
func (p *parquetRows) writeGroup(node parquet.Node, group map[string]any) error {
	part, isMap := repeatedPart(node)
	if part == nil {
		fields := node.Fields()
		return p.writeEach("{}", len(fields), func(i int) error {
			quote(&p.buf, fields[i].Name())
			p.buf.WriteByte(':')
			return p.writeField(fields[i], group)
		})
	}

	items, _ := group[part.Name()].([]any)
	if isMap {
		return p.writeEach("{}", len(items), func(i int) error { return p.writeEntry(part, items[i]) })
	}
	if element := listElement(part); element != nil {
		return p.writeEach("[]", len(items), func(i int) error { return p.writeField(element, items[i]) })
	}
	return p.write(part, items)
}

func (p *parquetRows) writeField(field parquet.Field, group any) error {
	values, _ := group.(map[string]any)
	return p.write(field, values[field.Name()])
}

// writeEntry writes a map's key, as a string, and its value.
func (p *parquetRows) writeEntry(part parquet.Field, entry any) error {
	start := p.buf.Len()
	if err := p.writeField(part.Fields()[0], entry); err != nil {
		return err
	}
	if key := string(p.buf.Bytes()[start:]); key[0] != '"' {
		p.buf.Truncate(start)
		quote(&p.buf, key)
	}
	p.buf.WriteByte(':')
	return p.writeField(part.Fields()[1], entry)
}

// writeEach writes n items between two brackets.
func (p *parquetRows) writeEach(brackets string, n int, write func(i int) error) error {
	p.buf.WriteByte(brackets[0])
	for i := range n {
		if i > 0 {
			p.buf.WriteByte(',')
		}
		if err := write(i); err != nil {
			return err
		}
	}
	p.buf.WriteByte(brackets[1])
	return nil
}
