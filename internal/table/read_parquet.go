package table

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetRows turns each row of a Parquet file into a JSON object.
type parquetRows struct {
	root    *parquet.Column
	groups  []parquet.RowGroup // those not yet started
	rows    parquet.Rows
	batch   [1]parquet.Row
	columns [][]parquet.Value // what is left of the row, for each leaf column
	line    int
	buf     bytes.Buffer
}

// guardParquet explains a failure of the Parquet library, which panics on some
// damaged files. It must be deferred.
func guardParquet(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%v", p)
	}
	if _, placed := errors.AsType[lineError](*err); *err != nil && *err != io.EOF && !placed { //nolint:errorlint // only the bare value means the end
		*err = fmt.Errorf("cannot read it as Parquet (%w); export or download it again", *err)
	}
}

func (r *Reader) startParquet(file *io.SectionReader) (err error) {
	defer guardParquet(&err)
	r.unit = "row"
	f, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("%w", err)
	}
	// The footer tells of oversized rows before any page is unpacked.
	first := 1
	for _, g := range f.Metadata().RowGroups {
		if len(g.Columns) > MaxColumns {
			return lineError{first, errColumns}
		}
		for _, c := range g.Columns {
			if rows := max(g.NumRows, 1); c.MetaData.TotalUncompressedSize/rows > MaxRow || c.MetaData.NumValues/rows > MaxRow/8 {
				return lineError{first, errRow}
			}
		}
		first += int(g.NumRows)
	}
	p := &parquetRows{root: f.Root(), groups: f.RowGroups(), columns: make([][]parquet.Value, len(f.Schema().Columns()))}
	r.Layout.Objects, r.next, r.closers = true, p.next, append(r.closers, p)
	return nil
}

func (p *parquetRows) Close() (err error) {
	if p.rows != nil {
		err, p.rows = p.rows.Close(), nil
	}
	return err
}

func (p *parquetRows) next() (_ Row, err error) {
	defer guardParquet(&err)
	for n := 0; n == 0; {
		if p.rows == nil {
			if len(p.groups) == 0 {
				return Row{}, io.EOF
			}
			p.rows, p.groups = p.groups[0].Rows(), p.groups[1:]
		}
		if n, err = p.rows.ReadRows(p.batch[:]); err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
			return Row{}, err
		} else if n == 0 {
			p.Close()
		}
	}
	p.line++
	for col, values := range p.batch[0].Range {
		p.columns[col] = values
	}
	p.buf.Reset()
	if err := p.value(p.root); err != nil {
		return Row{}, lineError{p.line, err}
	}
	return Row{Line: p.line, Object: p.buf.String()}, nil
}

// peek returns the next value under c, if the row has one.
func (p *parquetRows) peek(c *parquet.Column) (parquet.Value, bool) {
	for !c.Leaf() {
		c = c.Columns()[0]
	}
	if values := p.columns[c.Index()]; len(values) > 0 {
		return values[0], true
	}
	return parquet.Value{}, false
}

// absent reports whether c is null or an empty list here, and if so skips it.
func (p *parquetRows) absent(c *parquet.Column) bool {
	if v, _ := p.peek(c); v.DefinitionLevel() >= c.MaxDefinitionLevel() {
		return false
	}
	p.skip(c)
	return true
}

func (p *parquetRows) skip(c *parquet.Column) {
	if c.Leaf() {
		p.columns[c.Index()] = p.columns[c.Index()][1:]
	}
	for _, child := range c.Columns() {
		p.skip(child)
	}
}

// field writes c as null, a value or, if it repeats, an array.
func (p *parquetRows) field(c *parquet.Column) error {
	switch {
	case c.Repeated():
		return p.repeat(c, "[]", p.value)
	case p.absent(c):
		p.buf.WriteString("null")
		return nil
	}
	return p.value(c)
}

// repeat writes each occurrence of c, between two brackets.
func (p *parquetRows) repeat(c *parquet.Column, brackets string, write func(*parquet.Column) error) error {
	p.buf.WriteByte(brackets[0])
	for more := !p.absent(c); more; {
		if err := write(c); err != nil {
			return err
		}
		v, ok := p.peek(c)
		if more = ok && v.RepetitionLevel() == c.MaxRepetitionLevel(); more {
			p.buf.WriteByte(',')
		}
	}
	p.buf.WriteByte(brackets[1])
	return nil
}

