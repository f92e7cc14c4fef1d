package prompt

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The markers of a reflection.
const (
	// StopMarker says that nothing differs.
	StopMarker = "<STOP!>"
	// ChecklistMarker opens the new checklist.
	ChecklistMarker = "<CHECKING>"
)

const (
	// advice opens each line of a checklist. It addresses whoever solves the
	// question next, who has not seen the replies.
	advice = "\n- Check that you"

	// RepliesFollow ends the question in the default prompt for a reflection.
	RepliesFollow = "\n\nTwo replies to this question follow."

	// ReflectionForm ends the default prompt for a reflection.
	ReflectionForm = "Use this form:\n\nDifference: The first reply ... The second reply ...\n" +
		ChecklistMarker + advice + " ..."

	reflectPrompt = slotQuestion + RepliesFollow + `

The first reply:
` + slotMajority + `

The second reply:
` + slotReply + `

Checklist so far:
` + slotOldChecklist + `

Compare the replies. If nothing differs, write only ` + StopMarker + `.
Otherwise say briefly where their steps and answers differ, why, and which is in error. ` +
		`Then write the whole checklist, with one new piece of advice for solving the question merged in. ` +
		`Advice says what to check, and never gives an answer. ` + ReflectionForm
)

// Differences tells a reflection, in one line, in which parts two replies differ.
// Parts is "fields" or "labels".
func Differences(parts string, pointers []string) string {
	const most = 20
	if len(pointers) == 0 || pointers[0] == "" {
		return ""
	}
	var names []string
	for _, pointer := range pointers[:min(len(pointers), most)] {
		names = append(names, fmt.Sprintf("%.80q", strings.TrimPrefix(pointer, "/")))
	}
	if len(pointers) > most {
		names = append(names, "and more")
	}
	return "\n\nThe replies differ in these " + parts + ": " + strings.Join(names, ", ") + "."
}

// ReflectionGrammar returns [ReflectionForm] in llama.cpp's GBNF, for a prompt that
// ends with it.
//
// Small models left to themselves drop the markers, ramble, and see no difference
// where there is one. So it asks for one paragraph, lets the checklist grow by one
// sentence, and allows a stop only if the replies may agree. Within those it bars no
// words, since a model that is denied its next word writes nonsense.
func ReflectionGrammar(prompt string, mayAgree bool) string {
	const mostLines = 4
	root := "review"
	if mayAgree {
		root += " | " + strconv.Quote(StopMarker)
	}
	lines := min(strings.Count(withoutExamples(prompt), advice), mostLines) // the old ones, and the form's
	return fmt.Sprintf(`root ::= %s
review ::= "Difference: The first reply" [^\n<]{10,1000} "\n"{0,2} %q advice{1,%d}
advice ::= %q ([^\n.<] | [0-9] "." [0-9] | "e.g." | "i.e."){10,300} "."
`, root, ChecklistMarker, lines, advice)
}

var number = regexp.MustCompile(`\d+([.,/:-]\d+)*`)

// WithoutAnswers returns a reflection in whose checklist each number that the prompt's
// question does not hold is blanked. Small models copy an answer there, and
// replies that only repeat it would pass for an agreement.
func WithoutAnswers(reflection, prompt string) string {
	review, checklist, ok := strings.Cut(reflection, ChecklistMarker)
	if !ok {
		return reflection
	}
	question, _, _ := strings.Cut(withoutExamples(prompt), RepliesFollow)
	given := number.FindAllString(question, -1)
	return review + ChecklistMarker + number.ReplaceAllStringFunc(checklist, func(n string) string {
		if slices.Contains(given, n) {
			return n
		}
		return "…"
	})
}

const maxChecklistBytes = 1500

// ReadChecklist returns the checklist that a reflection ends with, or "". The
// reflection must hold no thinking text.
func ReadChecklist(reflection string) string {
	i := strings.LastIndex(reflection, ChecklistMarker)
	if i < 0 {
		return ""
	}
	before := reflection[:i]
	text := reflection[i+len(ChecklistMarker):]
	startOfLine := before[strings.LastIndexByte(before, '\n')+1:]
	if strings.HasSuffix(text, StopMarker) && strings.TrimSpace(startOfLine) != "" {
		return "" // a sentence mentioned the marker, and then the model stopped
	}

	if strings.HasSuffix(before, "**") {
		text = strings.TrimPrefix(text, "**")
	}
	text, _, _ = strings.Cut(strings.TrimPrefix(text, ":"), "</CHECKING>")
	text = strings.TrimSpace(strings.ReplaceAll(text, StopMarker, ""))
	switch strings.ToLower(strings.Trim(text, " \t\r\n*`\"':.()-")) {
	case "", "empty", "none", "n/a", "check that you": // only markup, or an echo of the prompt
		return ""
	}
	return Clip(withoutRepeats(text), maxChecklistBytes)
}

// withoutRepeats drops each line of text that has stood before.
func withoutRepeats(text string) string {
	var lines []string
	seen := map[string]bool{}
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" || !seen[line] {
			lines = append(lines, line)
		}
		seen[line] = true
	}
	return strings.Join(lines, "\n")
}
