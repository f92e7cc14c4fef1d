package anthropic

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/model/limit"
)

// worthMarking is the size of a part that is cached. A mark under a model's own
// minimum is ignored, and costs nothing.
const worthMarking = limit.Cacheable

var ephemeral = json.RawMessage(`{"type":"ephemeral"}`)

// markCache marks up to three places for the prompt cache, each if enough comes
// before it: the end of the system prompt, which other questions share; the end
// of the request's Prefix, which all calls of the vote share; and the end of the
// prompt, which the replies of a wave share. Writing to the cache costs extra,
// so nothing is marked that one call alone will send.
func (t *translation) markCache(req mirror.Request) {
	marked := func(b *block) bool { return !isNull(b.CacheControl) }
	if t.CacheControl != nil || slices.ContainsFunc(t.blocks(), marked) {
		return
	}

	ends := []*block{t.cutAfter(req.Prefix)}
	blocks := t.blocks()
	if len(t.System) > 0 {
		ends = append(ends, &t.System[len(t.System)-1])
	}
	if ends[0] != nil && req.Purpose != mirror.PurposeReflect {
		ends = append(ends, blocks[len(blocks)-1])
	}

	size := len(req.Extra["tools"])
	for _, b := range blocks {
		size += b.size()
		if size >= worthMarking && slices.Contains(ends, b) {
			b.CacheControl = ephemeral
			size = 0
		}
	}
}

// cutAfter returns the block that ends with prefix, or nil. The cache keeps whole
// blocks, so where it pays, the text that opens with prefix becomes two.
func (t *translation) cutAfter(prefix string) *block {
	if prefix == "" {
		return nil
	}
	size := 0
	for _, b := range t.blocks()[len(t.System):] {
		size += b.size()
	}

	for n := range slices.Backward(t.Messages) {
		turn := &t.Messages[n]
		for i, b := range slices.Backward(turn.Content) {
			rest, opens := strings.CutPrefix(b.Text, prefix)
			if !opens || turn.Role != "user" {
				continue
			}
			if size-len(rest) >= worthMarking && strings.TrimSpace(prefix) != "" && strings.TrimSpace(rest) != "" {
				turn.Content = slices.Replace(turn.Content, i, i+1, textBlock(prefix), textBlock(rest))
			}
			return &turn.Content[i]
		}
	}
	return nil
}

// blocks returns the blocks of the prompt in the order that the cache sees them.
func (t *translation) blocks() (all []*block) {
	var add func([]block)
	add = func(blocks []block) {
		for i := range blocks {
			add(blocks[i].Content)
			all = append(all, &blocks[i])
		}
	}
	add(t.System)
	for _, turn := range t.Messages {
		add(turn.Content)
	}
	return all
}

// size stands for a block's tokens, less those of the blocks inside it.
func (b *block) size() int {
	if b.Source.Type != "" { // an image or a document, of as a rule 1,000 tokens or more
		return worthMarking
	}
	return len(b.Text) + len(b.Input)
}
