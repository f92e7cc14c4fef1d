package answer

import "testing"

func TestSchemaPatterns(t *testing.T) {
	for pattern, wantValid := range map[string]bool{
		`^[0-9]+$`: false, `^[a-z]+$`: true, `^(?!x)`: true, `^[\\u0020-\\u007e]+$`: true,
	} {
		r, err := NewReader(Format{Schema: []byte(`{"properties": {"a": {"pattern": "` + pattern + `"}}}`)})
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		if _, valid := r.Read("", `{"a": "text"}`); valid != wantValid {
			t.Errorf("%s: valid is %v", pattern, valid)
		}
	}
}
