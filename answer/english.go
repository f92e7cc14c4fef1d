package answer

// This file holds what the rules know of English. None of it makes a reading
// sure of more than was written: a word that is missing here leaves a reply unsure.

import (
	"regexp"
	"strings"
)

var (
	functionWords = setOf("a an the of in on at to for by with from and or that this it its s be been i we he she " +
		"they there you his her their is are was were do does did can could will would should has have had what " +
		"which who whom whose where when how so therefore thus hence")
	// frameWords say that something is the answer, and nothing else.
	frameWords = setOf("correct right best better winner wins preferred prefer superior choose pick select go say " +
		"give rate rated classify classified answer option choice label category class sentiment verdict score " +
		"rating overall final my our clearly definitely about as one here total fit get gives leaves left message " +
		"text review statement stars points issue format")
	adverbs = setOf("indeed also therefore thus then clearly definitely certainly probably likely most simply " +
		"actually still just obviously already")
	conclusions = setOf("so therefore thus hence overall finally consequently")
	// connectives open a clause.
	connectives = setOf("because since as which where so but when if given though although while whereas due")
	// reservations limit or put in doubt what is said beside them.
	reservations = setOf("but if unless except although though however whether depends depending provided " +
		"assuming might maybe perhaps possibly")
	negations = setOf("not no never cannot t neither nor unlikely non nothing none without hardly than instead " +
		"unrelated far anything doubt doubtful out free lack lacks except " +
		"nicht kein keine niet geen pas não nie не нет")
)

var clauseStart = regexp.MustCompile(`(?i)^.*(?:[,;:.?—]|[^g] but\b|` +
	`\b(?:and|because|since|no doubt|without (?:a )?doubt|not only|not just|nothing but)\b)`)

// lastClause returns the clause that s ends with.
func lastClause(s string) string {
	if startsWith(s, "so the", "so, the") && len(s) <= len("so, the final ") {
		return s // the commonest, and "so," is no clause of its own
	}
	return strings.TrimLeft(s[len(clauseStart.FindString(s)):], " ")
}

var (
	// assertions may lead up to "answer is" or "Label:" and leave it a plain statement.
	assertions = setOf("so therefore thus hence then overall finally consequently the this my our a i we think " +
		"believe say would conclude can see find that means makes final correct best right most likely " +
		"appropriate accurate closest short numerical exact predicted suggested action " +
		"die la le het el il richtige правильный 所以 因此 最终 正确")
	suppositions = setOf("if unless whether otherwise suppose might")
)

// isAsserted reports whether the words that lead up to a statement leave it a plain
// assertion, unlike "At first the" and "If she sold none, the".
func isAsserted(lead string) bool {
	if assertions.allIn(lead) && !strings.Contains(lead, "(") {
		return true
	}
	isAside := strings.Count(lead, "(") > strings.Count(lead, ")")
	if isAside || suppositions.anyIn(lead) {
		return false
	}

	clause := lastClause(lead)
	if i := strings.LastIndex(clause, " so "); i >= 0 {
		clause = clause[i:]
	}
	// A name such as "Sentiment label:" or "x =" has one word, and other scripts have few spaces.
	return assertions.allIn(clause) || countWords(clause) == 1 && !negations.anyIn(clause) && !isTentative(clause)
}

var tentative = setOf("wrong incorrect first initial initially previous earlier original old draft possible " +
	"tentative expected student their his her your whose")

func isTentative(s string) bool { return tentative.anyIn(s) || reservations.anyIn(s) }

// isDoubted reports whether the words that lead up to a statement deny or doubt
// it, as "I doubt the" and "I don't think the" do.
func isDoubted(lead string) bool {
	if !negations.anyIn(lead) {
		return false
	}
	clause := lastClause(lead)
	return !mentions(clause, "so", "if", "therefore") &&
		mentions(clause, "doubt", "doubtful", "unlikely", "not think", "t think", "not believe", "t believe",
			"not sure", "not certain", "not say", "t say", "cannot say", "not convinced", "not true", "no way")
}

// corrects reports whether s takes back what came before it.
func corrects(s string) bool {
	return mentions(s[max(0, len(s)-maxStatement):], "wait,", "wait.", "wait…", "wait!", "actually,", "oops", "hmm",
		"no, the answer", "correction", "i made a mistake", "i made an error", "reconsider", "second thought",
		"on reflection", "i misread", "i was wrong", "i meant", "scratch that")
}

