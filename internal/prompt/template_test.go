package prompt

import "testing"

func TestWord(t *testing.T) {
	for _, c := range []struct{ template, text, want string }{
		{"", "so", "so"},
		{"Spam? {x}", " Buy now ", "Spam? Buy now"},
		{"Spam? {x}", "Spam? Buy now", "Spam? Buy now"},
		{"{{{x}}} or {x}?", "{x}", "{{x}} or {x}?"},
		{"{a} or {b}?\n", "Tea or coffee?", "Tea or coffee?"},
		{"{a} or {b}?", "Tea?", ""},
	} {
		parsed, err := ParseTemplate(c.template)
		got, ok := parsed.Word(c.text)
		if err != nil || got != c.want || ok != (c.want != "") || ok && !parsed.Fits(got) {
			t.Errorf("%q words %q as %q (%v), want %q", c.template, c.text, got, err, c.want)
		}
	}
}

func TestFits(t *testing.T) {
	parsed, _ := ParseTemplate("Is {a} like {b}? Say so.")
	for question, want := range map[string]bool{
		"Is tea\nlike coffee? Say so.\n": true,
		"Is  like ? Say so.":             true,
		"Is tea coffee? Say so.":         false,
		"Now: Is a like b? Say so.":      false,
		"Is a like b? Say so. Or not.":   false,
	} {
		if parsed.Fits(question) != want {
			t.Errorf("%q: want %v", question, want)
		}
	}
}
