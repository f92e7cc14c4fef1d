package provider_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mirror/mirror"
)

// attachment returns one whose bytes are "abc", which is YWJj in base64.
func attachment(mediaType string) mirror.Attachment {
	return mirror.Attachment{
		Name:      "scans/1",
		MediaType: mediaType,
		SHA256:    fmt.Sprintf("%x", sha256.Sum256([]byte("abc"))),
		Size:      3,
		Open:      func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("abc")), nil },
	}
}

func questionWith(attachments ...mirror.Attachment) mirror.Request {
	req := question()
	req.Attachments = attachments
	return req
}

func TestAttachmentsTakeEachServicesForm(t *testing.T) {
	const (
		image      = `{"type":"image_url","image_url":{"url":"data:image/png;base64,YWJj"}}`
		file       = `{"type":"file","file":{"filename":"document.pdf","file_data":"data:application/pdf;base64,YWJj"}}`
		pdfAsImage = `{"type":"image_url","image_url":{"url":"data:application/pdf;base64,YWJj"}}`
		blocks     = `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"YWJj"}},
			{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"YWJj"}}`
	)
	for vendor, parts := range map[string]string{
		"openai":     image + "," + file,
		"openrouter": image + "," + file,
		"gemini":     image + "," + pdfAsImage,
		"anthropic":  blocks,
	} {
		t.Run(vendor, func(t *testing.T) {
			server := serve(t, speaking(vendor).says("18"))
			req := questionWith(attachment("image/png"), attachment("application/pdf"))
			mustComplete(t, server.model(t, vendor), req)

			server.wantLast(t, `"messages":[{"role":"user","content":[`+parts+`,{"type":"text","text":"9 + 9?"}]}]`)
			if req.Messages[0].Parts != nil {
				t.Errorf("the request was changed to %v", req.Messages)
			}
		})
	}
}

func TestAttachmentThatCannotBeSentCostsOneCall(t *testing.T) {
	changed := attachment("image/png")
	changed.SHA256 = strings.Repeat("0", 64)
	gone := attachment("image/png")
	gone.Open = func() (io.ReadCloser, error) { return nil, errors.New("no such file") }

	eachService(t, func(t *testing.T, s service) {
		for says, a := range map[string]mirror.Attachment{
			"has changed":     changed,
			"no such file":    gone,
			"an image or a P": attachment("audio/wav"),
		} {
			server := serve(t, s.says("18"))
			_, err := server.model(t, s.name).Complete(t.Context(), questionWith(a))
			wantError(t, err, says, "scans/1")
			if errors.Is(err, mirror.ErrFatal) || len(server.seen()) != 0 {
				t.Errorf("%v: it is fatal, or came after a call", err)
			}
		}
	})
}

func TestModelThatTakesNoAttachments(t *testing.T) {
	const png, pdf = "image/png", "application/pdf"
	for _, c := range []struct {
		vendor, mediaType string
		status            int
		message, says     string
		calls             int
	}{
		{"vllm", png, 500, "image input is not supported - hint: you may need the mmproj", "takes no images", 1},
		{"ollama", png, 500, "image input is not supported", "takes no images", 1},
		{"vllm", png, 400, "m is not a multimodal model", "takes no images", 1},
		{"openai", png, 400, "image_url is only supported by certain models.", "takes no images", 1},
		{"openrouter", png, 404, "No endpoints found that support image input", "takes no images", 1},
		{"deepseek", png, 400, "messages[0]: unknown variant `image_url`, expected `text`", "takes no images", 1},
		{"vllm", pdf, 400, "unsupported content[].type", "takes no PDFs", 1},
		{"ollama", pdf, 400, "invalid message format", "takes no PDFs", 0},
	} {
		t.Run(c.message, func(t *testing.T) {
			server := serve(t, answer{status: c.status, body: openAI.failure("", c.message)})
			_, err := server.model(t, c.vendor).Complete(t.Context(), questionWith(attachment(c.mediaType)))
			wantError(t, err, c.says)
			if !errors.Is(err, mirror.ErrFatal) || len(server.seen()) != c.calls {
				t.Errorf("error %v after %d calls, want a fatal one after %d", err, len(server.seen()), c.calls)
			}
		})
	}
}

func TestOneBadImageEndsNoRun(t *testing.T) {
	server := serve(t, answer{status: 400, body: openAI.failure("", "You uploaded an unsupported image.")})
	_, err := server.model(t, "openai").Complete(t.Context(), questionWith(attachment("image/png")))
	if err == nil || errors.Is(err, mirror.ErrFatal) {
		t.Errorf("error = %v, want one that is not fatal", err)
	}
}
