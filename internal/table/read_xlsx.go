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
	parts   map[string]*zip.File // by lower-case name
	sheets  []sheetRef           // the visible ones
	formats []string             // the number format of each style
	from04  bool                 // dates count from 1904
	strings atomicfile.Scratch   // the shared strings, end to end
	ends    []uint32             // where each ends
}

type sheetRef struct{ name, part string }

// maxStrings bounds the index of shared strings, the one thing that is held in
// memory for a whole workbook, at four bytes each.
const maxStrings = 10_000_000

func damaged(err error) error {
	if errors.Is(err, errRow) || errors.Is(err, errColumns) {
		return err
	}
	return fmt.Errorf("cannot read the workbook (%w); open it in a spreadsheet and save it again as .xlsx", err)
}

// startWorkbook reads the first visible sheet that has a wanted name in its
// header or, failing that, the first that is not empty.
func (r *Reader) startWorkbook(file *io.SectionReader) error {
	r.unit = "row"
	z, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged(err)
	}
	b := &workbook{parts: map[string]*zip.File{}}
	var size uint64
	for _, f := range z.File {
		// archive/zip fails a part that outgrows its declared size.
		if size += min(f.UncompressedSize64, MaxWorkbook+1); size > MaxWorkbook {
			return fmt.Errorf("the workbook unpacks to more than the limit of %d MiB; save the sheet as CSV", MaxWorkbook>>20)
		}
		b.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	if !slices.ContainsFunc(z.File, func(f *zip.File) bool { return strings.Contains(strings.ToLower(f.Name), "workbook") }) {
		return notRows("a ZIP archive or a document such as .docx or .ods")
	}
	if b.strings, err = atomicfile.NewScratch(); err != nil {
		return err
	}
	r.closers = append(r.closers, b.strings)
	if err := b.load(); err != nil {
		return damaged(err)
	}

	chosen, most := b.sheets[0], -1
	var used []string
	for _, ref := range b.sheets {
		rows, _ := sample(b.rows(ref)) // a fault shows again if the sheet is chosen
		if len(rows) == 0 {
			continue
		}
		used = append(used, ref.name)
		if n := min(r.countWanted(r.header(rows)), 1); n > most {
			chosen, most = ref, n
		}
	}
	r.Layout.Sheet = chosen.name
	r.Unread = len(used) > 1 || slices.ContainsFunc(z.File, func(f *zip.File) bool {
		return strings.Contains(strings.ToLower(f.Name), "comments")
	})
	if len(used) > 1 {
		others := slices.DeleteFunc(used, func(name string) bool { return name == chosen.name })
		r.Notes = append(r.Notes, fmt.Sprintf("%s: read the sheet %q, and left out %.200q", r.Name, chosen.name, others))
	}
	rows, err := r.readHeader(b.rows(chosen))
	r.next = func() (Row, error) {
		row, err := rows()
		for len(r.Layout.Columns) < len(row.Cells) {
			r.Layout.Columns = append(r.Layout.Columns, "") // notes beside the table
		}
		return row, err
	}
	return err
}

// load reads all but the sheets.
func (b *workbook) load() error {
	root, err := b.links("")
	if err != nil {
		return err
	}
	main := root["officeDocument"]
	var book struct {
		Settings struct {
			From04 bool `xml:"date1904,attr"`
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
	b.from04 = book.Settings.From04
	for _, s := range book.Sheets {
		ref := sheetRef{s.Name, links[s.Link]}
		if cmp.Or(s.State, "visible") == "visible" && !slices.ContainsFunc(b.sheets, func(o sheetRef) bool { return o.part == ref.part }) {
			b.sheets = append(b.sheets, ref)
		}
	}
	if len(b.sheets) == 0 {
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
		links[rel.ID], links[path.Base(rel.Type)] = target, target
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
	out, next := bufio.NewWriter(b.strings), b.elements(part, "si")
	for b.ends = []uint32{0}; len(b.ends) <= maxStrings+1; {
		var text richText
		if err := next(&text); errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
		n, _ := out.WriteString(text.String()) // Flush reports a failure
		b.ends = append(b.ends, b.ends[len(b.ends)-1]+uint32(n))
	}
	return fmt.Errorf("it has over %d different texts", maxStrings)
}

// elements returns a function that decodes the next element of a name in a part,
// or returns io.EOF.
func (b *workbook) elements(part, name string) func(into any) error {
	f := b.parts[strings.ToLower(part)]
	if f == nil {
		return func(any) error { return fmt.Errorf("the part %.60q is missing", part) }
	}
	in, err := f.Open() // holds only memory, so it need not be closed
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
