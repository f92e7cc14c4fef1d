// Package prompt holds the words that a model is sent: the templates that make
// questions of rows, the prompts of a vote, and the form of a reflection.
//
// Stored replies are found by their prompts, so a change to any built-in prompt
// makes users buy those replies again.
package prompt

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/mirror/mirror/internal/llm"
)

// Prompts are the templates of the three kinds of call. Their slots are filled
// in one pass, so a question that holds a slot's name stays as it is.
type Prompts struct {
	// Sample asks for a reply to [QUESTION].
	Sample string `json:"sample,omitempty"`
	// Reflect asks how [CUR-RESPONSE] differs from [PRE-MAJORITY-VOTE], two
	// replies to [QUESTION]. The model answers <STOP!>, or writes <CHECKING>
	// and a checklist to replace [PRE-CHECKLIST].
	Reflect string `json:"reflect,omitempty"`
	// Guided asks for a reply to [QUESTION] that heeds [CHECKLIST].
	Guided string `json:"guided,omitempty"`
}

const (
	slotQuestion     = "[QUESTION]"
	slotMajority     = "[PRE-MAJORITY-VOTE]"
	slotReply        = "[CUR-RESPONSE]"
	slotOldChecklist = "[PRE-CHECKLIST]"
	slotChecklist    = "[CHECKLIST]"
)

// Statement is how a reply that explains its steps is asked to close.
const Statement = "So the answer is"

// StepByStep returns prompts that ask for an explanation, and then for what is
// wanted, such as "the number".
func StepByStep(wanted string) Prompts {
	// Told to make the steps separate, small models invent some past the answer.
	return ending("\n\nExplain your steps briefly, and finish with \"" + Statement + "\" and " + wanted + ".")
}

// Direct returns prompts that ask for what is wanted, and no explanation.
func Direct(wanted string) Prompts {
	return ending("\n\nReply with " + wanted + " alone, and nothing else.")
}

// JSON returns prompts that ask for a JSON value.
func JSON() Prompts { return ending("\n\nReply with one JSON value and nothing else.") }

// Tools returns prompts that leave the form of a reply to the tools on offer.
func Tools() Prompts { return ending("") }

// Plain returns prompts that leave the form of a reply to the question.
func Plain() Prompts {
	const heed = "Keep this checklist in mind, but do not mention it, and reply in the form that was asked for:\n"
	p := ending("")
	p.Guided = slotQuestion + "\n\n(" + heed + slotChecklist + ")"
	return p
}

// ending returns prompts that end with an instruction. Each opens with the
// question, so that a server's prefix cache serves all the calls of a vote.
func ending(instruction string) Prompts {
	const heed = "\n\n(Keep this checklist in mind as you answer:\n" + slotChecklist + ")"
	return Prompts{
		Sample:  slotQuestion + instruction,
		Reflect: reflectPrompt,
		Guided:  slotQuestion + heed + instruction,
	}
}

// Or returns p, with the defaults in place of its empty prompts.
func Or(p, defaults Prompts) Prompts {
	return Prompts{
		Sample:  cmp.Or(p.Sample, defaults.Sample),
		Reflect: cmp.Or(p.Reflect, defaults.Reflect),
		Guided:  cmp.Or(p.Guided, defaults.Guided),
	}
}

// Without undoes [Or]: it empties the prompts of p that are the defaults.
func Without(p, defaults Prompts) Prompts {
	if p.Sample == defaults.Sample {
		p.Sample = ""
	}
	if p.Reflect == defaults.Reflect {
		p.Reflect = ""
	}
	if p.Guided == defaults.Guided {
		p.Guided = ""
	}
	return p
}

// Check refuses a prompt that lacks a slot without which it means nothing.
func Check(p Prompts) error {
	for _, need := range []struct {
		purpose      llm.Purpose
		prompt, slot string
	}{
		{llm.PurposeSample, p.Sample, slotQuestion},
		{llm.PurposeGuided, p.Guided, slotQuestion},
		{llm.PurposeGuided, p.Guided, slotChecklist},
		{llm.PurposeReflect, p.Reflect, slotMajority},
		{llm.PurposeReflect, p.Reflect, slotReply},
	} {
		if !strings.Contains(need.prompt, need.slot) {
			return llm.Refuse("prompts", "must have the slot %s in the %s prompt; add it", need.slot, need.purpose)
		}
	}
	return nil
}

// Slots are the texts that fill a prompt.
type Slots struct {
	Question, Checklist string
	// Majority and Reply are the two replies of a reflection.
	Majority, Reply string
}

// Fill returns prompt with its slots filled.
func (s Slots) Fill(prompt string) string {
	checklist := cmp.Or(s.Checklist, "(empty)")
	texts := map[string]string{
		slotQuestion:     s.Question,
		slotChecklist:    checklist,
		slotOldChecklist: checklist,
		slotMajority:     s.Majority,
		slotReply:        s.Reply,
	}

	var filled strings.Builder
	for piece := range strings.SplitAfterSeq(prompt, "]") {
		open := max(0, strings.LastIndexByte(piece, '['))
		if text, isSlot := texts[piece[open:]]; isSlot {
			filled.WriteString(piece[:open])
			piece = text
		}
		filled.WriteString(piece)
	}
	return filled.String()
}

// SharedPrefix returns the start of a filled prompt up to the end of its question,
// if the sample prompt starts in the same way, and otherwise "".
func SharedPrefix(p Prompts, filled, question string) string {
	before, _, _ := strings.Cut(p.Sample, slotQuestion)
	rest, opens := strings.CutPrefix(filled, before)
	rest, asks := strings.CutPrefix(rest, question)
	if !opens || !asks {
		return ""
	}
	return filled[:len(filled)-len(rest)]
}

// Clip shortens text to at most limit bytes, at the end of a line if it can.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if i := strings.LastIndexByte(text[:limit+1], '\n'); i > limit/2 {
		return strings.TrimSpace(text[:i])
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
