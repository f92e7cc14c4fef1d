package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
)

// toJSON is an argument that is stored as JSON text. That also escapes the NUL
// characters that PostgreSQL cannot hold.
type toJSON struct{ value any }

func (j toJSON) Value() (driver.Value, error) {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	err := enc.Encode(j.value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

// fromJSON scans a column of JSON text into what it points to.
type fromJSON struct{ pointer any }

func (j fromJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("want JSON text, have %T", column)
	}
	return json.Unmarshal([]byte(text), j.pointer)
}
