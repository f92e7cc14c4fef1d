package record

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind/wording"
)

const (
	// MaxLeaves is the most leaves that a record may have.
	MaxLeaves = 10_000
	// A record's pointers may take this many bytes in all.
	maxPointerBytes = 4 << 20
	// A text of more words than this is long.
	mostWords = 12
)

// A Record is a JSON value, split into its leaves.
type Record struct {
	leaves []leaf
	// keys has, by pointer, the key of each leaf and of each value that holds leaves.
	keys map[string]string
}

// The keys of values that hold leaves.
const (
	objectKey = "{"
	listKey   = "["
)

// A leaf is as [Leaves] has them, but that a set of objects is one leaf.
type leaf struct {
	pointer string
	path    string // the pointer, with * for each index
	// key is equal for values that agree. It is empty for null, which agrees
	// with a field that is absent.
	key  string
	text string // its strings

	free  bool // by its name, or by the user's word
	plain bool // it is free if most values at its path are long
	long  bool
}

// Valid reports whether the value was JSON, and within the limits.
func (r Record) Valid() bool { return r.leaves != nil }

// Join adds the leaves of another record, whose pointers differ.
func (r *Record) Join(other Record) {
	if r.keys == nil {
		r.keys = map[string]string{}
	}
	r.leaves = append(r.leaves, other.leaves...)
	maps.Copy(r.keys, other.keys)
}

// Text returns the texts that the record holds.
func (r Record) Text() string {
	var texts []string
	for _, l := range r.leaves {
		texts = append(texts, l.text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// Split splits a value with canonical numbers. Its pointers start with prefix.
func (s Shape) Split(value, prefix string) Record {
	v, ok := decode(value)
	if !ok {
		return Record{}
	}
	w := splitter{shape: s, prefix: prefix, record: Record{keys: map[string]string{}}}
	w.add(place{pointer: prefix, path: prefix, schemas: possible(s.Schema.root)}, v)
	if w.full() {
		return Record{}
	}
	return w.record
}

// A place is where a value stands in a record.
type place struct {
	name, pointer, path string
	schemas             subschemas
	named               bool // the user has said that it is free, or a value around it
}

func (p place) property(name string) place {
	step := "/" + escaper.Replace(name)
	p.name = name
	p.pointer += step
	p.path += step
	p.schemas = possible(p.schemas.property(name)...)
	return p
}

func (p place) item(index int) place {
	p.pointer += "/" + strconv.Itoa(index)
	p.path += "/*"
	p.schemas = possible(p.schemas.items()...)
	return p
}

// A splitter gathers the leaves of one value.
type splitter struct {
	shape  Shape
	prefix string
	record Record
	bytes  int // of the pointers so far
}

func (w *splitter) full() bool { return len(w.record.leaves) > MaxLeaves || w.bytes > maxPointerBytes }

func (w *splitter) add(at place, v any) {
	w.bytes += len(at.pointer)
	at.named = at.named || w.isNamed(at)
	object, _ := v.(map[string]any)
	list, _ := v.([]any)

	switch {
	case len(object) > 0:
		w.record.keys[at.pointer] = objectKey
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if !w.full() {
				w.add(at.property(name), object[name])
			}
		}
	case holdsObject(list) && !at.schemas.some(isUnique):
		w.record.keys[at.pointer] = listKey
		for i, item := range list {
			if !w.full() {
				w.add(at.item(i), item)
			}
		}
	default:
		l := leaf{pointer: at.pointer, path: at.path, key: w.key(at, v)}
		l.text, l.plain = w.plainText(at, v)
		l.long = wording.Count(l.text) > mostWords*max(1, len(list))
		l.free = at.named || l.plain && saysFree(at.name)
		w.record.leaves = append(w.record.leaves, l)
		w.record.keys[at.pointer] = l.key
	}
}

// isNamed reports whether the user has named a place as free.
func (w *splitter) isNamed(at place) bool {
	return slices.ContainsFunc(w.shape.Free, func(name string) bool {
		if !strings.HasPrefix(name, "/") {
			return name != None && strings.EqualFold(name, at.name)
		}
		return name == at.pointer || name == at.path || w.prefix+name == at.pointer || w.prefix+name == at.path
	})
}

// plainText returns the strings of a value, and whether it may be free without
// the user's word.
func (w *splitter) plainText(at place, v any) (text string, plain bool) {
	text, isText := textOf(v)
	if _, isList := v.([]any); isList {
		at = at.item(0)
	}
	constrained := at.schemas.some(listsValues) || at.schemas.some(hasPattern) || at.schemas.some(hasFormat)
	return text, isText && !constrained && len(w.shape.Free) == 0
}

// textOf returns the text in a string, a list of strings or null.
func textOf(v any) (text string, ok bool) {
	switch v := v.(type) {
	case nil:
		return "", true
	case string:
		return v, true
	case []any:
		var texts []string
		for _, item := range v {
			text, ok := item.(string)
			if !ok {
				return "", false
			}
			texts = append(texts, text)
		}
		return strings.Join(texts, "\n"), true
	}
	return "", false
}

// key returns what a value has in common with those that agree with it.
func (w *splitter) key(at place, v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return strconv.Quote(stringKey(at.schemas, v))
	case map[string]any: // in a set
		var keys []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			field := at.property(name)
			_, plain := w.plainText(field, v[name])
			free := w.isNamed(field) || plain && saysFree(name)
			if v[name] != nil && !free {
				keys = append(keys, strconv.Quote(name)+":"+w.key(field, v[name]))
			}
		}
		return "{" + strings.Join(keys, ",") + "}"
	case []any:
		item := at.item(0)
		var keys []string
		for _, value := range v {
			keys = append(keys, w.key(item, value))
		}
		if at.schemas.some(isUnique) || item.schemas.some(listsValues) {
			slices.Sort(keys)
			keys = slices.Compact(keys)
		}
		return "[" + strings.Join(keys, ",") + "]"
	}
	return encode(v)
}

func stringKey(schemas subschemas, s string) string {
	switch code := wording.Code(s); {
	case schemas.some(listsValues), schemas.some(hasPattern):
		return s
	case code != "" && !strings.Contains(s, "```"): // or the text around the fence would not count
		return code
	case schemas.some(hasFormat), strings.ContainsAny(s, "/\\*@=`"): // in an address or a date, every sign counts
		return strings.ToLower(s)
	}
	return cmp.Or(answer.TextKey(s), strings.TrimSpace(s))
}
