package answer

// This file finds the part of a reply that answers the question: not a next
// question that the model made up, and not a block of reasoning.

import (
	"regexp"
	"strings"
)

const turnNames = "q question problem exercise task user human instruction input text message review tweet " +
	"ticket email comment sentence example frage aufgabe задача 题目 pregunta pergunta domanda vraag вопрос " +
	"问题 問題 质问 質問 问 질문 문제 سؤال प्रश्न"

var (
	turnWords = setOf(turnNames)
	// nextTurn matches the start of a line that opens a question.
	nextTurn = regexp.MustCompile(`(?i)^[#*\[ ]*(?:(?:new|next|another|follow-up) )?` +
		`(?:` + strings.ReplaceAll(turnNames, " ", "|") + `) ?(?:\d*[* ]*(?::|：|\])|\d+[.)*\n])`)
)

// opensTurn reports whether s starts with a heading such as "Question 2:" or "User:".
func opensTurn(s string) bool {
	// Most lines open with no short heading, which is quicker to see than to match.
	s = clip(s, 40)
	spaces := 0
	for i := 0; i < len(s) && spaces < 4; i++ {
		switch c := s[i]; {
		case c == ' ':
			spaces++
		case isDigit(c), c == ':', c == ']', strings.HasPrefix(s[i:], "："):
			return turnWords.anyIn(s[:i]) && nextTurn.MatchString(s)
		}
	}
	return false
}

// cutTurn cuts s before the first line, after its first, that opens a question.
func cutTurn(s string) (own, next string) {
	for rest := s; ; {
		_, after, found := strings.Cut(rest, "\n")
		if !found {
			return s, ""
		}
		if opensTurn(after) {
			return strings.TrimSpace(s[:len(s)-len(after)]), after
		}
		rest = after
	}
}

// ownPart reads a reply up to any next question that the model made up, and returns
// the part that it read. A question before any answer may be a step on the way.
func (q *query) ownPart(s string) (Reading, string) {
	before, next := cutTurn(s)
	own := q.besideReasoning(before)
	if next == "" {
		return own, s
	}

	asksItself := opensTurn(s) && !q.quotesQuestion(s)
	answered := own.Outcome > None && !asksItself
	if answered && (own.Stated || length(before) <= 3) {
		return own, before
	}

	whole := q.besideReasoning(s)
	switch {
	case answered && (!whole.Stated || Compare(whole.Answer, own.Answer) == Same):
		return own, before
	case q.quotesQuestion(next):
		return whole, s
	case answered && own.Key != "":
		return own.asGuess(), s // which may be only a preamble
	}
	return whole.asGuess(), s
}

// quotesQuestion reports whether the first line of s, after its heading, is from the real question.
func (q *query) quotesQuestion(s string) bool {
	quoted := strings.Trim(afterLast(firstLine(s), ":"), " *\"\r")
	return quoted != "" && strings.Contains(q.question, quoted)
}

// besideReasoning reads what is outside a block such as <reasoning>. Prompts ask for
// those, and some replies put all they say in it, so the inside is read if
// the outside has no answer. In a block never closed, only a statement counts.
func (q *query) besideReasoning(s string) Reading {
	if q.kind == JSON {
		return q.readJSON(s)
	}

	outside, inside, closed := cutReasoning(unmark(s))
	r := q.read(outside)
	switch {
	case inside == "" || r.Outcome != absent || r.Stated:
		return r
	case !closed && q.statements(inside) == nil:
		return invalid
	}
	return q.read(inside)
}

// cutReasoning parts s into what is outside and inside its first few blocks of
// reasoning, and reports whether the last of them is closed.
func cutReasoning(s string) (outside, inside string, closed bool) {
	for range 4 {
		name := reasoningTag(s)
		if name == "" {
			break
		}
		before, rest, _ := strings.Cut(s, "<"+name+">")
		block, after, found := strings.Cut(rest, "</"+name+">")
		s = before + after
		inside += "\n" + block
		closed = found
	}
	return s, inside, closed
}

var reasoningTags = setOf("reasoning reason analysis reflection rationale deliberation plan 思考 分析")

// reasoningTag returns the name of the first tag in s that prompts ask to have reasons in, or "".
func reasoningTag(s string) string {
	_, s, _ = strings.Cut(s, "<")
	for part := range strings.SplitSeq(s, "<") {
		name := wordAt(clip(part, 16))
		if at(part, len(name)) == '>' && reasoningTags.has(name) {
			return name
		}
	}
	return ""
}
