package wire

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/provider"
)

const pdf = "application/pdf"

// What to tell the user of a model that cannot be shown an attachment.
const (
	takesNoImages = "the model takes no images, so use one that does"
	TakesNoPDFs   = "the model takes no PDFs, so use one that does, or give the pages as images or text"
)

// How services say that a model takes no images, and that they know no part of the type "file".
var (
	noImages = []string{
		"image input is not supported",         // llama.cpp, Ollama
		"missing data required for image",      // Ollama
		"is not a multimodal model",            // vLLM
		"only supported by certain models",     // OpenAI
		"support image input",                  // OpenRouter and others, after a "no" or a "not"
		"variant `image_url`, expected `text`", // DeepSeek
	}
	noFiles = []string{
		"unsupported content[].type", "invalid message format", "part type", "content type",
		"variant `file`", "support file", "invalid value: file",
	}
)

// BlamesPDF reports whether the service refused req because it takes no PDFs.
func (r *Refusal) BlamesPDF(req mirror.Request) bool {
	return HasPDF(req) && !r.err.Fatal && r.Says(noFiles...)
}

// HasPDF reports whether a PDF is among the attachments of req.
func HasPDF(req mirror.Request) bool {
	return slices.ContainsFunc(req.Attachments, func(a mirror.Attachment) bool { return a.MediaType == pdf })
}

// TextPart returns a text as a part of a message.
func TextPart(text string) json.RawMessage {
	part, _ := json.Marshal(map[string]string{"type": "text", "text": text}) // strings always encode
	return part
}

// Attach reads the attachments of req, and returns its messages with them as parts
// of the user's last turn, in OpenAI's form. They come before the text, so that the calls
// of a vote share them in a prompt cache. With pdfAsImage, a PDF takes the form of an image.
func Attach(req mirror.Request, pdfAsImage bool) ([]mirror.Message, error) {
	if len(req.Attachments) == 0 {
		return req.Messages, nil
	}
	var parts []json.RawMessage
	for _, a := range req.Attachments {
		part, err := partOf(a, pdfAsImage)
		if err != nil {
			message := fmt.Sprintf("cannot send the attachment %q: %v", a.Name, err)
			return nil, &provider.Error{Message: message, Status: http.StatusBadRequest}
		}
		parts = append(parts, part)
	}

	conversation := llm.WithText(req.Conversation, req.Text()) // a copy, in which the user has a turn
	turn := &conversation.Messages[llm.UserTurn(conversation)]
	if turn.Parts == nil && turn.Content != "" {
		parts = append(parts, TextPart(turn.Content))
	}
	turn.Parts = append(parts, turn.Parts...)
	return conversation.Messages, nil
}

func partOf(a mirror.Attachment, pdfAsImage bool) (json.RawMessage, error) {
	if a.MediaType != pdf && !strings.HasPrefix(a.MediaType, "image/") {
		return nil, fmt.Errorf("it is of the type %.40q; attach an image or a PDF", a.MediaType)
	}
	uri, err := dataURI(a)
	if err != nil {
		return nil, err
	}
	if a.MediaType != pdf || pdfAsImage {
		return json.Marshal(map[string]any{"type": "image_url", "image_url": map[string]string{"url": uri}})
	}
	// The model may be shown the name, which has no part in what a stored reply is found by.
	file := map[string]string{"filename": "document.pdf", "file_data": uri}
	return json.Marshal(map[string]any{"type": "file", "file": file})
}

// dataURI reads an attachment. It refuses bytes that are not the ones of its digest,
// since the reply is stored under that.
func dataURI(a mirror.Attachment) (string, error) {
	if a.Open == nil {
		return "", errors.New("it has no Open function; give it one")
	}
	content, err := a.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return "", err
	}

	sum := sha256.Sum256(data)
	if a.SHA256 != "" && !strings.EqualFold(a.SHA256, hex.EncodeToString(sum[:])) {
		return "", errors.New("it has changed since it was first read; ask again")
	}
	return "data:" + a.MediaType + ";base64," + base64.StdEncoding.EncodeToString(data), nil
}
