package prompt

import "strings"

// Restate returns the prompt that asks what a reply to a question answered.
// Allowed says which answers it may give, as in "one of ["yes","no"]".
func Restate(question, reply, allowed string) string {
	return "Below are a question and a reply to it. Do not answer the question, and do not judge the reply. " +
		"Only report which answer the reply gives.\n\n" +
		"<QUESTION>\n" + abridged(question) + "\n</QUESTION>\n\n" +
		tagged("REPLY", abridged(reply)) +
		`Write only the JSON {"answer": …}, with the reply's answer as ` + allowed + ". " +
		`If the reply gives no answer, write {"answer": null}.`
}

// Compare returns the prompt that asks whether two texts give the same answer to a question.
// It shows them whole, as they may differ anywhere.
func Compare(question, one, other string) string {
	return "Below are a question and two answers to it. " +
		"Do not answer the question, and do not judge which is right.\n\n" +
		tagged("QUESTION", abridged(question)) + tagged("ONE", one) + tagged("OTHER", other) +
		"Do the two give the same answer? Write only yes or no."
}

// tagged returns a text between tags, which the text cannot close.
func tagged(tag, text string) string {
	end := "</" + tag + ">"
	text = strings.ReplaceAll(text, end, "</ "+tag+">")
	return "<" + tag + ">\n" + text + "\n" + end + "\n\n"
}

// abridged drops the middle of a long text, so that a call about it stays cheap.
func abridged(text string) string {
	const keep = 4096
	if len(text) <= 2*keep {
		return text
	}
	return Clip(text, keep) + "\n[…]\n" + strings.ToValidUTF8(text[len(text)-keep:], "")
}
