// Package document reads the files that go with a question: texts, which become a part
// of its wording, and images and PDFs, which are attached to it. A document is known by
// its content, and the bytes of an attachment are not held in memory.
package document

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mirror/mirror/internal/llm"
)

// The most bytes in a document. A larger one has a fault.
const (
	MaxText       = 1 << 20
	MaxAttachment = 20 << 20
)

// PDF is the media type of a PDF.
const PDF = "application/pdf"

// A Document is what was found in a file: a Text, an attachment, or a Fault.
type Document struct {
	// Name is the path within its folder, with slashes.
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
	// An attachment has a MediaType, and the SHA256 and Size of its bytes.
	MediaType string `json:"media_type,omitempty"`
	SHA256    string `json:"sha256,omitempty"`
	Size      int64  `json:"size,omitempty"`
	// Fault says why the file cannot be shown to a model, and what to do about it.
	Fault string `json:"fault,omitempty"`
}

// Attachments returns those of the documents that are images or PDFs. They have no Open function yet.
func Attachments(documents []Document) []llm.Attachment {
	var attachments []llm.Attachment
	for _, d := range documents {
		if d.MediaType != "" {
			a := llm.Attachment{Name: d.Name, MediaType: d.MediaType, SHA256: d.SHA256, Size: d.Size}
			attachments = append(attachments, a)
		}
	}
	return attachments
}

var (
	attachedTypes = []string{PDF, "image/png", "image/jpeg", "image/gif", "image/webp"}
	markupTypes   = []string{"text/html", "text/xml", "image/svg+xml", "text/rtf", "application/postscript"}

	attachedEndings = []string{".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp"}
	markdownEndings = []string{".md", ".markdown"}
	markupEndings   = []string{".html", ".htm", ".xml", ".svg"}
	tableEndings    = []string{".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet"}
)

func hasEnding(name string, endings []string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// NamesTable reports whether a file's name is that of a table.
func NamesTable(name string) bool { return hasEnding(name, tableEndings) }

// NamesDocument reports whether a file's name is that of an image, a PDF or Markdown.
func NamesDocument(name string) bool {
	return hasEnding(name, attachedEndings) || hasEnding(name, markdownEndings)
}

// IsLone reports whether a file is one document, and no list of rows.
func IsLone(file string) bool {
	if NamesTable(file) {
		return false
	}
	kind, err := mimetype.DetectFile(file)
	return NamesDocument(file) || err == nil && findType(kind, attachedTypes) != ""
}

// findType returns the one of some media types that kind is, or is a special form of, or else "".
func findType(kind *mimetype.MIME, types []string) string {
	for ; kind != nil; kind = kind.Parent() {
		if at := slices.IndexFunc(types, kind.Is); at >= 0 {
			return types[at]
		}
	}
	return ""
}

// read tells what a file is by its content. The error is the document's fault.
func read(name string, file fs.File) (Document, error) {
	const headBytes = 4 << 10
	head, err := io.ReadAll(io.LimitReader(file, headBytes))
	if err != nil {
		return Document{}, err
	}
	content := io.MultiReader(bytes.NewReader(head), file)

	kind := mimetype.Detect(head)
	attached := findType(kind, attachedTypes)
	// Text may start like a picture ("BMI") or quote markup, so its name counts for more.
	namedText := hasEnding(name, markdownEndings) || hasEnding(name, []string{".txt"})
	isText := findType(kind, []string{"text/plain"}) != ""
	isMarkup := findType(kind, markupTypes) != "" || hasEnding(name, markupEndings)
	switch {
	case len(head) == 0:
		return Document{}, errEmpty
	case attached != "":
		return readAttachment(content, attached)
	case namedText:
		return readText(content)
	case NamesTable(name):
		return Document{}, errors.New("it is a table, not a document; run it by itself, or move it away")
	case hasEnding(name, attachedEndings):
		return Document{}, fmt.Errorf("its content is %s, unlike its name; save it again as a PDF, PNG or JPEG",
			describe(kind))
	case isText && !isMarkup:
		return readText(content)
	}
	return Document{}, fmt.Errorf("it is of another type (%s); save it as a PDF, PNG, JPEG, GIF, WebP or text",
		describe(kind))
}

var errEmpty = errors.New("it is empty; fill it in or remove it")

// describe names a type in a word, as in "docx".
func describe(kind *mimetype.MIME) string {
	if kind.Extension() == "" {
		return "unknown"
	}
	return strings.TrimPrefix(kind.Extension(), ".")
}

func readAttachment(content io.Reader, mediaType string) (Document, error) {
	hash := sha256.New()
	size, err := io.Copy(hash, io.LimitReader(content, MaxAttachment+1))
	if size > MaxAttachment {
		err = fmt.Errorf("it is over the limit of %d MiB; split it, or save it at a lower resolution",
			MaxAttachment>>20)
	}
	return Document{MediaType: mediaType, SHA256: hex.EncodeToString(hash.Sum(nil)), Size: size}, err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText reads a text so that how it was saved changes no prompt.
func readText(content io.Reader) (Document, error) {
	decoded := transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, MaxText+1))
	text := lineEnds.Replace(strings.TrimSpace(string(data)))
	switch {
	case err != nil:
	case len(data) > MaxText:
		err = fmt.Errorf("it is over the limit of %d MiB for a text; split it", MaxText>>20)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		err = errors.New("it is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8")
	case text == "":
		err = errEmpty
	}
	return Document{Text: text}, err
}
