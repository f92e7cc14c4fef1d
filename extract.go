package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/mirror/mirror/internal/llm"
)

// Extract asks a question whose answer is a T, which must be a struct, and
// returns the record that won the vote. The result has the agreement on each field.
//
// The model is given T's JSON Schema, unless s has a schema already. A field is
// required unless its json tag says omitempty, and a jsonschema tag may say more
// of it, as in `jsonschema:"enum=EUR,enum=USD,description=as on the invoice"`.
//
// As with [Solver.Ask], it is no error to abstain, so check [Result.Abstained].
// The value is then a best guess, or zero if no reply was valid.
func Extract[T any](ctx context.Context, s *Solver, question string) (T, Result, error) {
	var zero T
	s, err := s.withSchemaOf(reflect.TypeFor[T]())
	if err != nil {
		r := refusal(err)
		r.Compared = ComparedFields
		return zero, r, err
	}
	r, err := s.Ask(ctx, question)
	if err != nil || r.Answer == "" {
		return zero, r, err
	}

	var value T
	if err := json.Unmarshal([]byte(r.Answer), &value); err != nil {
		return zero, r, fmt.Errorf("the answer follows the schema, but is no %T: %w", value, err)
	}
	return value, r, nil
}

// withSchemaOf returns s if it has a schema, and else a Solver like it for values of a type.
func (s *Solver) withSchemaOf(t reflect.Type) (*Solver, error) {
	format := s.config.Format
	if format.Schema != nil {
		return s, nil
	}
	schema, err := schemaOf(t)
	if err != nil {
		return nil, err
	}
	format.Schema = schema
	return New(s.config.withFormat(format))
}

func schemaOf(t reflect.Type) (_ json.RawMessage, err error) {
	if t.Kind() != reflect.Struct {
		return nil, llm.Refuse("", "Extract takes a struct, not %v; make it a field of one", t)
	}
	defer func() { // the library panics at a channel or a function
		if cause := recover(); cause != nil {
			err = llm.Refuse("", `%v has no JSON Schema (%v); tag that field with json:"-"`, t, cause)
		}
	}()

	schema := (&jsonschema.Reflector{Anonymous: true}).ReflectFromType(t)
	if own := schema.Definitions[t.Name()]; own != nil { // services want an object at the top
		top := *own
		top.Definitions = schema.Definitions
		schema = &top
		text, _ := json.Marshal(schema)
		if recursive := bytes.Contains(text, []byte(`"#/$defs/`+t.Name()+`"`)); !recursive {
			delete(top.Definitions, t.Name())
		}
	}
	schema.Version = ""
	return json.Marshal(schema)
}
