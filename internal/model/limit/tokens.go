package limit

import (
	"strings"

	"github.com/mirror/mirror"
)

// Rules of thumb for what nobody has counted yet.
const (
	bytesPerToken = 4
	imageTokens   = 1600 // services shrink a large image to about so many
	pageTokens    = 3000 // a page of a PDF is billed as an image and as text
	bytesPerPage  = 100 << 10
)

// AttachmentTokens estimates the input tokens of attachments, without reading them.
func AttachmentTokens(attachments []mirror.Attachment) int {
	tokens := 0
	for _, a := range attachments {
		if strings.HasPrefix(a.MediaType, "image/") {
			tokens += imageTokens
		} else {
			tokens += pageTokens * int(1+a.Size/bytesPerPage)
		}
	}
	return tokens
}

func promptBytes(req mirror.Request) int {
	size := 0
	for _, m := range req.Messages {
		size += len(m.Content)
		for _, part := range m.Parts {
			size += len(part)
		}
	}
	return size
}

func promptTokens(req mirror.Request) int {
	return promptBytes(req)/bytesPerToken + 1 + AttachmentTokens(req.Attachments)
}

// tokens returns what a call used, estimated if the service did not say.
func tokens(req mirror.Request, reply mirror.Reply) (in, out int) {
	if reply.InputTokens+reply.OutputTokens > 0 {
		return reply.InputTokens, reply.OutputTokens
	}
	return promptTokens(req), len(reply.Text) / bytesPerToken
}
