package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"unicode/utf8"
)

// LongReasoning is the most characters that may come up twice by chance.
const LongReasoning = 200

// HashReasoning returns the [Reply.ReasoningHash] of a thinking text.
func HashReasoning(text string) string {
	if utf8.RuneCountInString(text) <= LongReasoning {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
