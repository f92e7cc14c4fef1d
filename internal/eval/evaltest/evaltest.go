// Package evaltest makes runs in memory, from scripted replies, for tests.
package evaltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/vote"
)

// A Question is a row with the replies that it gets. Asked to compare two, its model finds them unlike.
type Question struct {
	Text, Known string
	// Replies holds the answers by index, between spaces: "?" is a reply with none, "…" one that is
	// cut off, and "!" a call that fails. Guided, if set, holds those under a checklist.
	Replies, Guided string
	// Reasoning goes before each answer, and Reflection is every reflection, or "!" if they fail.
	Reasoning, Reflection string
}

func (q Question) complete(_ context.Context, req mirror.Request) (mirror.Reply, error) {
	var given string
	switch req.Purpose {
	case mirror.PurposeSample:
		given = strings.Fields(q.Replies)[req.Index]
	case mirror.PurposeGuided:
		given = strings.Fields(cmp.Or(q.Guided, q.Replies))[req.Index]
	case mirror.PurposeReflect:
		given = q.Reflection
	case mirror.PurposeCompare:
		given = "no"
	default:
		return mirror.Reply{}, errors.ErrUnsupported
	}

	reply := mirror.Reply{InputTokens: 30, OutputTokens: 10}
	switch {
	case given == "!":
		return mirror.Reply{}, errors.New("no reply")
	case given == "…":
		reply.Unfinished = "length"
	case req.Purpose == mirror.PurposeReflect || req.Purpose == mirror.PurposeCompare:
		reply.Text = given
	case given != "?":
		reply.Text = q.Reasoning + "So the answer is " + given
	}
	return reply, nil
}

// A Run is a stored run and its entries.
type Run struct {
	store.Run
	Entries [][]store.Entry // by part
}

// Add answers the questions as one more part. Unless the settings say otherwise,
// its votes do not stop early.
func (r *Run) Add(tb testing.TB, data, model string, settings mirror.Settings, questions []Question) {
	tb.Helper()
	settings.Stop = cmp.Or(settings.Stop, vote.Never)
	reader, err := answer.NewReader(settings.Format)
	if err != nil {
		tb.Fatal(err)
	}

	var entries []store.Entry
	for i, q := range questions {
		solver, err := mirror.New(mirror.Config{Model: mirror.ModelFunc(q.complete), Settings: settings, Trace: true})
		if err != nil {
			tb.Fatal(err)
		}
		settings = solver.Settings()
		known, _ := reader.Known(q.Text, q.Known) // a row may have none
		item := dataset.Item{Index: i, Question: mirror.NewQuestion(q.Text), Known: known}
		entry, _ := run.AnswerRow(tb.Context(), solver, run.Row{Part: len(r.Parts), Item: item}) // a row may fail
		entries = append(entries, entry)
	}

	task := store.Task{Label: labelOf(settings), Settings: settings, Models: []calibrate.Source{{Name: model}}}
	r.ID = "0123abcd"
	r.Entries = append(r.Entries, entries)
	r.Parts = append(r.Parts, store.Part{Dataset: data, Digest: data, Rows: len(questions), Task: task})
}

func labelOf(settings mirror.Settings) string {
	if settings.Method == mirror.MethodCoT {
		return "cot"
	}
	label := fmt.Sprintf("%s@%d", settings.Method, settings.Samples)
	if settings.Stop != vote.Never {
		label += ",stop=" + string(settings.Stop)
	}
	return label
}

// Source yields the entries as a store would.
func (r *Run) Source(part int, detail store.Detail) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for _, e := range r.Entries[part] {
			if detail == store.Brief {
				e.Result.Trace = nil
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}

// CoT is the settings of one reply.
var CoT = mirror.Settings{Method: mirror.MethodCoT}

// Self returns the settings of a plain vote of n.
func Self(n int) mirror.Settings { return mirror.Settings{Method: mirror.MethodSelf, Samples: n} }

// Mirror returns the settings of a vote of n that reflects after each dissent.
func Mirror(n int) mirror.Settings {
	return mirror.Settings{Method: mirror.MethodMirror, Samples: n, Wave: 1}
}
