package table

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/atomicfile"
)

// A workbook is an xlsx file open for reading. It is read here because excelize
// gives a cell's type and format only from a sheet that it holds whole: 382 MB
// for 100,000 rows, against 20 MB. Its streaming reader gives neither, and takes
// a damaged sheet for a short one.
type workbook struct {
	parts    map[string]*zip.File // by lower-case name
	sheets   []sheetRef           // each part once
	formats  []string             // the number format of each style
	from1904 bool                 // dates count from 1904
	comments bool                 // some cell has one
	strings  atomicfile.Scratch   // the shared strings, end to end
	ends     []uint32             // where each ends
}

type sheetRef struct {
	name, part string
	hidden     bool
}

// maxStrings bounds the index of shared strings, the one thing that is held in
// memory for a whole workbook, at four bytes each.
const maxStrings = 10_000_000

func damaged(err error) error {
	if errors.Is(err, errRow) || errors.Is(err, errColumns) {
		return err
	}
	return fmt.Errorf("cannot read the workbook (%w); open it in a spreadsheet and save it again as .xlsx", err)
}

// openWorkbook reads all of a workbook but its sheets. The caller closes its strings.
func openWorkbook(file *io.SectionReader) (*workbook, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(err)
	}

	b := &workbook{parts: map[string]*zip.File{}}
	isWorkbook := false
	var size uint64
	for _, f := range archive.File {
		size += min(f.UncompressedSize64, MaxWorkbook+1) // archive/zip fails a part that outgrows this
		name := strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))
		b.parts[name] = f
		b.comments = b.comments || strings.Contains(name, "comments")
		isWorkbook = isWorkbook || strings.Contains(name, "workbook")
	}
	if size > MaxWorkbook {
		return nil, fmt.Errorf("the workbook unpacks to more than the limit of %d MiB; save the sheet as CSV",
			MaxWorkbook>>20)
	}
	if !isWorkbook {
		return nil, notRows("a ZIP archive or a document such as .docx or .ods")
	}

	b.strings, err = atomicfile.NewScratch()
	if err != nil {
		return nil, err
	}
	if err := b.load(); err != nil {
		b.strings.Close()
		return nil, damaged(err)
	}
	return b, nil
}

// load reads the list of sheets, the number formats and the shared strings.
func (b *workbook) load() error {
	root, err := b.links("")
	if err != nil {
		return err
	}
	main := root["officeDocument"]
	var book struct {
		Settings struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := b.elements(main, "workbook")(&book); err != nil {
		return err
	}
	links, err := b.links(main)
	if err != nil {
		return err
	}
	b.from1904 = book.Settings.From1904
	for _, s := range book.Sheets {
		ref := sheetRef{name: s.Name, part: links[s.Link], hidden: cmp.Or(s.State, "visible") != "visible"}
		if !slices.ContainsFunc(b.sheets, func(other sheetRef) bool { return other.part == ref.part }) {
			b.sheets = append(b.sheets, ref)
		}
	}
	if !slices.ContainsFunc(b.sheets, func(ref sheetRef) bool { return !ref.hidden }) {
		return errors.New("it has no visible sheet")
	}
	if err := b.loadFormats(links["styles"]); err != nil {
		return err
	}
	return b.loadStrings(links["sharedStrings"])
}

// links returns the parts that a part refers to, by id and by type.
func (b *workbook) links(part string) (map[string]string, error) {
	var rels struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	dir, name := path.Split(part)
	err := b.elements(dir+"_rels/"+name+".rels", "Relationships")(&rels)
	links := map[string]string{}
	for _, rel := range rels.All {
		target, absolute := strings.CutPrefix(rel.Target, "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		links[rel.ID] = target
		links[path.Base(rel.Type)] = target
	}
	return links, err
}

func (b *workbook) loadFormats(part string) error {
	if part == "" {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := b.elements(part, "styleSheet")(&styles)
	custom := map[int]string{}
	for _, f := range styles.Custom {
		custom[f.ID] = f.Code
	}
	for _, f := range styles.Cells {
		code := cmp.Or(custom[f.ID], builtinFormat(f.ID))
		if len(code) > 255 || strings.EqualFold(code, "General") {
			code = ""
		}
		b.formats = append(b.formats, code)
	}
	return err
}

// loadStrings copies the shared strings to disk.
func (b *workbook) loadStrings(part string) error {
	if part == "" {
		return nil
	}
	out := bufio.NewWriter(b.strings)
	next := b.elements(part, "si")
	b.ends = []uint32{0}
	for range maxStrings + 1 {
		var text richText
		err := next(&text)
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if err != nil {
			return err
		}
		n, _ := out.WriteString(text.String()) // Flush reports a failure
		b.ends = append(b.ends, b.ends[len(b.ends)-1]+uint32(n))
	}
	return fmt.Errorf("it has over %d different texts", maxStrings)
}

// open starts to read a part. It holds only memory, so it need not be closed.
func (b *workbook) open(part string) (io.Reader, error) {
	f := b.parts[strings.ToLower(part)]
	if f == nil {
		return nil, fmt.Errorf("the part %.60q is missing", part)
	}
	return f.Open()
}

// elements returns a function that decodes the next element of a name in a part,
// or returns io.EOF.
func (b *workbook) elements(part, name string) func(into any) error {
	in, err := b.open(part)
	m := &meter{Reader: in}
	dec := xml.NewDecoder(m)
	return func(into any) error {
		for err == nil {
			m.left = 2 * MaxRow // with room for the markup
			var token xml.Token
			token, err = dec.Token()
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
				return dec.DecodeElement(into, &start)
			}
		}
		return err
	}
}