// value writes one occurrence of c, which is present.
func (p *parquetRows) value(c *parquet.Column) error {
	children := c.Columns()
	switch {
	case p.buf.Len() > MaxRow:
		return errRow
	case c.Leaf() && c != p.root:
		v, _ := p.peek(c)
		p.skip(c)
		scalar, err := parquetScalar(v, logicalType(c))
		if err != nil {
			return err
		}
		return encode(&p.buf, scalar)
	case len(children) == 1 && children[0].Repeated():
		switch inner := children[0].Columns(); logicalType(c).(type) {
		case *format.MapType:
			return p.repeat(children[0], "{}", p.entry)
		case *format.ListType:
			if len(inner) == 1 && children[0].Name() != "array" {
				return p.repeat(children[0], "[]", func(*parquet.Column) error { return p.field(inner[0]) })
			}
			return p.field(children[0])
		}
	}
	p.buf.WriteByte('{')
	for i, child := range children {
		if i > 0 {
			p.buf.WriteByte(',')
		}
		quote(&p.buf, child.Name())
		p.buf.WriteByte(':')
		if err := p.field(child); err != nil {
			return err
		}
	}
	p.buf.WriteByte('}')
	return nil
}

// entry writes a map's key, as a string, and its value.
func (p *parquetRows) entry(c *parquet.Column) error {
	start := p.buf.Len()
	if err := p.field(c.Columns()[0]); err != nil {
		return err
	}
	if key := string(p.buf.Bytes()[start:]); key[0] != '"' {
		p.buf.Truncate(start)
		quote(&p.buf, key)
	}
	p.buf.WriteByte(':')
	return p.field(c.Columns()[1])
}

func logicalType(c *parquet.Column) format.LogicalTypeValue {
	if t := c.Type().LogicalType(); t != nil {
		return t.Value
	}
	return nil
}

// parquetScalar returns v as a value for JSON. Dates and times are ISO 8601,
// decimals are exact, bytes that are not text are base64, and NaN is null.
func parquetScalar(v parquet.Value, logical format.LogicalTypeValue) (any, error) {
	whole := v.Int64()
	if v.Kind() == parquet.Int32 {
		whole = int64(v.Int32())
	}
	since1970 := func(unit format.TimeUnit) time.Time {
		perSecond := int64(time.Second / unit.Value.Duration())
		return time.Unix(whole/perSecond, whole%perSecond*int64(unit.Value.Duration())).UTC()
	}
	switch t := logical.(type) {
	case *format.DateType:
		return isoTime(time.Unix(whole*86400, 0).UTC()), nil
	case *format.TimeType:
		return since1970(t.Unit).Format("15:04:05.999999999"), nil
	case *format.TimestampType:
		if t.IsAdjustedToUTC {
			return since1970(t.Unit).Format(time.RFC3339Nano), nil
		}
		return isoTime(since1970(t.Unit)), nil
	case *format.DecimalType:
		return parquetDecimal(v, whole, int(min(max(t.Scale, 0), 1000))), nil
	case *format.IntType:
		if !t.IsSigned && v.Kind() == parquet.Int32 {
			return v.Uint32(), nil
		} else if !t.IsSigned {
			return v.Uint64(), nil
		}
	case *format.UUIDType:
		b := v.ByteArray()
		return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), nil
	case *format.StringType:
		if !utf8.Valid(v.ByteArray()) {
			return nil, errors.New("a text column holds bytes that are not UTF-8; export the file again")
		}
	}
	switch v.Kind() {
	case parquet.Boolean:
		return v.Boolean(), nil
	case parquet.Int32, parquet.Int64:
		return whole, nil
	case parquet.Int96: // the old timestamp: nanoseconds, then a Julian day
		b := v.Bytes()
		days := int64(binary.LittleEndian.Uint32(b[8:])) - 2440588
		return isoTime(time.Unix(days*86400, int64(binary.LittleEndian.Uint64(b))).UTC()), nil
	case parquet.Float:
		return finite(v.Float()), nil
	case parquet.Double:
		return finite(v.Double()), nil
	}
	switch b := v.ByteArray(); {
	case len(b) > MaxCell:
		return nil, errCell
	case utf8.Valid(b):
		return string(b), nil
	default:
		return base64.StdEncoding.EncodeToString(b), nil
	}
}

func finite[F float32 | float64](f F) any {
	switch {
	case math.IsNaN(float64(f)):
		return nil
	case math.IsInf(float64(f), 0):
		return fmt.Sprint(f)
	}
	return f
}

func parquetDecimal(v parquet.Value, whole int64, scale int) json.Number {
	n := big.NewInt(whole)
	if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
		b := v.ByteArray() // big-endian two's complement
		if n.SetBytes(b); len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return json.Number(new(big.Rat).SetFrac(n, unit).FloatString(scale))
}
