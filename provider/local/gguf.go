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

// contextLength returns the most tokens that the model in a GGUF file can take.
func contextLength(path string) (int, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, fmt.Errorf("cannot read the weights (%w); check the path", err)
	}
	defer f.Close()
	h := header{r: bufio.NewReader(io.LimitReader(f, 64<<20))}
	if h.text(4) == "GGUF" {
		h.skip(4 + 8) // the version and the count of tensors
		for n := h.uint(8); n > 0 && h.err == nil; n-- {
			key, kind := h.text(h.uint(8)), h.uint(4)
			if !strings.HasSuffix(key, ".context_length") || !isInteger(kind) {
				h.skipValue(kind)
			} else if length := h.uint(widths[kind]); length > 0 {
				return int(min(length, 1<<20)), nil
			}
		}
	}
	return 0, fmt.Errorf("%q is not a language model in GGUF format; check the path, or download it again", path)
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
	if text := h.text(width); h.err == nil {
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
		kind, count = h.uint(4), h.uint(8)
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
