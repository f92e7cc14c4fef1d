package testset

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/testenv"
)

const rows = `{"question": "What is 2 plus 3?", "answer": "#### 5"}` + "\n"

var sums = Set{Name: "sums", Folder: "Sums", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(rows)))}

func serve(t *testing.T, handler http.HandlerFunc) string {
	mux := http.NewServeMux()
	mux.Handle("GET /Sums/test.jsonl", handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFetchDownloadsOnceAndMendsTheCache(t *testing.T) {
	var requests atomic.Int32
	origin, cache := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, rows)
	}), t.TempDir()+"/new"
	fetch := func(wantRequests int32) string {
		t.Helper()
		path, err := sums.Fetch(t.Context(), origin, cache, func(string) {})
		if data, _ := os.ReadFile(path); err != nil || string(data) != rows || requests.Load() != wantRequests {
			t.Fatalf("got %q and %v after %d requests, want %d", data, err, requests.Load(), wantRequests)
		}
		return path
	}
	fetch(1)
	if err := os.WriteFile(fetch(1), []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	fetch(2)
}

func TestFetchKeepsNothingDoubtful(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"SHA-256": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, rows+rows) },
		"404":     http.NotFound,
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "999")
			_, _ = io.WriteString(w, rows)
		},
	} {
		cache := t.TempDir()
		_, err := sums.Fetch(t.Context(), serve(t, handler), cache, func(string) {})
		if left, _ := os.ReadDir(cache); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and the files %v, want an error with %q and none", err, left, want)
		}
	}
}

func TestTheSetsAreAsPinned(t *testing.T) {
	dir := testenv.Shared(t, "data/benchmarks")
	for _, s := range All {
		path, err := s.In(dir)
		if err != nil || !s.Matches(path) {
			t.Fatalf("%s does not match: %v", s.Name, err)
		}
		set, err := dataset.Open(path, nil, dataset.Options{Format: answer.Format{Kind: s.Kind}, NeedKnown: true})
		if err != nil {
			t.Fatal(err)
		}
		set.Close()
		if set.Known < s.Split {
			t.Errorf("%s has %d known answers, too few for its split of %d", s.Name, set.Known, s.Split)
		}
	}
}
