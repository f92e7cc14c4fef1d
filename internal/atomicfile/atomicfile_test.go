package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(path, text string) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// want checks the content of path and the number of files in its folder.
func want(t *testing.T, path, text string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != text {
		t.Errorf("content = %q, %v; want %q", got, err, text)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != files {
		t.Errorf("folder holds %v; want %d files", entries, files)
	}
}

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes, links and descriptors")
	}
}

func TestReplacesOnlyOnCommit(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("é", 120))
	must(t, put(path, "old"))
	failed := errors.New("failed")
	err := Write(path, func(w io.Writer) error {
		fmt.Fprint(w, "half")
		want(t, path, "old", 2)
		return failed
	})
	if !errors.Is(err, failed) {
		t.Errorf("err = %v", err)
	}
	want(t, path, "old", 1)
	must(t, put(path, "new"))
	want(t, path, "new", 1)
}

func TestFailedWriteIsNeverCommitted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	must(t, put(path, "old"))
	err := Write(path, func(w io.Writer) error {
		w.(*File).f.Close()
		fmt.Fprint(w, "lost")
		return nil
	})
	if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
		t.Errorf("err = %v", err)
	}
	want(t, path, "old", 1)
}

func TestBadTargetsFailAtOnce(t *testing.T) {
	dir := t.TempDir()
	reasons := map[string]string{dir: "cannot write", filepath.Join(dir, "no", "out"): "create the folder"}
	for path, text := range reasons {
		if _, err := Create(path); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("Create(%s): %v; want %q", path, err, text)
		}
	}
}

func TestKeepsLinkAndMode(t *testing.T) {
	needUnix(t)
	target := filepath.Join(t.TempDir(), "target")
	link := filepath.Join(t.TempDir(), "link")
	relative, err := filepath.Rel(filepath.Dir(link), target)
	must(t, err)
	must(t, os.Symlink(relative, link))
	must(t, put(link, "through a link to nothing"))
	must(t, os.Chmod(target, 0o660))
	must(t, put(link, "new"))
	want(t, target, "new", 1)
	if info, _ := os.Stat(target); info.Mode() != 0o660 {
		t.Errorf("mode = %v", info.Mode())
	}
}

func TestWritesPipeDirectly(t *testing.T) {
	needUnix(t)
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	must(t, put(fmt.Sprintf("/dev/fd/%d", w.Fd()), "text"))
	w.Close()
	if got, _ := io.ReadAll(r); string(got) != "text" {
		t.Errorf("read %q", got)
	}
}

func TestSweepsLeftoversOfTheDeadOnly(t *testing.T) {
	if path := os.Getenv("ATOMICFILE_HOLD"); path != "" {
		f, err := Create(path)
		must(t, err)
		defer f.Close()
		fmt.Println("holding")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	path := filepath.Join(t.TempDir(), "out")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "ATOMICFILE_HOLD="+path)
	in, err := child.StdinPipe()
	must(t, err)
	defer in.Close()
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)

	must(t, put(path, "one"))
	want(t, path, "one", 2)
	must(t, child.Process.Kill())
	_ = child.Wait()
	must(t, put(path, "two"))
	want(t, path, "two", 1)
}
