package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror/internal/document"
)

const (
	somePDF = "%PDF-1.4\n1 0 obj\n"
	somePNG = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
)

// folderOf writes files into a new folder. A content that starts with "->" is the target of a link.
func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if target, ok := strings.CutPrefix(content, "->"); ok {
			if err := os.Symlink(target, path); err != nil {
				t.Skip(err)
			}
		} else if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// itemsAt returns the items at a path.
func itemsAt(t *testing.T, path string, opt Options) (items []Item) {
	t.Helper()
	set, err := Open(path, nil, opt)
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	for item, err := range set.Items() {
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

// wantAsked wants each item's question with the types of its attachments, or its fault up to the advice.
func wantAsked(t *testing.T, items []Item, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		text, _, _ := strings.Cut(item.Fault, ";")
		text += item.Question.Text()
		for _, a := range item.Question.Attachments {
			text += fmt.Sprintf(" +%s %s", a.Name, a.MediaType)
		}
		got = append(got, text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func wantRefused(t *testing.T, path string, opt Options, want string) {
	t.Helper()
	set, err := Open(path, nil, opt)
	if err == nil {
		set.Close()
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestFolderGivesARowForEachFile(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"in/a.md":          "\ufeff# One\r\n\r\n{two}\r\n",
		"in/b/SCAN.JPG":    somePNG,
		"in/b/no ending":   somePDF,
		"in/c.txt":         "\xff\xfeB\x00M\x00I\x00",
		"in/d.log":         "started",
		"in/e.pdf":         "->b/no ending",
		"in/.hidden.txt":   "no",
		"in/.git/config":   "no",
		"in/Thumbs.db":     "no",
		"in/task.yaml":     "samples: 3",
		"in/store.db-wal":  "no",
		"in/earlier.csv":   "file,mirror_answer\na.md,7\n",
		"in/earlier.jsonl": `{"file": "a.md", "mirror": {"confidence": 1, "abstained": false}}`,
		"in/stdout.jsonl":  "",
	})
	own := []string{filepath.Join(dir, "in", "task.yaml"), filepath.Join(dir, "in", "store.db")}
	wantAsked(t, itemsAt(t, filepath.Join(dir, "in"), Options{Template: "Read: {file}", OwnFiles: own}),
		"Read: # One\n\n{two}",
		"Read: (see the attached document) +b/SCAN.JPG image/png",
		"Read: (see the attached document) +b/no ending application/pdf",
		"Read: BMI",
		"Read: started",
		"Read: (see the attached document) +e.pdf application/pdf",
	)
}

func TestUnreadableDocumentFailsItsOwnRow(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"secret.txt": "secret",
		"in/a.txt":   "fine",
		"in/b.zip":   "PK\x03\x04\x00\x00",
		"in/c.png":   "<html><script>alert(1)</script></html>",
		"in/d.svg":   `<svg xmlns="http://www.w3.org/2000/svg"/>`,
		"in/e.txt":   "caf\xe9",
		"in/f.md":    " \n",
		"in/g.pdf":   somePDF + strings.Repeat(" ", document.MaxAttachment),
		"in/h.txt":   strings.Repeat("x", document.MaxText+1),
		"in/i.txt":   strings.Repeat("x", document.MaxText),
		"in/j.txt":   "->../secret.txt",
		"in/k.csv":   "file,answer\na.txt,7\n",
	})
	wantAsked(t, itemsAt(t, filepath.Join(dir, "in"), Options{Template: "Read: {file}"}),
		"Read: fine",
		`cannot read "b.zip": it is of another type (zip)`,
		`cannot read "c.png": its content is html, unlike its name`,
		`cannot read "d.svg": it is of another type (svg)`,
		`cannot read "e.txt": it is not UTF-8 text, nor UTF-16 with a byte-order mark`,
		`cannot read "f.md": it is empty`,
		`cannot read "g.pdf": it is over the limit of 20 MiB`,
		`cannot read "h.txt": it is over the limit of 1 MiB for a text`,
		`cannot read "i.txt": it makes the question longer than the limit of 1048576 bytes`,
		`cannot read "j.txt": it leads outside the folder`,
		`cannot read "k.csv": it is a table, not a document`,
	)
}

func TestLoneDocumentIsOneRow(t *testing.T) {
	dir := folderOf(t, map[string]string{"a.MD": "One\nTwo", "b.txt": "One?\nTwo?", "scan": somePNG})
	wantAsked(t, itemsAt(t, filepath.Join(dir, "a.MD"), Options{}), "One\nTwo")
	wantAsked(t, itemsAt(t, filepath.Join(dir, "b.txt"), Options{}), "One?", "Two?")
	wantAsked(t, itemsAt(t, filepath.Join(dir, "scan"), Options{}), "(see the attached document) +scan image/png")
}

func TestFolderIsRefusedWithItsCause(t *testing.T) {
	dir := folderOf(t, map[string]string{"a.md": "One"})
	wantRefused(t, dir, Options{Template: "Read {text}"}, "write {file} in the template")
	wantRefused(t, dir, Options{NeedKnown: true}, "--attach")
	wantRefused(t, t.TempDir(), Options{}, "has no documents")
	wantRefused(t, folderOf(t, map[string]string{"a.pdf": ""}), Options{}, `"a.pdf": it is empty`)
}

func TestAttach(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"scans/a.png": somePNG,
		"b.md":        "Text",
		"plain.csv":   "scan,answer\n ./scans\\a.png,1\nb.md,2\ngone.pdf,3\n,4\n",
		"asking.csv":  "question,Scan\nWho?,scans/a.png\nWhat?,b.md\nWhy?,\n",
		"lists.jsonl": `{"data": {"pages": ["scans/a.png", "b.md"]}}`,
	})
	const scan = " +scans/a.png image/png"
	for _, template := range []string{"", "{file}", "{scan}"} {
		wantAsked(t, itemsAt(t, filepath.Join(dir, "plain.csv"), Options{Attach: "scan", Template: template}),
			attachedText+scan, "Text", `cannot read "gone.pdf": there is no such file`, "")
	}
	wantAsked(t, itemsAt(t, filepath.Join(dir, "asking.csv"), Options{Attach: "scan"}),
		"Who?"+scan, "Text\n\nWhat?", "Why?")
	wantAsked(t, itemsAt(t, filepath.Join(dir, "lists.jsonl"), Options{Attach: "data.pages"}),
		"Text\n\n"+attachedText+scan)
	wantRefused(t, filepath.Join(dir, "plain.csv"), Options{Attach: "path"}, "which --attach names")

	then := Options{Attach: "scan", Then: &Options{Template: "Again: {file}"}}
	second := itemsAt(t, filepath.Join(dir, "asking.csv"), then)[0].Question.Then
	wantAsked(t, []Item{{Question: *second}}, "Again: "+attachedText+scan)
}

