package answer

import (
	"encoding/json"
	"regexp"
	"strings"
)

var (
	// A tag is a token such as <think>, <|END_THINKING|>, [/THINK] or ◁think▷.
	tag = regexp.MustCompile(`^(?:<[|｜]?/?[\w:▁]+[|｜]?>|\[/?(?i:think|thought|thinking|inst)\]|\[\|\w+\|\]|◁/?\w+▷)`)
	// These open and close thinking text without a tag of its own.
	opensThinking = regexp.MustCompile(`^(?:(?:<\|start\|>assistant)?<\|channel\|?>(?:analysis|thought)|` +
		`<\|inner_prefix|<unused94>|analysis[A-Z]|Thinking\.\.\.\n|` +
		`Here is my thought process:|Here are my reasoning steps:)`)
	endsThinking = []string{
		"<|channel|>final", "assistantfinal", "<channel|>", "<|inner_suffix|>", "<unused95>", "...done thinking.",
		"Here is my response:", "[BEGIN FINAL RESPONSE]",
	}
	thinkingBlock = regexp.MustCompile("(?s)^(?:```think(?:ing)?\n.*?(?:\n```|$)|" +
		`<details type="reasoning".*?(?:</details>|$))`)
	harmonyHeader = regexp.MustCompile(`^[^\n]{0,40}?<\|message\|>`)
	// These tags end a turn or start the next, by the letters of their names.
	turnTags = setOf("imend imstart endoftext eotid eomid eot eos s end return endofturn startofturn " +
		"endofsentence endofturntoken endresponse endtext startheaderid user human inst turn endofassistant")
)

// Visible returns reply without its thinking text, or anything after the end of
// its turn, trimmed of space. Thinking tags may nest; a tag never opened hides
// all before it, and a tag never closed hides all after it. Tags within a reply
// that is one JSON value are its data.
func Visible(reply string) string {
	reply = strings.TrimSpace(reply)
	if strings.ContainsAny(clip(reply, 1), `{["`) && json.Valid([]byte(reply)) {
		return reply
	}
	for _, mark := range endsThinking {
		if _, after, ok := strings.Cut(reply, mark); ok {
			reply = strings.TrimSpace(harmonyHeader.ReplaceAllString(after, ""))
		}
	}
	if strings.Contains(reply, "<") || strings.Contains(reply, "[") || strings.Contains(reply, "◁") {
		reply = outsideTags(reply)
	}
	return withoutOpeningThought(reply)
}

// outsideTags returns what is outside the thinking tags of a reply, up to the end of its turn.
func outsideTags(reply string) string {
	var kept strings.Builder
	depth := 0
	from := 0 // of the text that is still to be kept or dropped
	for i := 0; i < len(reply); i++ {
		i += run(reply[i:], func(c byte) bool { return c != '<' && c != '[' && c != "◁"[0] })
		if i == len(reply) {
			break
		}
		t := tagAt(reply, i)
		name := strings.ToLower(strings.Map(keepLetter, t))
		thinks := thinkTags[strings.TrimPrefix(strings.TrimPrefix(name, "seed"), "mm")]
		// A bare <user> or <s> may be markup in the answer.
		isToken := strings.ContainsAny(t, "|｜_[") || name == "eos" || t == "</s>" && !strings.Contains(reply[:i], "<s>")
		ends := turnTags[name] && isToken
		if !thinks && !ends {
			continue
		}

		if depth == 0 {
			kept.WriteString(reply[from:i])
		}
		from = i + len(t)
		i = from - 1
		switch {
		case ends && depth == 0 && strings.TrimSpace(kept.String()) != "":
			return kept.String()
		case ends:
		case !strings.Contains(t, "/") && !strings.Contains(name, "end"):
			depth++
		case depth == 0:
			kept.Reset()
		default:
			depth--
		}
	}
	if depth == 0 {
		kept.WriteString(reply[from:])
	}
	return kept.String()
}

// tagAt returns the tag that starts at s[i], or "".
func tagAt(s string, i int) string {
	if next := at(s, i+1); next == ' ' || next == '<' || next == '\\' || next == '\n' || isDigit(next) {
		return "" // mathematics
	}
	if s[i] == '[' && !startsWith(s[i+1:], "/", "|", "think", "thinking", "thought", "inst") {
		return ""
	}
	return tag.FindString(clip(s[i:], 48))
}

// withoutOpeningThought returns s trimmed of space and of an opening block of thinking,
// or "" if it opens thinking that never ends.
func withoutOpeningThought(s string) string {
	s = strings.TrimSpace(s)
	if block := matchNear(thinkingBlock, s, "```think", "<details"); block != nil {
		s = strings.TrimSpace(s[len(block[0]):])
	}
	if strings.ContainsAny(clip(s, 1), "<aTH") && opensThinking.MatchString(s) {
		return ""
	}
	return s
}

var thinkTags = setOf("think thinking thought thoughts scratchpad innermonologue startthinking endthinking " +
	"thinkstart thinkend beginofthought endofthought beginofthink endofthink longcatthink")

func keepLetter(r rune) rune {
	if r < 0x80 && isLetter(byte(r)) {
		return r
	}
	return -1
}
