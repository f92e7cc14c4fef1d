package task

import (
	"strings"
	"testing"
)

func TestWhatYAMLWouldMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"template: Sort ticket {id} #{n} now":               `template loses "#{n} now" on line 1`,
		"template: Sort ticket # {n} now":                   "put the text in single quotes",
		"system: You are\n  agent #1 here\r\nsamples: 3":    `system loses "#1 here"`,
		"choices:\n  a: our #1 topic\n  b: other":           `choices loses "#1 topic" on line 2`,
		"choices:\n  a: #1 topic\n  b: other":               `choices loses "#1 topic"`,
		"choices:\n- Team #1\n- Sales":                      `choices loses "#1"`,
		"schema:\n  type: string\n  description: order #12": `schema loses "#12" on line 3`,
		"schema: {type: integer, enum: [010, 7]}":           "holds 010 on line 1",
		"schema: {const: 089}":                              "put it in quotes",
		"param: {user: 007}":                                "holds 007",
		`pattern: "\d+"`:                                    "backslash in single quotes",
		`system: "See C:\Users"`:                            "backslash in single quotes",
		`pattern: "\byes\b"`:                                "backslash in single quotes",
	} {
		if _, err := checked(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestCommentsStayComments(t *testing.T) {
	for _, text := range []string{
		"template: Is {x} spam? # asked of each row",
		"template: 'Ticket #{n}' #quoted",
		"template: | #a block\n  Ticket #{n}",
		"samples: 5 #five\nmethod: self #fast",
		"choices: #teams\n  a: C# code\n  b: other",
		"choices: [a, b] #teams",
		"schema:\n  type: number #money\n  enum: [0, 0.5, '007', -0.25]",
		`system: "One.\nTwo."`,
	} {
		if _, err := checked(t, text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
