package limit

import (
	"context"
	"hash/maphash"
	"strings"
	"sync"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
)

// This file lets one call write a service's prompt cache. Calls that are sent together
// all miss it, and where writing costs extra, each would pay for that.

const (
	// Cacheable is the size in bytes of about 1,024 tokens, from which most
	// services cache a prompt, and cacheLife is how long they keep it.
	Cacheable = 4000
	cacheLife = 5 * time.Minute
)

// AwaitCache returns a Model that lets the first call with a long prompt return before
// it sends others that open alike. They then read the cache.
func AwaitCache(m mirror.Model) mirror.Model { return oneWritesCache(m, true) }

// SpareCache returns a Model that sends those others at once, but with no
// [mirror.Request.Prefix], so that they do not each pay to write the cache.
func SpareCache(m mirror.Model) mirror.Model { return oneWritesCache(m, false) }

func oneWritesCache(m mirror.Model, wait bool) mirror.Model {
	var written sync.Map // of a prefix's hash to a channel that closes when its first call ends
	seed := maphash.MakeSeed()
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		for _, prefix := range longPrefixes(seed, req) {
			mine := make(chan struct{})
			first, seen := written.LoadOrStore(prefix, mine)
			switch {
			case !seen:
				defer close(mine)
				time.AfterFunc(cacheLife, func() { written.Delete(prefix) })
			case wait:
				select {
				case <-first.(chan struct{}):
				case <-ctx.Done():
					return mirror.Reply{}, context.Cause(ctx)
				}
			default:
				select {
				case <-first.(chan struct{}):
				default:
					req.Prefix = ""
					return m.Complete(ctx, req)
				}
			}
		}
		return m.Complete(ctx, req)
	})
}

// longPrefixes hashes the conversation up to each message that adds enough to be
// cached, and ends at the request's Prefix.
func longPrefixes(seed maphash.Seed, req mirror.Request) (hashes []uint64) {
	var h maphash.Hash
	h.SetSeed(seed)
	size := 0
	for _, m := range req.Messages {
		text := m.Content
		last := m.Role == "user" && strings.HasPrefix(m.Content, req.Prefix)
		if last {
			text = req.Prefix
		}
		if last && req.Prefix != "" { // the attachments come before it
			text += strings.Join(llm.Digests(req.Attachments), "")
			size += AttachmentTokens(req.Attachments) * bytesPerToken
		}

		_, _ = h.WriteString(text)
		size += len(text)
		if size >= Cacheable {
			hashes = append(hashes, h.Sum64())
			size = 0
		}
		if last {
			break
		}
	}
	return hashes
}
