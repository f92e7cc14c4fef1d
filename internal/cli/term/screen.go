// Package term writes for people: with colour and live progress on a terminal,
// and plainly anywhere else.
package term

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	xterm "golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// A Screen is standard output or standard error. It is safe for concurrent use.
// It prints what it is given: pass outside text through [Clean] first.
type Screen struct {
	w        io.Writer
	terminal bool
	styled   bool

	mu   sync.Mutex
	live io.Writer // takes lines while a progress bar is drawn below them
	err  error
}

// NewScreen returns a Screen that writes to w.
func NewScreen(w io.Writer) *Screen {
	s := &Screen{w: w, terminal: IsTerminal(w)}
	s.styled = s.terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if s.styled {
		lipgloss.EnableLegacyWindowsANSI(w.(*os.File))
	}
	return s
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(f.Fd()))
}

// Write implements [io.Writer].
func (s *Screen) Write(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live != nil {
		return s.live.Write(p)
	}
	n, err = s.w.Write(p)
	if s.err == nil {
		s.err = err
	}
	return n, err
}

// Err returns the first error met in writing.
func (s *Screen) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Printf writes formatted text. A failure is kept for [Screen.Err].
func (s *Screen) Printf(format string, args ...any) { _, _ = fmt.Fprintf(s, format, args...) }

// Data returns a writer for text that programs read. It leaves the text as it
// is, unless it goes to a terminal and could steer it.
func (s *Screen) Data() io.Writer {
	if !s.terminal {
		return s
	}
	return transform.NewWriter(s, runes.Map(func(r rune) rune {
		if steers(r) {
			return unicode.ReplacementChar
		}
		return r
	}))
}

// JSON writes v as JSON: indented on a terminal, and otherwise on one line.
func (s *Screen) JSON(v any) error {
	enc := json.NewEncoder(s.Data())
	enc.SetEscapeHTML(false)
	if s.terminal {
		enc.SetIndent("", "  ")
	}
	return enc.Encode(v)
}

// A Style is a way to set text apart.
type Style struct{ style lipgloss.Style }

// The styles. They use the terminal's own colours, to suit any theme.
var (
	Bold  = Style{lipgloss.NewStyle().Bold(true)}
	Faint = Style{lipgloss.NewStyle().Faint(true)}
	Good  = Style{lipgloss.NewStyle().Foreground(lipgloss.Green)}
	Warn  = Style{lipgloss.NewStyle().Foreground(lipgloss.Yellow)}
	Bad   = Style{lipgloss.NewStyle().Foreground(lipgloss.Red)}
)

// Paint returns text in a style, if the screen shows styles.
func (s *Screen) Paint(style Style, text string) string {
	if !s.styled {
		return text
	}
	lines := strings.Split(text, "\n") // or each would be padded to the longest
	for i, line := range lines {
		lines[i] = style.style.Render(line)
	}
	return strings.Join(lines, "\n")
}

// Bar returns a bar that fills a share of width columns, and at least one
// unless the share is 0.
func (s *Screen) Bar(share float64, width int) string {
	block := "#"
	if s.styled {
		block = "█"
	}
	return strings.Repeat(block, int(math.Ceil(share*float64(width))))
}

// Table returns rows in aligned columns under an optional header. The columns
// listed in right are aligned to the right.
func (s *Screen) Table(header []string, rows [][]string, right ...int) string {
	t := table.New().Headers(header...).Rows(rows...).Wrap(false).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).
		BorderColumn(false).BorderHeader(false).
		StyleFunc(func(row, column int) lipgloss.Style {
			style := lipgloss.NewStyle().PaddingRight(2).Bold(s.styled && row == table.HeaderRow)
			if slices.Contains(right, column) {
				return style.Align(lipgloss.Right)
			}
			return style
		})
	var b strings.Builder
	for line := range strings.Lines(t.String()) {
		b.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return b.String()
}
