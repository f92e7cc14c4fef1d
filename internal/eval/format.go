package eval

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/cli/term"
)

// texts returns the header and the rows, with every text escaped and the best
// figures marked.
func (t *Table) texts(escape, mark func(string) string) [][]string {
	var lines [][]string
	for _, row := range append([][]Cell{cells(t.Header...)}, t.Rows...) {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = escape(term.Line(cell.Text))
			if cell.Best {
				line[i] = mark(line[i])
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// WriteText writes the tables for a terminal, and the verdict last, where it stays in view.
func (ev *Evaluation) WriteText(s *term.Screen, tables []*Table) error {
	bold := func(text string) string { return s.Paint(term.Bold, text) }
	s.Printf("%s\n\n", bold(term.Line(ev.Subject())))
	for _, t := range tables {
		var figures []int
		for i := t.Labels; i < len(t.Header); i++ {
			figures = append(figures, i)
		}
		lines := t.texts(term.Line, bold)
		s.Printf("%s\n%s", bold(t.Title), s.Table(lines[0], lines[1:], figures...))
		for _, note := range t.Notes {
			s.Printf("%s\n", s.Paint(term.Faint, term.Line(note)))
		}
		s.Printf("\n")
	}
	for _, sentence := range ev.Verdict {
		s.Printf("%s\n", term.Line(sentence))
	}
	return s.Err()
}

// markdownSyntax matches what Markdown, with GitHub's additions, could take for markup.
var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$#]")

func markdown(text string) string { return markdownSyntax.ReplaceAllString(term.Line(text), `\$0`) }

// WriteMarkdown writes the verdict, the warnings and the tables.
func (ev *Evaluation) WriteMarkdown(w io.Writer, tables []*Table) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n%s\n", markdown(ev.Subject()), markdown(strings.Join(ev.Verdict, " ")))
	for _, warning := range ev.Warnings {
		fmt.Fprintf(&b, "\n> Warning: %s\n", markdown(warning))
	}
	for _, t := range tables {
		fmt.Fprintf(&b, "\n### %s\n\n", markdown(t.Title))
		lines := t.texts(markdown, func(text string) string { return "**" + text + "**" })
		left := slices.Repeat([]string{"---"}, t.Labels)
		right := slices.Repeat([]string{"--:"}, len(t.Header)-t.Labels)
		for _, line := range slices.Insert(lines, 1, append(left, right...)) {
			fmt.Fprintf(&b, "| %s |\n", strings.Join(line, " | "))
		}
		if len(t.Notes) > 0 {
			fmt.Fprintf(&b, "\n%s\n", markdown(strings.Join(t.Notes, " ")))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// latex escapes text. After a row's \\, a bare [ or * would be read as its argument.
var latex = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `$\sim$`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`,
).Replace

// floatRows is how many rows fit on a page. A float does not break, and loses the rest.
const floatRows = 40

// latexFloat takes a caption, the columns, the header and the rows. It shrinks to the line if it is wider.
const latexFloat = `
\begin{table}
\centering
\small
\setlength{\tabcolsep}{4pt}
\caption{%s}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{%s}
\toprule
%s\midrule
%s\bottomrule
\end{tabular}}
\end{table}
`

// WriteLaTeX writes the tables as floats that need the packages booktabs and graphicx.
func (ev *Evaluation) WriteLaTeX(w io.Writer, tables []*Table) error {
	var b strings.Builder
	b.WriteString("% Needs \\usepackage{booktabs,graphicx}.\n")
	for _, warning := range ev.Warnings {
		fmt.Fprintf(&b, "%% Warning: %s\n", latex(term.Line(warning)))
	}

	for _, t := range tables {
		caption := fmt.Sprintf("%s: %s. %s", t.Title, ev.Subject(), strings.Join(t.Notes, " "))
		columns := strings.Repeat("l", t.Labels) + strings.Repeat("r", len(t.Header)-t.Labels)
		var lines []string
		for _, line := range t.texts(latex, func(text string) string { return `\textbf{` + text + `}` }) {
			lines = append(lines, strings.Join(line, " & ")+" \\\\\n")
		}

		header, rows := lines[0], lines[1:]
		for from := 0; from == 0 || from < len(rows); from += floatRows {
			page := rows[from:min(from+floatRows, len(rows))]
			fmt.Fprintf(&b, latexFloat, latex(term.Line(caption)), columns, header, strings.Join(page, ""))
			caption = t.Title + ", continued."
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