func TestAttachStaysInTheTablesFolder(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"secret.txt":   "secret",
		"in/a.txt":     "fine",
		"in/.env":      "secret",
		"in/link.txt":  "->../secret.txt",
		"in/up":        "->..",
		"in/plain.txt": "->.env",
	})
	list := filepath.Join(dir, "in", "list.csv")
	write := func(path string) {
		if err := os.WriteFile(list, []byte("scan,note\n"+path+",x\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{
		"../secret.txt", `..\secret.txt`, filepath.Join(dir, "secret.txt"), "link.txt", "up/secret.txt",
		"../gone.txt", ".env", "plain.txt",
	} {
		write(path)
		wantRefused(t, list, Options{Attach: "scan"}, "line 2: refused to attach")
	}

	write(filepath.Join(dir, "in", "a.txt"))
	wantAsked(t, itemsAt(t, list, Options{Attach: "scan"}), "fine")
}

func TestExamplesAreNeverBareNames(t *testing.T) {
	dir := folderOf(t, map[string]string{"done.csv": "file,answer\na.txt,1\n", "a.txt": "Text"})
	path := filepath.Join(dir, "done.csv")
	if _, _, err := ReadExamples(path, Options{Template: "Read {file}"}); err == nil {
		t.Error("the name of a file was taken as an example")
	}
	if _, _, err := ReadExamples(path, Options{Template: "Read {file}", Attach: "file"}); err != nil {
		t.Error(err)
	}
}

func TestLinkInAFolderIsJudgedByWhereItLeads(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"a.txt":       "fine",
		".env":        "secret",
		".git/config": "secret",
		"b.txt":       "->.env",
		"c.txt":       "->.git/config",
	})
	if err := os.Symlink(filepath.Join(dir, "a.txt"), filepath.Join(dir, "d.txt")); err != nil {
		t.Skip(err)
	}
	wantAsked(t, itemsAt(t, dir, Options{}),
		"fine",
		`cannot read "b.txt": it is a hidden file, which is never sent`,
		`cannot read "c.txt": it is a hidden file, which is never sent`,
		"fine",
	)
}

func TestNamesAreNotAskedInPlaceOfDocuments(t *testing.T) {
	dir := folderOf(t, map[string]string{"done.csv": "file,title\na.pdf,Rent\n"})
	path := filepath.Join(dir, "done.csv")
	wantRefused(t, path, Options{Template: "Read {file}"}, `pass --attach "file"`)
	wantAsked(t, itemsAt(t, path, Options{Template: "{title}: {file}"}), "Rent: a.pdf")
}
