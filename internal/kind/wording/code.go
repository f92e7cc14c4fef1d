package wording

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirror/mirror/answer"
)

var (
	sql = regexp.MustCompile(`(?is)^\s*(select\s.*\bfrom\s|insert\s+into\s|update\s+\S+\s+set\s|` +
		`delete\s+from\s|(create|alter|drop)\s+(table|index|view)\s|with\s+\S+\s+as\s*\()`)
	codeToken = regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"|[\pL\pN_]+|\+\+|--|\S`)
	// A command has a flag or a path among its words, or is a path or an address.
	command = regexp.MustCompile(`^(?:[a-z][\w.-]* +(?:\S+ +){0,8}(?:--?[a-zA-Z]|[.~]*/\w)|(?:[.~]*/|\w+://)\S*$)`)
	// A line break parts two commands, unless a backslash or an operator joins them.
	lineBreak = regexp.MustCompile(`([^\s\\&|;])[ \t]*\r?\n`)
	// An indented block follows a colon, as in Python and YAML.
	indented = regexp.MustCompile(`:\r?\n[ \t]`)
)

// Code returns what the layouts of the code in s have in common, or "" if s is
// not code and has no fenced block of it.
func Code(s string) string { return strings.Join(tokenizeCode(codeIn(s)), " ") }

// Key returns what s has in common with the texts that differ from it only in
// spelling or, if it is all code, in layout.
func Key(s string) string {
	const fence = "```"
	s = strings.TrimSpace(s)
	isOneBlock := strings.Count(s, fence) == 2 && strings.HasPrefix(s, fence) && strings.HasSuffix(s, fence)
	if code := Code(s); code != "" && (isOneBlock || !strings.Contains(s, fence)) {
		return code
	}
	if strings.Contains(s, fence) {
		return s
	}
	return cmp.Or(answer.TextKey(s), s)
}

// MayDiffer reports whether two texts with one [Key] may yet mean two things, as "CO" and "Co" may.
func MayDiffer(one, other string) bool {
	if one == other || Code(one) != "" {
		return false
	}
	a := answer.Answer{Text: one, Key: answer.TextKey(one)}
	b := answer.Answer{Text: other, Key: answer.TextKey(other)}
	return a.Key == b.Key && a.Key != "" && !answer.Agree(a, b)
}

// codeIn returns the fenced blocks of s, or all of s if it looks like code
// without a fence, or else "".
func codeIn(s string) (code string) {
	if parts := strings.Split(s, "```"); len(parts) > 1 {
		var blocks []string
		for i := 1; i < len(parts); i += 2 {
			language, block, ok := strings.Cut(parts[i], "\n")
			if ok && !strings.Contains(strings.TrimSpace(language), " ") {
				parts[i] = block
			}
			blocks = append(blocks, parts[i])
		}
		return strings.TrimSpace(strings.Join(blocks, "\n"))
	}
	s = strings.Trim(s, "` \t\r\n")
	const signs = "(){}[]=;<>|_"
	const mostLetters = 10 // between two signs, on average
	n := 0
	for _, r := range citation.ReplaceAllString(s, "") {
		if strings.ContainsRune(signs, r) {
			n++
		}
	}
	sentence := strings.HasSuffix(s, ".") && !strings.HasSuffix(s, " .")
	fullOfSigns := n >= 3 && n*mostLetters >= len(s) && strings.ContainsAny(s, "={};|_<>")
	if !sentence && (sql.MatchString(s) || command.MatchString(s) || fullOfSigns) {
		return s
	}
	return ""
}

// tokenizeCode returns the names, strings and signs of code, with no more of its
// layout than has a meaning. Case counts, but in SQL outside strings.
func tokenizeCode(code string) []string {
	isShell := slices.ContainsFunc(strings.Split(code, "\n"), command.MatchString) && !strings.Contains(code, "(")
	if indented.MatchString(code) {
		code = markDepths(code)
	}
	if isShell && !sql.MatchString(code) {
		return strings.Fields(lineBreak.ReplaceAllString(code, "$1 ; "))
	}
	tokens := codeToken.FindAllString(strings.TrimRight(code, "; \t\r\n"), -1)
	if sql.MatchString(code) {
		for i, token := range tokens {
			if token[0] != '\'' && token[0] != '"' {
				tokens[i] = strings.ToLower(token)
			}
		}
	}
	return tokens
}

// markDepths opens each line with how deep it is indented, however wide a step is.
func markDepths(code string) string {
	var marked strings.Builder
	var widths []int // of the blocks that are open
	for line := range strings.Lines(code) {
		if text := strings.TrimLeft(line, " \t"); strings.TrimSpace(text) != "" {
			width := len(line) - len(text)
			depth, _ := slices.BinarySearch(widths, width)
			widths = append(widths[:depth], width)
			marked.WriteString(strconv.Itoa(depth) + " " + text)
		}
	}
	return marked.String()
}