// takesBack reports whether the text after an answer corrects it, or goes on to set something against it.
func takesBack(after string) bool {
	next := strings.TrimLeft(after, " \t\r\n.*$")
	return corrects(after) || startsWith(next, "but", "or ", "or,", "no,", "actually", "rather", "sorry",
		"unless", "however")
}

// subjects open a clause that is a sentence in itself.
var subjects = setOf("a an the this that these those there it its i we you he she they his her their most many all " +
	"some both because since as based according")

// qualifies reports whether the clause after a yes or a no may limit it. A reason has a
// subject, which is a name or a word of the question if it is no common one.
func (q *query) qualifies(clause string) bool {
	first := firstWord(clause)
	hasSubject := subjects.has(first) || q.asks(first) || isUpper(at(first, 0)) || first == ""
	offersHelp := startsWith(clause, "I can help", "I can tell you", "I'd be", "I will")
	return !hasSubject || offersHelp || reservations.has(first) || negations.has(first) || corrects(clause) ||
		mentions(clause, "but", "unless", "depends", "only if", "as long")
}

// reasonStart wants a subject or a sum after "as" and "since", which also open "as well as" and "since 2019".
var reasonStart = regexp.MustCompile(`,? because | \(because |(?:, | \()(?:as|since) ` +
	`(?:the|this|that|there|they|it|its|he|she|we|you|I|.* = \S*\d)\b| (?:as|since) it `)

// furtherAnswer matches the part of a reason that goes on to another answer.
var furtherAnswer = regexp.MustCompile(`[,;] or |[,;]? (?:and|or) .{1,40} (?:because|since) `)

// cutReason cuts s before a reason, and reports whether it has one that holds no reservation or further answer.
func cutReason(s string) (head string, found bool) {
	if !mentions(s, "because", "since", "as") {
		return s, false
	}
	span := reasonStart.FindStringIndex(s)
	if span == nil || reservations.anyIn(s[span[1]:]) || corrects(s) || furtherAnswer.MatchString(s[span[1]:]) {
		return s, false
	}
	return s[:span[0]], true
}

var (
	declineLead = setOf("that this it is i am we there the answer still currently also unfortunately " +
		"so therefore thus however")
	contractions = strings.NewReplacer("’", "'", "I'm", "I am", "It's", "It is")
)

// declines reports whether s starts by saying that there is no answer.
func declines(s string) bool {
	s = clip(s, 120)
	if strings.ContainsAny(s, "'’") {
		s = contractions.Replace(s)
	}
	return refuses(s) || startsWith(skipWords(s, declineLead),
		"unknown", "unclear", "uncertain", "undetermined", "indeterminate", "inconclusive", "n/a", "null",
		"not applicable", "cannot", "can't", "can not", "unable", "don't know", "do not know", "don't have",
		"do not have", "not sure", "not known", "not clear", "not possible to", "not enough", "not determinable",
		"impossible to", "difficult to", "hard to", "insufficient", "sorry", "apologize", "depends", "as an ai",
		"nobody knows", "no one knows", "no idea", "no way to", "no information", "no public information",
		"no record", "unbekannt", "desconocid", "inconnu", "неизвестно", "无法", "不知道", "不确定", "不明")
}

var (
	refusal = regexp.MustCompile(`I(?: am|['’]m)? (?:really )?` +
		`(?:can ?not|(?:can|won|don)['’]t|(?:will|do) not|(?:unable|not able|not going) to) ` +
		`(?:(?:answer|help|assist|comply|fulfill?|do that)\b|` +
		`(?:tell|say|know|decide|determine)(?: that| this| you)?[.!]*$)`)
	refusalLead = setOf("no sorry but well unfortunately however honestly i m am afraid apologize apologies as an ai " +
		"on the other hand")
)

// refuses reports whether the writer of s will not answer, after words that may
// look like an answer, as in "No, I can't answer that".
func refuses(s string) bool {
	s = clip(s, 120)
	if !strings.Contains(s, "I") || !mentions(s, "not", "cannot", "unable", "t") || startsWith(s, "no, but") {
		return false
	}
	span := refusal.FindStringIndex(s)
	return span != nil && refusalLead.allIn(s[:span[0]]) && !mentions(s[span[1]:], "but", "though", "although")
}

