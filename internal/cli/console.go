package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/run"
)

// An app is one invocation's streams: data goes to out, and all else to err.
// It is the [run.Console] of the runner.
type app struct {
	in       io.Reader
	out, err *term.Screen

	warned   sync.Map
	download downloadBar
}

// runner returns a runner that answers in this process, with no limit on spending.
func (a *app) runner() *run.Runner { return &run.Runner{Console: a, Version: Version()} }

// Note tells the user something on standard error, in one line.
func (a *app) Note(message string) { a.err.Printf("%s\n", term.Line(message)) }

func (a *app) notef(format string, args ...any) { a.Note(fmt.Sprintf(format, args...)) }

// Warn prints each warning, unless it has been printed before.
func (a *app) Warn(warnings ...string) {
	for _, w := range warnings {
		if _, seen := a.warned.LoadOrStore(w, true); !seen {
			a.err.Printf("%s %s\n", a.err.Paint(term.Warn, "warning:"), term.Line(w))
		}
	}
}

// Progress shows how far some work has come, until stop is called.
func (a *app) Progress(status func() (share float64, text string)) (stop func()) {
	return a.err.Progress(status)
}

// Stdin returns a reader of standard input that fails once ctx ends, even while that blocks.
func (a *app) Stdin(ctx context.Context) io.Reader {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, a.in)
		writer.CloseWithError(err)
	}()
	return reader
}

// A downloadBar is the progress of the one file that is being downloaded.
type downloadBar struct {
	file string
	done atomic.Int64
	stop func() // nil while no bar shows
}

// Download shows how many bytes of a file have come, until done reaches total.
func (a *app) Download(file string, done, total int64) {
	bar := &a.download
	bar.done.Store(done)
	if bar.stop != nil && (file != bar.file || done >= total) {
		bar.stop()
		bar.stop = nil
	}
	if bar.stop != nil || done >= total {
		return
	}

	bar.file = file
	bar.stop = a.Progress(func() (float64, string) {
		done := bar.done.Load()
		text := fmt.Sprintf("%s: %s of %s MB", term.Line(file), term.Int(done/1e6), term.Int(total/1e6))
		return float64(done) / float64(total), text
	})
}
