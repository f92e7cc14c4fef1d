package review

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/mirror/mirror/internal/document"
	"github.com/mirror/mirror/internal/document/pdf"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
)

// A shownDocument is a document of a card. The page asks for the pictures of one that has no Text.
type shownDocument struct {
	Name  string `json:"name"`
	Text  string `json:"text,omitempty"`
	Fault string `json:"fault,omitempty"`
}

func shownDocuments(e store.Entry) []shownDocument {
	var shown []shownDocument
	for _, d := range e.Row.Documents {
		shown = append(shown, shownDocument{Name: d.Name, Text: d.Text, Fault: d.Fault})
	}
	return shown
}

// namesOf returns the names of a row's documents, each before a blank. They tell scans apart in the list of labels.
func namesOf(e store.Entry) string { return strings.Join(append(e.DocumentNames(), ""), " ") }

// A picture is an image, or a page of a PDF. It travels inside JSON, so no
// address serves a document's own bytes for a browser to open.
type picture struct {
	// Image is a data URI.
	Image string `json:"image"`
	Pages int    `json:"pages"`
}

// servePicture returns one page of one of a row's attachments.
func (r *Review) servePicture(ctx context.Context, q request) (picture, error) {
	e, err := r.st.Entry(ctx, r.run.ID, 0, q.Row-1)
	if err != nil {
		return picture{}, err
	}
	if q.Document < 0 || q.Document >= len(e.Row.Documents) || e.Row.Documents[q.Document].SHA256 == "" {
		return picture{}, llm.Invalid("row %d has no such image or PDF; reload the page", q.Row)
	}
	d := e.Row.Documents[q.Document]
	content, err := r.st.Document(ctx, d.SHA256)
	if err != nil {
		return picture{}, err
	}
	if d.MediaType != document.PDF {
		return picture{Image: dataURI(d.MediaType, content), Pages: 1}, nil
	}

	page, err := pdf.Draw(ctx, content, q.Page)
	if err != nil {
		return picture{}, llm.Invalid("%w; open the file itself", err)
	}
	return picture{Image: dataURI("image/jpeg", page.JPEG), Pages: page.Of}, nil
}

func dataURI(mediaType string, content []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content)
}