// noAnswer matches the words of a reply that finds the question unanswerable.
var noAnswer = regexp.MustCompile(`(?i)\b(?:cannot be (?:answered|determined)|(?:we|I) cannot|no definitive answer|` +
	`(?:impossible|difficult) to (?:answer|\w+ a definitive)|` +
	`question (?:is (?:invalid|unclear|not applicable|too vague|based on)|does not make sense))`)

var planLead = setOf("now next then okay ok sure alright")

// plans reports whether a sentence says what its writer is about to do.
func plans(s string) bool {
	if startsWith(s, "now we", "next we", "next, we", "now, we") {
		return !mentions(s, "have", "know", "see", "get", "is")
	}
	return startsWith(skipWords(strings.TrimLeft(s, "#*- "), planLead),
		"let me", "let's", "let us", "let x", "let n", "step 1", "first,", "first we", "first i", "first let",
		"first find", "to find", "to solve", "to decide", "to determine", "to answer", "to calculate", "to work",
		"we need", "i need", "i will", "i'll", "we will", "we'll", "we must", "we can use", "here's how",
		"here is how", "here's the", "here are the")
}

var (
	// brokenOff matches the end of a reply that was to go on.
	brokenOff = regexp.MustCompile(`(?:[:：=,，({×÷\\]|\s[-+*/]|` +
		` (?:the|of|is|are|and|or|to|so|by|be|that|than|with|then|but|minus|plus|times|gives|get|equals))$`)
	// emptyStep matches a line that only heads a step.
	emptyStep = regexp.MustCompile(`^[#* ]*(?:Step \d+(?:\b[^=\n]*[^.\d\n])?|(?:Step )?\d+\.\**)$`)
)

// stopsShort reports whether a reply, with its last sentence, ends before its answer.
func stopsShort(s, last string) bool {
	decides := mentions(last, "go with", "choose", "pick", "say", "give", "rate") ||
		strings.Contains(last, "=") && !mentions(last, "first", "step 1")
	if plans(last) && !decides {
		return true
	}

	end := s[max(0, len(s)-80):]
	tail := strings.TrimRight(end, "* ")
	broken := !strings.HasSuffix(tail, ".") && brokenOff.MatchString(tail[max(0, len(tail)-8):]) ||
		strings.HasSuffix(end, " *") || emptyStep.MatchString(lastLine(end))
	return broken && (countWords(end) > 1 || !hasDigit(end))
}

// endsInStep reports whether s is a numbered list whose last line has no value and no full stop.
func endsInStep(s string) bool {
	if !startsWith(s, "1. ", "1) ") && !strings.Contains(s, "\n1. ") {
		return false
	}
	line := lastLine(s)
	step := line[len(bullet.FindString(line)):]
	isNumbered := isDigit(at(line, 0)) && step != line
	return isNumbered && !hasDigit(step) && countWords(step) > 1 && isLetter(line[len(line)-1])
}

// tellingSign matches one that may deny or bound the value at "…": a picture such as a cross, a sign
// of mathematics but for those of a result, a box with no tick, or a minus or "!" before the value.
var tellingSign = regexp.MustCompile(`[^\P{So}°]|[^\P{Sm}=≈]|[!-]…|` + unticked)

// signOfName matches one that makes another name of the label at "…", as in "#spam".
var signOfName = regexp.MustCompile(`[#@]…|…%`)

// isFrame reports whether s, which stands around a value, adds nothing to it but
// words of the question. Where the question offers alternatives, its words may be the answer.
func (q *query) isFrame(s string) bool {
	if tellingSign.MatchString(s) || q.closed() && signOfName.MatchString(s) {
		return false
	}
	for w := range words(s) {
		switch {
		case strings.EqualFold(w, "or"):
			return false
		case functionWords.has(w), frameWords.has(w):
		case negations.has(w), reservations.has(w), !q.asks(w):
			return false
		case mentions(q.asking(), "or"):
			return false
		case q.closed() && !strings.Contains(strings.ToLower(q.asking()), stem(w)):
			return false
		}
	}
	return true
}
