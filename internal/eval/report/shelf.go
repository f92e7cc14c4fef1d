package report

import (
	"encoding/json"
	"slices"
)

// A traceShelf keeps the traces of the lowest ranks, and within a rank the
// earliest, that fit in its room.
type traceShelf struct {
	room, size int
	kept       [ranks][]shelved
	closed     int // how many of the last ranks have lost a trace, and take no more
}

type shelved struct {
	index int
	trace json.RawMessage
}

func (t *traceShelf) wants(rank int) bool { return rank < ranks-t.closed }

func (t *traceShelf) put(rank, index int, trace json.RawMessage) {
	if len(trace) > t.room {
		return // it would push out all others, and then go itself
	}
	t.kept[rank] = append(t.kept[rank], shelved{index: index, trace: trace})
	t.size += len(trace)

	last := ranks - 1
	for t.size > t.room {
		n := len(t.kept[last])
		if n == 0 {
			last--
			continue
		}
		t.size -= len(t.kept[last][n-1].trace)
		t.kept[last] = slices.Delete(t.kept[last], n-1, n)
		t.closed = max(t.closed, ranks-last)
	}
}

func (t *traceShelf) byRow() map[int]json.RawMessage {
	traces := map[int]json.RawMessage{}
	for _, s := range slices.Concat(t.kept[:]...) {
		traces[s.index] = s.trace
	}
	return traces
}
