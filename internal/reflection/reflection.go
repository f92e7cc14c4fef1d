// Package reflection defines the form of a reflection twice: in words, for the
// prompt, and as a grammar, for a server that can enforce one.
package reflection

// The markers of a reflection.
const (
	Stop      = "<STOP!>"
	Checklist = "<CHECKING>"
)

// Form ends the default prompt for a reflection.
const Form = `Use this form:

Difference: Reply 1 ... Reply 2 ...
` + Checklist + `
- Check that ...`

// Grammar returns Form in llama.cpp's GBNF. Small models left to themselves drop
// the markers, ramble, copy an answer into the checklist, and see no difference
// where there is one. So it bounds the sentences, lets advice hold words alone,
// and allows Stop only if the replies may agree.
func Grammar(mayAgree bool) string {
	root := `root ::= review`
	if mayAgree {
		root += ` | "` + Stop + `"`
	}
	return root + `
review ::= "Difference: Reply " [12] sentence (" Reply " [12] sentence)? "\n` + Checklist + `" advice{1,3}
sentence ::= " " ([^\n.<] | "." [0-9]){10,200} "."
advice ::= "\n- Check that" (" " [a-zA-Z'-]{1,20} ","?){3,24} "."
`
}
