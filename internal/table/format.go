package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/gabriel-vasile/mimetype"
)

var (
	tableEndings = []string{".csv", ".tsv", ".tab"}
	jsonEndings  = []string{".json", ".jsonl", ".ndjson"}

	jsonStart = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{\s*["}]|"(\\.|[^"\\])*"\s*[,\]]|\]\s*$))`)
	pageStart = regexp.MustCompile(`^\s*<(?i:!doctype html|html)`)
)

// start picks the format, by the content and the extension, and sets r.next.
func (r *Reader) start(file *io.SectionReader, ext string) error {
	src := newText(file)
	head, err := io.ReadAll(io.LimitReader(src.open(), 64<<10))
	if err != nil {
		return err
	}

	trimmed := bytes.TrimSpace(head)
	kind := mimetype.Detect(trimmed)
	switch {
	case isA(kind, "application/zip"):
		return r.startWorkbook(file)
	case isA(kind, "application/vnd.apache.parquet"):
		return r.startParquet(file)
	}
	if err := refuseOther(kind, trimmed, ext); err != nil {
		return err
	}

	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	r.Layout.CRLF = bytes.HasSuffix(firstLine, []byte("\r"))
	r.Layout.BOM = src.bom
	if slices.Contains(jsonEndings, ext) || jsonStart.Match(head) {
		isArray := bytes.HasPrefix(trimmed, []byte("[")) && !chatLines(head, ext)
		return r.startJSON(src, isArray)
	}
	return r.startDelimited(src, ext)
}

// isA reports whether kind is one of some media types, or a special form of one.
func isA(kind *mimetype.MIME, types ...string) bool {
	return kind != nil && (slices.ContainsFunc(types, kind.Is) || isA(kind.Parent(), types...))
}

// refuseOther fails on a file that is not text with rows in it. Text may start
// like a picture ("BMI"), or quote markup or a PDF, so its kind alone proves little.
func refuseOther(kind *mimetype.MIME, head []byte, ext string) error {
	binary := bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0
	switch {
	case isA(kind, "application/x-ole-storage"):
		return errors.New("this is an old .xls workbook or one with a password; save it as .xlsx, without a password")
	case isA(kind, "application/gzip", "application/zstd", "application/x-xz", "application/x-bzip2",
		"application/x-7z-compressed"):
		return errors.New("the file is compressed; unpack it first")
	case isA(kind, "application/pdf") && head[0] == '%':
		return notRows("a PDF")
	case isA(kind, "application/postscript", "text/rtf"):
		return notRows("a document (" + kind.Extension() + ")")
	case ext != ".txt" && pageStart.Match(head):
		return notRows("a web page")
	case ext != ".txt" && isA(kind, "text/xml", "image/svg+xml") && bytes.HasPrefix(head, []byte("<?")):
		return notRows("an XML file")
	case isA(kind, "application/vnd.sqlite3"):
		return notRows("a SQLite database")
	case binary && kind.Parent() != nil && !isA(kind, "text/plain"):
		return notRows("a binary file (" + kind.String() + ")")
	case binary && !slices.Contains(tableEndings, ext): // a table's cell may hold any character
		return notRows("a binary file, or UTF-16 without a byte-order mark")
	case len(head) > 0 && (ext == ".xlsx" || ext == ".parquet"):
		return fmt.Errorf("the content is not %s; if it is text, rename the file to .csv or .jsonl", ext[1:])
	case bytes.IndexByte(head[:min(len(head), 4)], 0) >= 0:
		return errNotText
	case bytes.HasPrefix(head, []byte("```")):
		return errors.New("the file starts with a ``` code fence; remove the fence lines at its start and end")
	}
	return nil
}

func notRows(name string) error {
	return fmt.Errorf("this is %s, not a file of rows; save its text as CSV, JSON Lines or one question a line", name)
}
