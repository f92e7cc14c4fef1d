package run

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/provider"
)

// answerRows answers 1,000 rows, 4 at once and a second each, of which those that the fault hits fail.
func answerRows(t *testing.T, fault error, hits func(row int) bool) (done, failed int, err error) {
	t.Helper()
	config := mirror.Config{
		Settings: mirror.Settings{Method: mirror.MethodCoT},
		Model: mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
			row, _ := strconv.Atoi(req.Question)
			if hits(row) {
				time.Sleep(time.Millisecond)
				return mirror.Reply{}, fault
			}
			select {
			case <-time.After(time.Second):
				return mirror.Reply{Text: "1"}, nil
			case <-ctx.Done():
				return mirror.Reply{}, ctx.Err()
			}
		}),
	}
	items := func(yield func(dataset.Item, error) bool) {
		for i := range 1000 {
			if !yield(dataset.Item{Index: i, Question: mirror.NewQuestion(strconv.Itoa(i))}, nil) {
				return
			}
		}
	}
	var entries, failures atomic.Int64
	err = Answer(t.Context(), []Batch{{items, config}}, 4, func(e store.Entry) error {
		entries.Add(1)
		if e.Result.Error != "" {
			failures.Add(1)
		}
		return nil
	})
	return int(entries.Load()), int(failures.Load()), err
}

func TestAnswer(t *testing.T) {
	overloaded := &provider.Error{Message: "overloaded", Retryable: true}
	refused := &provider.Error{Message: "refused"}
	even := func(row int) bool { return row%2 == 0 }
	only7 := func(row int) bool { return row == 7 }
	from := func(first int) func(int) bool {
		return func(row int) bool { return row >= first }
	}

	for _, c := range []struct {
		name         string
		fault        error
		hits         func(row int) bool
		done, failed int
		err          string
	}{
		{"failing rows are marked", overloaded, even, 1000, 500, ""},
		{"rows at fault are no outage", refused, from(10), 1000, 990, ""},
		{"unless none is ever answered", refused, from(0), 99, 99, "100 rows in a row have failed: refused"},
		{"an outage ends the run", overloaded, from(0), 99, 99, "100 rows in a row have failed: overloaded"},
		{"a fatal error cancels the calls in flight", mirror.ErrFatal, only7, 4, 0, mirror.ErrFatal.Error()},
		{"a spending limit lets them finish", limit.ErrSpent, from(7), 7, 0, limit.ErrSpent.Error()},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				done, failed, err := answerRows(t, c.fault, c.hits)
				sameError := err == nil
				if c.err != "" {
					sameError = err != nil && strings.Contains(err.Error(), c.err)
				}
				if done != c.done || failed != c.failed || !sameError {
					t.Errorf("%d done, %d failed, error %v; want %d, %d, %q",
						done, failed, err, c.done, c.failed, c.err)
				}
			})
		})
	}
}

func TestAnswerGoesQuestionByQuestion(t *testing.T) {
	config := mirror.Config{
		Settings: mirror.Settings{Method: mirror.MethodCoT},
		Model: mirror.ModelFunc(func(context.Context, mirror.Request) (mirror.Reply, error) {
			return mirror.Reply{Text: "1"}, nil
		}),
	}
	part := func(rows int) Batch {
		return Batch{Config: config, Items: func(yield func(dataset.Item, error) bool) {
			for i := range rows {
				if !yield(dataset.Item{Index: i, Question: mirror.NewQuestion("q")}, nil) {
					return
				}
			}
		}}
	}
	var order string
	err := Answer(t.Context(), []Batch{part(2), part(1), part(3)}, 1, func(e store.Entry) error {
		order += string(rune('a'+e.Part)) + strconv.Itoa(e.Index) + " "
		return nil
	})
	if want := "a0 b0 c0 a1 c1 c2 "; err != nil || order != want {
		t.Errorf("got %q, %v; want %q", order, err, want)
	}
}
