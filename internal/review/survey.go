package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/learn"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

// A survey is what a review keeps in memory of its run's results.
type survey struct {
	form  *form
	scope Scope
	rows  []rowInfo
	equal map[string][]int // the rows that have each key, in order
}

// rowInfo is what a review keeps of one row.
type rowInfo struct {
	key   string // see [rowKey]
	first int    // of the rows with this key
	text  string // its own cells, without the template, cut if they are long

	vote       string // with its unit; empty if the vote gave no short answer
	checksum   uint32 // of the result's answer, as in [store.Plan]
	confidence float64
	support    []learn.Support // only if the sheet can be taught

	known  string // its known answer
	column string // its label in the column under check
}

// rowKey returns what equal rows have in common, in any run: the hash of their
// question, with its attachments. Stored labels hold it, so it must never change.
func rowKey(q mirror.Question, row store.Row) string {
	if q.Text() != "" {
		return q.Hash()[:32]
	}
	row.Line = 0 // with no question, only the other cells tell rows apart
	sum := sha256.Sum256([]byte(marshal(row)))
	return hex.EncodeToString(sum[:16])
}

func keyOf(e store.Entry) string { return rowKey(run.QuestionOf(e.Item), e.Row) }

func checksum(answer string) uint32 { return crc32.ChecksumIEEE([]byte(answer)) }

// readRows reads every result into the survey, and puts the terms in canonical form.
func (r *Review) readRows(ctx context.Context) (err error) {
	r.form, err = newForm(r.part.Settings)
	if err != nil {
		return err
	}
	r.terms.Always, err = r.form.canonicalClasses(r.terms.Always)
	if err != nil {
		return err
	}

	r.rows = make([]rowInfo, r.part.Rows)
	for row := range r.rows {
		r.rows[row].first = row // of a run that is being continued, some may be missing
	}
	r.equal = map[string][]int{}
	wording, _ := prompt.ParseTemplate(r.part.Template) // the run has checked it
	ungraded := map[string]bool{}
	prose := 0
	for e, err := range r.st.Entries(ctx, r.run.ID, 0, store.Brief) {
		if err != nil {
			return err
		}
		r.addRow(e, wording)
		if isProse(e.Result) {
			prose++
		}
		if r.rows[e.Index].vote == "" {
			continue
		}

		if err := r.form.see(e.Result); err != nil {
			return err
		}
		for _, pointer := range slices.Concat(e.Result.Free, e.Result.TextFields) {
			ungraded[pointer] = true
		}
	}
	if 2*prose > r.part.Rows {
		return llm.Invalid("run %s holds prose, which cannot be reviewed, since nothing says when two texts differ; "+
			"ask for a short answer with --choices, --kind or --schema", r.run.ID)
	}

	r.scope = r.scopeOf(ungraded)
	if r.terms.Check == "" {
		return nil
	}
	return r.readColumn(ctx)
}

func (r *Review) addRow(e store.Entry, wording prompt.Template) {
	// The texts of all rows together stay within this, but each may have the least.
	const allTexts, leastText = 128 << 20, 512

	key := keyOf(e)
	r.equal[key] = append(r.equal[key], e.Index)
	info := rowInfo{
		key:        key,
		first:      r.equal[key][0],
		text:       cutMiddle(namesOf(e)+ownText(e.Text(), wording), max(allTexts/r.part.Rows, leastText)),
		checksum:   checksum(e.Result.WithUnit()),
		confidence: e.Result.Confidence,
		known:      e.Known,
	}
	if !isProse(e.Result) && e.Result.Error == "" {
		info.vote = e.Result.WithUnit()
	}
	if r.form.teachable() {
		info.support = supportOf(e.Result)
	}
	r.rows[e.Index] = info
}

// ownText returns a question without the texts of its template.
func ownText(question string, wording prompt.Template) string {
	var cells []string
	for _, text := range wording.Texts {
		if before, after, found := strings.Cut(question, strings.TrimSpace(text)); found {
			cells = append(cells, before)
			question = after
		}
	}
	return strings.TrimSpace(strings.Join(append(cells, question), "\n"))
}

// cutMiddle returns the start and the end of a text that is longer than size.
func cutMiddle(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size/2]+" … "+text[len(text)-size/2:], "")
}

// supportOf returns the largest shares that labels have of a vote.
func supportOf(r mirror.Result) []learn.Support {
	const most = 5

	var shares []learn.Support
	for label, p := range r.Probabilities {
		shares = append(shares, learn.Support{Label: label, Share: p})
	}
	if shares == nil {
		for _, v := range r.Votes {
			share := float64(v.Count) / float64(max(r.Samples, 1))
			shares = append(shares, learn.Support{Label: v.Answer, Share: share})
		}
	}
	slices.SortFunc(shares, func(a, b learn.Support) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Label, b.Label))
	})
	return slices.Clone(shares[:min(len(shares), most)])
}

// checksums returns those of the rows' votes, as they are now.
func (s *survey) checksums() []uint32 {
	sums := make([]uint32, len(s.rows))
	for row, info := range s.rows {
		sums[row] = info.checksum
	}
	return sums
}

// distinct returns rows without any that is equal to an earlier one of them.
func (s *survey) distinct(rows []int) []int {
	seen := make([]bool, len(s.rows))
	kept := make([]int, 0, len(rows))
	for _, row := range rows {
		if first := s.rows[row].first; !seen[first] {
			seen[first] = true
			kept = append(kept, row)
		}
	}
	return kept
}

// same reports whether two answers to a row are the same, as a vote would compare
// them. An empty one is the same as none.
func (r *Review) same(ctx context.Context, row int, a, b string) (bool, error) {
	switch {
	case a == "" || b == "":
		return false, nil
	case a == b || r.form.teachable(): // a label has one spelling
		return a == b, nil
	}

	e, err := r.entry(ctx, row)
	if err != nil {
		return false, err
	}
	e.Result = e.Result.WithAnswer(a)
	return r.form.same(e, b), nil
}
