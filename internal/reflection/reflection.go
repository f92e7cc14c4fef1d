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

Difference: ...
` + Checklist + `
- Check that ...`

// Grammar is Form in llama.cpp's GBNF. Small models left to themselves drop the
// markers, ramble, and copy an answer into the checklist. So it also bounds the
// sentences, and keeps digits out of the advice.
const Grammar = `root ::= "` + Stop + `" | "Difference:" sentence{1,3} "\n` + Checklist + `" advice{1,4}
sentence ::= " " ([^\n.] | "." [0-9]){5,240} "."
advice ::= "\n- Check that " [^\n.0-9]{8,200} "."
`
