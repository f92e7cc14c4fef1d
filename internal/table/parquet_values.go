package table

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
	"github.com/tidwall/gjson"
	"github.com/x448/float16"
)

// This file spells Parquet's values in JSON, and reads that spelling back.

const (
	clockLayout = "15:04:05.999999999"
	julian1970  = 2440588 // the day on which Unix time starts, as old timestamps count
)

// scalarToJSON returns a value for JSON. Dates and times are ISO 8601, decimals
// are exact, bytes that are not text are base64, and NaN is null.
func scalarToJSON(leaf parquet.Node, v parquet.Value) (any, error) {
	switch t := logicalType(leaf).(type) {
	case *format.DateType, *format.TimestampType:
		moment, err := assign[time.Time](leaf, v)
		if stamp, ok := t.(*format.TimestampType); ok && stamp.IsAdjustedToUTC {
			return moment.UTC().Format(time.RFC3339Nano), err
		}
		return isoTime(moment.UTC()), err
	case *format.TimeType:
		sinceMidnight, err := assign[time.Duration](leaf, v)
		return time.Time{}.Add(sinceMidnight).Format(clockLayout), err
	case *format.DecimalType:
		return decimalToJSON(v, t), nil
	case *format.IntType:
		if !t.IsSigned && v.Kind() == parquet.Int32 {
			return v.Uint32(), nil
		}
		if !t.IsSigned {
			return v.Uint64(), nil
		}
	case *format.Float16Type:
		return finite(halfFloat(binary.LittleEndian.Uint16(v.ByteArray()))), nil
	case *format.UUIDType:
		return uuid.FromBytes(v.ByteArray())
	case *format.StringType:
		if !utf8.Valid(v.ByteArray()) {
			return nil, errors.New("a text column holds bytes that are not UTF-8; export the file again")
		}
		return v.String(), nil
	}
	return physicalToJSON(v)
}

// assign has parquet-go convert a value.
func assign[T any](leaf parquet.Node, v parquet.Value) (converted T, err error) {
	err = leaf.Type().AssignValue(reflect.ValueOf(&converted).Elem(), v)
	return converted, err
}

func physicalToJSON(v parquet.Value) (any, error) {
	switch v.Kind() {
	case parquet.Boolean:
		return v.Boolean(), nil
	case parquet.Int32:
		return v.Int32(), nil
	case parquet.Int64:
		return v.Int64(), nil
	case parquet.Int96: // the old timestamp: nanoseconds, then a day
		parts := v.Int96()
		days := int64(parts[2]) - julian1970
		return isoTime(time.Unix(days*secondsInDay, parts.Int64()).UTC()), nil
	case parquet.Float:
		return finite(v.Float()), nil
	case parquet.Double:
		return finite(v.Double()), nil
	}

	data := v.ByteArray()
	if len(data) > MaxCell {
		return nil, errCell
	}
	if !utf8.Valid(data) {
		return base64.StdEncoding.EncodeToString(data), nil
	}
	if _, ok := fromBase64(string(data)); ok {
		// An escape leaves the text as it is, and tells it from base64 when it is written.
		return json.RawMessage(fmt.Sprintf(`"\u%04x%s"`, data[0], data[1:])), nil
	}
	return string(data), nil
}

// fromBase64 reports whether text could stand for bytes that are not text, and returns those.
func fromBase64(text string) ([]byte, bool) {
	data, err := base64.StdEncoding.DecodeString(text)
	return data, err == nil && !utf8.Valid(data) && !strings.ContainsAny(text, "\r\n")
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

// halfFloat returns a 16-bit float with the fewest decimals that tell it from its
// neighbours: 0.1, not 0.0999755859375.
func halfFloat(bits uint16) float64 {
	const mostDecimals = 8
	half := float16.Frombits(bits)
	exact := float64(half.Float32())
	for decimals := range mostDecimals + 1 {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(exact, 'f', decimals, 64), 64)
		if float16.Fromfloat32(float32(short)) == half {
			return short
		}
	}
	return exact
}

