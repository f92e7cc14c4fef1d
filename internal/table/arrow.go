package table

import (
	"encoding/base64"
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// arrowKey is where a Parquet file keeps the types that only Arrow has, such as
// the categories and durations of a data frame. Readers use those only if every
// column is listed, so the added ones must be too.
const arrowKey = "ARROW:schema"

// The slots of Arrow's tables, from its Message.fbs and Schema.fbs.
const (
	messageVersion, messageKind, messageHeader = 0, 1, 2
	schemaFields, schemaMetadata               = 1, 2

	fieldName, fieldNullable, fieldKind, fieldType = 0, 1, 2, 3
	fieldDictionary, fieldChildren                 = 4, 5
	dictionaryOrdered                              = 2
)

// arrowFrame is the length of the marker and the size that precede a message.
const arrowFrame = 8

// extendArrowSchema returns an Arrow schema for some fields, in base64 as old is.
// The first kept of them are as old has them. It reports false if old lacks one
// of those, or is damaged.
func extendArrowSchema(old string, fields []parquet.Field, kept int) (extended string, ok bool) {
	defer func() { _ = recover() }() // flatbuffers checks no offset
	framed, err := base64.StdEncoding.DecodeString(old)
	if err != nil {
		return "", false
	}
	data := framed[arrowFrame:]
	message := flatTable(data, flatbuffers.GetUOffsetT(data))
	schema := flatTable(data, follow(message, messageHeader))
	oldFields := fieldsByName(schema)
	for _, at := range oldFields {
		forgetOrder(flatTable(data, at))
	}

	// The old message is copied whole, and the new one points into the copy.
	b := flatbuffers.NewBuilder(2 * len(data))
	b.Prep(8, len(data))
	start := b.CreateByteVector(data) - flatbuffers.SizeUint32
	var offsets []flatbuffers.UOffsetT
	for _, field := range fields[:kept] {
		at, found := oldFields[field.Name()]
		if !found {
			return "", false
		}
		offsets = append(offsets, start-at)
	}
	for _, field := range fields[kept:] {
		offsets = append(offsets, addArrowField(b, field))
	}
	list := b.CreateVectorOfTables(offsets)

	b.StartObject(schemaMetadata + 1)
	b.PrependUOffsetTSlot(schemaFields, list, 0)
	if at := follow(schema, schemaMetadata); at != 0 {
		b.PrependUOffsetTSlot(schemaMetadata, start-at, 0)
	}
	header := b.EndObject()

	const version5, isSchema = 4, 1
	b.StartObject(messageHeader + 1)
	b.PrependInt16Slot(messageVersion, version5, 0)
	b.PrependByteSlot(messageKind, isSchema, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.Finish(b.EndObject())

	size := binary.LittleEndian.AppendUint32(nil, uint32(len(b.FinishedBytes())))
	return base64.StdEncoding.EncodeToString(slices.Concat(framed[:4], size, b.FinishedBytes())), true
}

func flatTable(data []byte, at flatbuffers.UOffsetT) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: data, Pos: at}
}

func slotOffset(slot flatbuffers.VOffsetT) flatbuffers.VOffsetT {
	return (flatbuffers.VtableMetadataFields + slot) * flatbuffers.SizeVOffsetT
}

// forgetOrder makes an ordered category unordered. Its values are written as the
// rows have them, and a reader would take that for their order.
func forgetOrder(field *flatbuffers.Table) {
	if at := follow(field, fieldDictionary); at != 0 {
		flatTable(field.Bytes, at).MutateBoolSlot(slotOffset(dictionaryOrdered), false)
	}
}

// follow returns where a table's slot points, or 0 if it is empty.
func follow(t *flatbuffers.Table, slot flatbuffers.VOffsetT) flatbuffers.UOffsetT {
	offset := t.Offset(slotOffset(slot))
	if offset == 0 {
		return 0
	}
	return t.Indirect(t.Pos + flatbuffers.UOffsetT(offset))
}

// fieldsByName returns where each field of a schema is.
func fieldsByName(schema *flatbuffers.Table) map[string]flatbuffers.UOffsetT {
	const word = flatbuffers.SizeUint32 // each length and offset takes one
	fields := map[string]flatbuffers.UOffsetT{}
	list := follow(schema, schemaFields)
	for i := range schema.GetUOffsetT(list) {
		at := schema.Indirect(list + word*(i+1))
		name := follow(flatTable(schema.Bytes, at), fieldName)
		fields[string(schema.Bytes[name+word:][:schema.GetUOffsetT(name)])] = at
	}
	return fields
}

// addArrowField describes an added column, which is a boolean, a 64-bit number or text.
func addArrowField(b *flatbuffers.Builder, field parquet.Field) flatbuffers.UOffsetT {
	const isInt, isFloat, isText, isBool = 2, 3, 5, 6
	const doublePrecision = 2
	name := b.CreateString(field.Name())
	children := b.CreateVectorOfTables(nil)

	var kind byte = isText
	b.StartObject(2)
	switch field.Type().Kind() {
	case parquet.Boolean:
		kind = isBool
	case parquet.Int64:
		kind = isInt
		b.PrependInt32Slot(0, 64, 0)      // bits
		b.PrependBoolSlot(1, true, false) // signed
	case parquet.Double:
		kind = isFloat
		b.PrependInt16Slot(0, doublePrecision, 0)
	}
	details := b.EndObject()

	b.StartObject(fieldChildren + 1)
	b.PrependUOffsetTSlot(fieldName, name, 0)
	b.PrependBoolSlot(fieldNullable, true, false)
	b.PrependByteSlot(fieldKind, kind, 0)
	b.PrependUOffsetTSlot(fieldType, details, 0)
	b.PrependUOffsetTSlot(fieldChildren, children, 0)
	return b.EndObject()
}
