package table

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/tidwall/gjson"
)

// keptMetadata are the keys of a file's metadata that go with its columns: a data
// frame's index and types, and the names of classes.
var keptMetadata = []string{"pandas", "huggingface", arrowKey}

// withoutRows returns a Parquet file that has the schema of f, and no rows.
func withoutRows(f *parquet.File) ([]byte, error) {
	meta := format.FileMetaData{Version: f.Metadata().Version, Schema: f.Metadata().Schema}
	for _, pair := range f.Metadata().KeyValueMetadata {
		if slices.Contains(keptMetadata, pair.Key) {
			meta.KeyValueMetadata = append(meta.KeyValueMetadata, pair)
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	size := binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))
	return slices.Concat([]byte("PAR1"), footer, size, []byte("PAR1")), err
}

// parquetSource opens l.Parquet. It returns nil for rows of another format.
func (l Layout) parquetSource() *parquet.File {
	if l.Parquet == nil {
		return nil
	}
	f, _ := parquet.OpenFile(bytes.NewReader(l.Parquet), int64(len(l.Parquet))) // withoutRows wrote it
	return f
}

// Classes returns the names of the classes that a column's numbers stand for, as
// Hugging Face keeps them in a Parquet file, or nil.
func (l Layout) Classes(column string) (names []string) {
	f := l.parquetSource()
	if f == nil {
		return nil
	}
	metadata, _ := f.Lookup("huggingface")
	feature := gjson.Get(metadata, "info.features."+gjson.Escape(column))
	for _, path := range []string{"names", "feature.names", "0.names"} { // a class, or a list of them
		for _, name := range feature.Get(path).Array() {
			names = append(names, name.String())
		}
	}
	return names
}

// A bareField hides a field's logical types from parquet-go, which then takes rows
// apart and puts them together as groups (map[string]any), repeats ([]any) and
// physical values. With those types it would round decimals to floats, make large
// unsigned numbers negative, and turn a map's key 65 into "A".
type bareField struct{ parquet.Field }

func bareSchema(fields []parquet.Field) *parquet.Schema {
	return parquet.NewSchema("schema", orderedGroup{fields: bareFields(fields)})
}

func bareFields(fields []parquet.Field) (bare []parquet.Field) {
	for _, field := range fields {
		bare = append(bare, bareField{field})
	}
	return bare
}

func (f bareField) Type() parquet.Type      { return bareType{f.Field.Type()} }
func (f bareField) Fields() []parquet.Field { return bareFields(f.Field.Fields()) }

func (f bareField) Value(group reflect.Value) reflect.Value {
	return group.MapIndex(reflect.ValueOf(f.Name()))
}

type bareType struct{ parquet.Type }

func (bareType) LogicalType() *format.LogicalType { return nil }

func (bareType) AssignValue(dst reflect.Value, v parquet.Value) error {
	dst.Set(reflect.ValueOf(v))
	return nil
}

// A writableField gives a column of nothing but nulls the physical type that pyarrow
// does. parquet-go would give it none, and DuckDB then refuses the whole file.
type writableField struct{ parquet.Field }

func (f writableField) Type() parquet.Type {
	if _, ok := logicalType(f.Field).(*format.NullType); ok {
		return nullType{parquet.Int32Type}
	}
	return f.Field.Type()
}

func (f writableField) Fields() (fields []parquet.Field) {
	for _, field := range f.Field.Fields() {
		fields = append(fields, writableField{field})
	}
	return fields
}

type nullType struct{ parquet.Type }

func (nullType) LogicalType() *format.LogicalType {
	return &format.LogicalType{Value: new(format.NullType)}
}

// An orderedGroup keeps the order of its fields, which a parquet.Group sorts.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func logicalType(node parquet.Node) format.LogicalTypeValue {
	if t := node.Type().LogicalType(); t != nil {
		return t.Value
	}
	return nil
}

// repeatedPart returns the repeated field by which a list or a map holds its
// items, or nil for any other node.
func repeatedPart(node parquet.Node) (part parquet.Field, isMap bool) {
	fields := node.Fields()
	if len(fields) != 1 || !fields[0].Repeated() {
		return nil, false
	}
	switch logicalType(node).(type) {
	case *format.MapType:
		return fields[0], true
	case *format.ListType:
		return fields[0], false
	}
	return nil, false
}

// listElement returns the field that holds the item in a list's repeated part, or
// nil if the part is itself the item, as older programs write it.
func listElement(part parquet.Field) parquet.Field {
	if fields := part.Fields(); len(fields) == 1 && part.Name() != "array" {
		return fields[0]
	}
	return nil
}