// decimalScale returns a decimal type's number of decimals, and ten to that power.
func decimalScale(t *format.DecimalType) (decimals int, unit *big.Int) {
	decimals = int(min(max(t.Scale, 0), 1000))
	return decimals, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)
}

// byteRange returns the number of values that n bytes can have.
func byteRange(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*n)) }

func decimalToJSON(v parquet.Value, t *format.DecimalType) json.Number {
	n := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default:
		data := v.ByteArray() // big-endian two's complement
		n.SetBytes(data)
		if len(data) > 0 && data[0] >= 0x80 {
			n.Sub(n, byteRange(len(data)))
		}
	}
	decimals, unit := decimalScale(t)
	return json.Number(new(big.Rat).SetFrac(n, unit).FloatString(decimals))
}

// scalarFromJSON undoes [scalarToJSON]. It returns a Go value of the leaf's physical type.
func scalarFromJSON(leaf parquet.Node, value gjson.Result) (any, error) {
	text := CellOf(value).Text
	whole := func(n int64) any {
		if leaf.Type().Kind() == parquet.Int32 {
			return int32(n)
		}
		return n
	}

	switch t := logicalType(leaf).(type) {
	case *format.StringType:
		return text, nil
	case *format.DateType:
		day, err := parseISO(text)
		return whole(day.Unix() / secondsInDay), err
	case *format.TimestampType:
		moment, err := parseISO(text)
		return inUnits(moment, t.Unit), err
	case *format.TimeType:
		moment, err := parseISO("1970-01-01T" + text)
		return whole(inUnits(moment, t.Unit)), err
	case *format.DecimalType:
		n, data, err := decimalFromJSON(text, t, leaf.Type())
		if data != nil {
			return data, err
		}
		return whole(n), err
	case *format.IntType:
		if !t.IsSigned {
			return whole(int64(value.Uint())), nil
		}
	case *format.Float16Type:
		half := float16.Fromfloat32(float32(floatFromJSON(text)))
		return binary.LittleEndian.AppendUint16(nil, half.Bits()), nil
	case *format.UUIDType:
		id, err := uuid.Parse(text)
		return id[:], err
	}

	switch leaf.Type().Kind() {
	case parquet.Boolean:
		return value.Bool(), nil
	case parquet.Int32, parquet.Int64:
		return whole(value.Int()), nil
	case parquet.Int96:
		moment, err := parseISO(text)
		midnight := moment.Truncate(secondsInDay * time.Second)
		parts := deprecated.Int64ToInt96(int64(moment.Sub(midnight)))
		parts[2] = uint32(midnight.Unix()/secondsInDay + julian1970)
		return parts, err
	case parquet.Float:
		return float32(floatFromJSON(text)), nil
	case parquet.Double:
		return floatFromJSON(text), nil
	}
	if data, ok := fromBase64(text); ok && !strings.HasPrefix(value.Raw, `"\u`) {
		return data, nil
	}
	return text, nil
}

func floatFromJSON(text string) float64 {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return f
}

// inUnits returns the time since 1970.
func inUnits(t time.Time, unit format.TimeUnit) int64 {
	size := int64(unit.Value.Duration())
	return t.Unix()*(int64(time.Second)/size) + int64(t.Nanosecond())/size
}

// decimalFromJSON returns a decimal as an integer or as bytes, as its type keeps it.
func decimalFromJSON(text string, t *format.DecimalType, physical parquet.Type) (int64, []byte, error) {
	amount, ok := new(big.Rat).SetString(text)
	if !ok {
		return 0, nil, fmt.Errorf("%.40q is no decimal", text)
	}
	_, unit := decimalScale(t)
	n := amount.Mul(amount, new(big.Rat).SetInt(unit)).Num()

	size := n.BitLen()/8 + 1
	switch physical.Kind() {
	case parquet.Int32, parquet.Int64:
		return n.Int64(), nil, nil
	case parquet.FixedLenByteArray:
		size = physical.Length()
	}
	return 0, n.Mod(n, byteRange(size)).FillBytes(make([]byte, size)), nil
}
