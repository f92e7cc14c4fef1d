package openai

import (
	"context"
	"fmt"
	"net/http"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/provider"
)

// looksCut reports whether a prompt has the length that Ollama leaves of one that
// overfills its context, which is as a rule a round number. Older versions keep
// that much, and newer ones half of it and 2 or 3 tokens. Both report success.
func looksCut(tokens int) bool {
	isContext := func(n int) bool { return n >= 2000 && (n%1024 == 0 || n%1000 == 0) }
	return isContext(tokens) || isContext(2*(tokens-2)) || isContext(2*(tokens-3))
}

// checkWhole returns an error if Ollama cut a prompt that it counted as so many tokens.
// A whole prompt may have such a length by chance, so a longer one is sent for one token
// of reply: only a prompt that is cut stays as long.
func (m *Model) checkWhole(ctx context.Context, req mirror.Request, tokens int) error {
	if m.vendor != "ollama" || !looksCut(tokens) {
		return nil
	}
	req.Conversation = llm.WithText(req.Conversation, req.Text()+" 1 2 3 4 5 6 7 8")
	req.MaxTokens = 1
	longer, err := m.complete(ctx, req)
	if err != nil || longer.InputTokens > tokens {
		return err
	}
	const message = "Ollama cut the prompt to %d tokens, so the model did not see all of it; " +
		"raise OLLAMA_CONTEXT_LENGTH and restart Ollama, or shorten the question"
	return &provider.Error{Message: fmt.Sprintf(message, tokens), Status: http.StatusBadRequest}
}
