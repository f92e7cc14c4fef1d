package dataset

import (
	"bufio"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/table"
)

// A source gives a set its rows. It need not be a table: anything that can give
// rows with named columns will do.
type source interface {
	// Next returns the next row, or io.EOF after the last.
	Next() (table.Row, error)
	// Describe returns the layout of the rows so far, and what the user should be told.
	Describe() (layout table.Layout, notes []string)
	// Place names a row's Line for a message, as in "line 3".
	Place(line int) string
}

type tableSource struct{ *table.Reader }

func (t tableSource) Describe() (table.Layout, []string) { return t.Layout, t.Notes }

// sampleRows is how many rows show what a column holds.
const sampleRows = 20

// load copies the source's rows to the spool.
func (s *Set) load() error {
	hash := sha256.New()
	for s.opt.Limit <= 0 || s.Len < s.opt.Limit {
		row, err := s.in.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if err := s.spool.add(row); err != nil {
			return err
		}

		if s.Len < sampleRows {
			s.sample = append(s.sample, row)
		}
		s.Len++
		fmt.Fprintf(hash, "%d %d %s", len(row.Cells), len(row.Object), row.Object)
		for _, c := range row.Cells {
			fmt.Fprintf(hash, "%s %q %d %s", c.Kind, c.Format, len(c.Text), c.Text)
		}
		for _, d := range row.Documents {
			fmt.Fprintf(hash, "%s %q %d %s", d.SHA256, d.Fault, len(d.Text), d.Text)
		}
	}

	s.Layout, s.Notes = s.in.Describe()
	if s.Len == 0 {
		return s.errNoRows()
	}
	if s.Len == s.opt.Limit {
		s.Limit = s.Len
	}
	fmt.Fprintf(hash, "%q", s.Layout.Columns)
	s.Digest = hex.EncodeToString(hash.Sum(nil))
	return s.spool.out.Flush()
}

// addToDigest makes the digest depend on something beside the rows that changes
// what they say.
func (s *Set) addToDigest(meaning any) {
	sum := sha256.Sum256(fmt.Append(nil, s.Digest, meaning))
	s.Digest = hex.EncodeToString(sum[:])
}

func (s *Set) errNoRows() error {
	if s.info != nil && s.info.IsDir() {
		return fmt.Errorf("%s has no documents in it; name a folder that has some, or a table", s.title)
	}
	columns := s.Layout.Columns
	if len(columns) == 0 || slices.Equal(columns, []string{table.LineColumn}) {
		return fmt.Errorf("%s has no rows; give it a question on each line", s.title)
	}
	return fmt.Errorf("%s has a header (%s) and no rows below it; if that is a row, name the columns with --columns",
		s.title, quoted(columns))
}

// A spool keeps rows on disk, so that they are parsed once and take no memory.
type spool struct {
	file    atomicfile.Scratch
	out     *bufio.Writer
	encoder *gob.Encoder
	count   int
}

func newSpool() (*spool, error) {
	file, err := atomicfile.NewScratch()
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	return &spool{file: file, out: out, encoder: gob.NewEncoder(out)}, nil
}

func (s *spool) add(row table.Row) error {
	s.count++
	return s.encoder.Encode(row)
}

// rows iterates over the rows, once they are flushed. It is safe for concurrent use.
func (s *spool) rows() iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		decoder := gob.NewDecoder(bufio.NewReaderSize(io.NewSectionReader(s.file, 0, math.MaxInt64), 64<<10))
		for range s.count {
			var row table.Row
			err := decoder.Decode(&row)
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}
