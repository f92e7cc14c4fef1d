package table

import (
	"bytes"

	"golang.org/x/text/transform"
)

// fromPython respells the floats that Python writes and JSON lacks, as they are
// read from Parquet.
type fromPython struct {
	transform.NopResetter
	quoted, escaped bool
}

// pythonFloats are those floats, by their first bytes.
var pythonFloats = map[byte]struct{ python, json string }{
	'N': {"NaN", "null"},
	'I': {"Infinity", `"+Inf"`},
	'-': {"-Infinity", `"-Inf"`},
}

// Transform implements [transform.Transformer].
func (p *fromPython) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const longest = len("-Infinity")
	for nSrc < len(src) {
		c := src[nSrc]
		switch {
		case len(dst)-nDst < longest:
			return nDst, nSrc, transform.ErrShortDst
		case p.escaped:
			p.escaped = false
		case c == '"':
			p.quoted = !p.quoted
		case p.quoted:
			p.escaped = c == '\\'
		case c != 'N' && c != 'I' && c != '-':
		case len(src)-nSrc < longest && !atEOF:
			return nDst, nSrc, transform.ErrShortSrc
		case bytes.HasPrefix(src[nSrc:], []byte(pythonFloats[c].python)):
			nDst += copy(dst[nDst:], pythonFloats[c].json)
			nSrc += len(pythonFloats[c].python)
			continue
		}
		dst[nDst] = c
		nDst++
		nSrc++
	}
	return nDst, nSrc, nil
}
