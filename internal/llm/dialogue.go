package llm

import (
	"slices"
	"strings"
)

// Dialogue returns what a conversation asks, as one text: that of its only turn, or
// else the transcript of its turns. System messages are no turns.
func Dialogue(c Conversation) string {
	turns := slices.DeleteFunc(slices.Clone(c.Messages), IsSystem)
	if len(turns) > 1 {
		return strings.TrimSpace(Transcript(turns))
	}
	return strings.TrimSpace(c.Text())
}
