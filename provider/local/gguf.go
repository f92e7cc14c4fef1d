package local

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// A shape is the size of a model.
type shape struct {
	context    int   // the most tokens that it can take
	parameters int64 // 0 if the file does not tell
}

// readShape reads the header of a GGUF file.
func readShape(path string) (s shape, err error) {
	f, err := os.Open(path)
	if err != nil {
		return s, fmt.Errorf("cannot read the weights (%w); check the path", err)
	}
	defer f.Close()
	h := header{r: bufio.NewReader(io.LimitReader(f, 64<<20))}
	if h.text(4) == "GGUF" {
		s = h.shape()
	}
	if s.context == 0 {
		return s, fmt.Errorf("%q is not a language model in GGUF format; check the path, or download it again", path)
	}
	return s, nil
}

func (h *header) shape() (s shape) {
	h.skip(4) // the version
	tensors := h.uint(8)
	split := false
	for n := h.uint(8); n > 0 && h.err == nil; n-- {
		key := h.text(h.uint(8))
		kind := h.uint(4)
		switch {
		case isInteger(kind) && strings.HasSuffix(key, ".context_length") && s.context == 0:
			s.context = int(min(h.uint(widths[kind]), 1<<20))
		case isInteger(kind) && key == "split.count":
			split = h.uint(widths[kind]) > 1
		default:
			h.skipValue(kind)
		}
	}

	for ; tensors > 0 && h.err == nil; tensors-- {
		h.skip(h.uint(8)) // the name
		size := uint64(1)
		for dimensions := h.uint(4); dimensions > 0 && h.err == nil; dimensions-- {
			size *= h.uint(8)
		}
		h.skip(4 + 8) // the type and the offset
		s.parameters += int64(size)
	}
	if split || h.err != nil {
		s.parameters = 0
	}
	return s
}

// GGUF's types of value, apart from numbers.
const (
	ggufString = 8
	ggufArray  = 9
)

// widths gives the bytes of each type of number.
var widths = map[uint64]uint64{0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}

func isInteger(kind uint64) bool { return kind <= 5 || kind == 10 || kind == 11 }

var errHeader = errors.New("malformed header")

// A header reads GGUF metadata. After the first error it yields zeros.
type header struct {
	r   *bufio.Reader
	err error
}

func (h *header) text(size uint64) string {
	if size > 1<<16 {
		h.err = errHeader
	}
	if h.err != nil {
		return ""
	}
	b := make([]byte, size)
	_, h.err = io.ReadFull(h.r, b)
	return string(b)
}

func (h *header) uint(width uint64) uint64 {
	var b [8]byte
	text := h.text(width)
	if h.err == nil {
		copy(b[:], text)
	}
	return binary.LittleEndian.Uint64(b[:])
}

func (h *header) skip(size uint64) {
	if h.err == nil {
		_, h.err = h.r.Discard(int(min(size, 1<<30)))
	}
}

func (h *header) skipValue(kind uint64) {
	count := uint64(1)
	if kind == ggufArray {
		kind = h.uint(4)
		count = h.uint(8)
	}
	switch {
	case kind == ggufString:
		for ; count > 0 && h.err == nil; count-- {
			h.skip(h.uint(8))
		}
	case widths[kind] > 0:
		h.skip(min(count, 1<<30) * widths[kind])
	default:
		h.err = errHeader
	}
}
