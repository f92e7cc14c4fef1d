package record

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	// key is equal for values that agree. It is empty for null and its other
	// spellings, which agree with a field that is absent.
	key   string
	value any
	text  string // its strings

	free  bool // it casts no vote
	plain bool // it holds only strings, of which the schema asks no form
	prose bool // it is a text field by its name
	long  bool // it is a text field if most values at its path are so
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
func (r Record) Text() string { return r.textOf(func(leaf) bool { return true }) }

// FreeText returns those of its free fields.
func (r Record) FreeText() string { return r.textOf(func(l leaf) bool { return l.free }) }

func (r Record) textOf(test func(leaf) bool) string {
	var texts []string
	for _, l := range r.leaves {
		if test(l) {
			texts = append(texts, l.text)
		}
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
		l := w.leaf(at, v)
		w.record.leaves = append(w.record.leaves, l)
		w.record.keys[at.pointer] = l.key
	}
}

func (w *splitter) leaf(at place, v any) leaf {
	l := leaf{pointer: at.pointer, path: at.path, key: w.key(at, v), value: v, free: at.named}
	text, isText := textOf(v)
	if l.key != "" {
		l.text = text
	}

	schemas := at.schemas
	list, isList := v.([]any)
	if isList {
		schemas = at.item(0).schemas
	}
	l.plain = isText && !schemas.some(listsValues) && !schemas.some(hasPattern) && !schemas.some(hasFormat)
	l.long = wording.Count(text) > mostWords*max(1, len(list))

	isString := l.plain && !isList && (v != nil || !schemas.hasType("number", "integer", "boolean", "object", "array"))
	if isString && at.pointer == w.prefix+"/"+at.name { // it is at the top
		name := strings.ToLower(at.name)
		l.free = l.free || len(w.shape.Free) == 0 && slices.Contains(freeNames, name)
		l.prose = slices.Contains(textNames, name)
	}
	return l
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
		if meansNull(v) && !at.schemas.some(listsValues) {
			return ""
		}
		return strconv.Quote(stringKey(at.schemas, v))
	case map[string]any: // in a set
		var keys []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			field := at.property(name)
			key := w.key(field, v[name])
			if key != "" && !w.isNamed(field) {
				keys = append(keys, strconv.Quote(name)+":"+key)
			}
		}
		return "{" + strings.Join(keys, ",") + "}"
	case []any:
		item := at.item(0)
		var keys []string
		for _, value := range v {
			keys = append(keys, cmp.Or(w.key(item, value), "null"))
		}
		if at.schemas.some(isUnique) || item.schemas.some(listsValues) {
			slices.Sort(keys)
			keys = slices.Compact(keys)
		}
		return "[" + strings.Join(keys, ",") + "]"
	}
	return encode(v)
}

func meansNull(s string) bool {
	s = strings.TrimSpace(s)
	return s == "" || s == "null" || s == "NULL" // "Null" is a name
}

var (
	// casedName matches one whose case counts, such as "README.md" or "userId", and webName one that only looks so.
	casedName = regexp.MustCompile(`^[\w-]+\.[a-z]{1,4}$|^\p{Ll}{2,}\p{Lu}\w*$`)
	webName   = regexp.MustCompile(`\.(?:com|org|net|io)$`)
	// codeSign matches one that a reply would use for markup. In a field it is data, and likely of code.
	codeSign = regexp.MustCompile("[*_`\"\\\\[]|\\$\\D")
	// noSign matches letters with any dot or apostrophe after them, digits with a closing full stop, and blanks.
	noSign     = regexp.MustCompile(`\pL\pM*[.'’]?|\pN(?:\.$)?|[\s\pZ]`)
	plainSigns = strings.NewReplacer("–", "-", "−", "-", "‑", "-", "“", `"`, "”", `"`, "’", "'")
)

// stringKey is equal for strings that have the same words and signs. What may be code keeps its case.
func stringKey(schemas subschemas, s string) string {
	spaced := strings.Join(strings.Fields(s), " ")
	switch {
	case schemas.some(listsValues), schemas.some(hasPattern):
		return s
	case wording.Code(s) != "":
		return wording.Key(s)
	case codeSign.MatchString(s), casedName.MatchString(spaced) && !webName.MatchString(spaced):
		return spaced
	case schemas.some(hasFormat), strings.Contains(s, "@"): // in a date or an address, every dot counts
		return strings.ToLower(s)
	}
	return wording.Key(s) + " " + plainSigns.Replace(noSign.ReplaceAllString(spaced, ""))
}
