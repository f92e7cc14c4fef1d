package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/document"
	"github.com/mirror/mirror/internal/table"
)

// attachedText stands in a question for an image or a PDF. It has no name in it, so that
// a renamed file asks the same. To change it would make users pay for their replies again.
const attachedText = "(see the attached document)"

// A documentError says why a row's documents make no question. It matches errNoQuestion.
type documentError string

func (e documentError) Error() string      { return string(e) }
func (documentError) Is(target error) bool { return target == errNoQuestion }

// An attachingSource gives the rows of a table, each with the documents that a column of it names.
type attachingSource struct {
	tableSource
	folder *document.Folder
	column string
}

// readAttaching takes in the rows of a table whose column [Options.Attach] holds paths.
func (s *Set) readAttaching(file *table.Reader) (err error) {
	if s.info == nil {
		return fmt.Errorf("--attach takes paths from the table's folder, and %s has none; save it as a file", file.Name)
	}
	s.folder, err = document.OpenFolder(filepath.Dir(s.path))
	if err != nil {
		return err
	}
	return s.read(file.Name, attachingSource{tableSource{file}, s.folder, s.opt.Attach})
}

func (a attachingSource) Next() (table.Row, error) {
	row, err := a.tableSource.Next()
	if err != nil {
		return row, err
	}

	paths := cmp.Or(lookup(a.Layout, a.column), lookupPath(a.Layout, a.column)).cell(a.Layout, row)
	for _, cell := range entries(paths) {
		if cell.Blank() {
			continue
		}
		d, err := a.readNamed(cell.Text)
		if err != nil {
			return row, fmt.Errorf("%s: refused to attach %.200q: %w", a.Where(row.Line), cell.Text, err)
		}
		row.Documents = append(row.Documents, d)
	}
	return row, nil
}

// readNamed returns the document at a path that the table gives, which may have a fault.
// It fails on a path that a table has no business naming.
func (a attachingSource) readNamed(path string) (document.Document, error) {
	name, err := a.folder.Resolve(path)
	if err != nil {
		return document.Document{}, err
	}
	d, err := a.folder.Read(name)
	if errors.Is(err, document.ErrOutside) || errors.Is(err, document.ErrHidden) {
		return d, err
	}
	return d, nil
}

func (a attachingSource) Describe() (table.Layout, []string) {
	layout, notes := a.tableSource.Describe()
	layout.Documents = a.column
	return layout, notes
}

// isFolder reports whether the rows are files, and have no column but their names.
func (s *Set) isFolder() bool {
	return s.Layout.Documents != "" && slices.Equal(s.Layout.Columns, []string{fileColumn})
}

// findDocuments finds the column that names the rows' documents, if they have any.
func (s *Set) findDocuments() (err error) {
	if s.Layout.Documents != "" {
		s.documents, err = s.named(s.Layout.Documents, "--attach")
	}
	return err
}

// slotNamed returns the column that a slot of the template means. {file} is the row's
// documents, unless the table has another column of that name.
func (s *Set) slotNamed(name string) (*column, error) {
	if s.documents != nil && sameName(name, fileColumn) && lookup(s.Layout, name) == nil {
		return s.documents, nil
	}
	c, err := s.named(name, "--template")
	switch {
	case err == nil:
		return c, s.checkAttached(c)
	case s.isFolder():
		return nil, fmt.Errorf("%s gives documents, which have no column %.60q; write {file} in the template "+
			"where the document belongs", s.title, name)
	}
	return nil, fmt.Errorf("%w (for a brace in the text, write {{ or }})", err)
}

// checkAttached warns of a column that shows the model the names of documents, and not
// their content. It refuses a {file} that is all the model would see, or is an example's.
func (s *Set) checkAttached(c *column) error {
	isName := func(cell table.Cell) bool {
		named := document.NamesDocument(cell.Text) || strings.EqualFold(filepath.Ext(cell.Text), ".txt")
		return named && !strings.Contains(cell.Text, "\n") && !strings.Contains(cell.Text, "://")
	}
	isOther := func(cell table.Cell) bool { return !cell.Blank() && !isName(cell) }
	isFile := sameName(c.name, fileColumn)
	hasOtherSlot := slices.ContainsFunc(s.wording.Slots, func(slot string) bool { return !sameName(slot, c.name) })
	switch {
	case s.documents != nil || !s.holds(c, isName) || !isFile && s.holds(c, isOther):
	case s.opt.examples && isFile:
		return fmt.Errorf("%s has only the names of documents in %q; if they are texts within its folder, "+
			"pass --attach %[2]q", s.title, c.name)
	case isFile && !hasOtherSlot:
		return fmt.Errorf("%s has only the names of documents in %q; to show the model those files, keep the table "+
			"in their folder and pass --attach %[2]q, or to ask about the names, rename the column", s.title, c.name)
	default:
		s.note("the model sees only the names in %q; to show it those files, pass --attach %[1]q", c.name)
	}
	return nil
}

// slotCell returns what fills a slot in a row.
func (s *Set) slotCell(c *column, row table.Row) table.Cell {
	if !s.documents.is(c) {
		return c.cell(s.Layout, row)
	}
	text := textsOf(row)
	if document.Attachments(row.Documents) != nil {
		text = strings.TrimSpace(text + "\n\n" + attachedText)
	}
	return table.Cell{Text: text}
}

// textsOf joins those of a row's documents that are texts.
func textsOf(row table.Row) string {
	var texts []string
	for _, d := range row.Documents {
		if d.Text != "" {
			texts = append(texts, d.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// ask returns a row as a question with its documents, and without its known answer.
func (s *Set) ask(row table.Row) (Item, error) {
	hasSlot := slices.ContainsFunc(s.slots, s.documents.is)
	if hasSlot && row.Documents == nil {
		return Item{Row: row}, fmt.Errorf("%w: no document in %q", errNoQuestion, s.documents.name)
	}
	for _, d := range row.Documents {
		if d.Fault != "" {
			return failed(row, d, d.Fault)
		}
	}

	item, err := s.word(row)
	if err != nil {
		return item, err
	}
	item.Question.Attachments = document.Attachments(row.Documents)
	if texts := textsOf(row); texts != "" && !hasSlot {
		item.Question = after(texts, item.Question)
	}

	switch {
	case item.IsChat || max(len(item.Question.Text()), len(item.Question.Swapped)) <= s.maxQuestion():
		return item, nil
	case row.Documents != nil:
		return failed(row, row.Documents[0], fmt.Sprintf("it makes the question longer than the limit of %d bytes; "+
			"split it", s.maxQuestion()))
	}
	return item, fmt.Errorf("the question is over the limit of %d bytes; shorten it", s.maxQuestion())
}

// failed returns a row that is not asked because of one of its documents.
func failed(row table.Row, d document.Document, reason string) (Item, error) {
	fault := fmt.Sprintf("cannot read %.200q: %s", d.Name, reason)
	return Item{Row: row, Fault: fault}, documentError(fault)
}

// after returns a question that has a text before it.
func after(text string, q mirror.Question) mirror.Question {
	if q.Swapped != "" {
		q.Swapped = text + "\n\n" + q.Swapped
	}
	return q.WithText(text + "\n\n" + q.Text())
}

// ReadAttachment returns the bytes that are now in the file of one of the items' attachments.
func (s *Set) ReadAttachment(a mirror.Attachment) ([]byte, error) { return s.folder.Bytes(a.Name) }
