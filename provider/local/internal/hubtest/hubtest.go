// Package hubtest is a stand-in for the Hugging Face hub, for tests.
package hubtest

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Commit is the commit of every repository.
const Commit = "0123456789abcdef0123456789abcdef01234567"

// A Hub serves files, and refuses all others with a 403.
type Hub struct {
	*httptest.Server
	// Files maps "ORG/REPO/FILE" to its content.
	Files map[string]string
	// Intercept, if set, sees each request once a file's headers are in place,
	// and reports whether it answered.
	Intercept func(http.ResponseWriter, *http.Request) bool
	// Cache is the cache's folder.
	Cache string
	// Requests counts all requests, and Downloads those for a file's content.
	Requests, Downloads atomic.Int64
}

// New starts a Hub, and points the HF_* variables at it and at an empty cache.
func New(t *testing.T, files map[string]string) *Hub {
	h := &Hub{Files: files, Cache: t.TempDir()}
	h.Server = httptest.NewServer(h)
	t.Cleanup(h.Close)
	t.Setenv("HF_ENDPOINT", h.URL)
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_CACHE", h.Cache)
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_OFFLINE"} {
		t.Setenv(name, "")
	}
	return h
}

// SHA256 returns the checksum of content.
func SHA256(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.Requests.Add(1)
	content, found := h.Files[strings.Replace(r.URL.Path[1:], "/resolve/main", "", 1)]
	if found {
		hash := SHA256(content)
		if strings.HasSuffix(r.URL.Path, ".json") {
			hash = fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
		}
		w.Header().Set("Etag", `"`+hash+`"`)
		w.Header().Set("X-Repo-Commit", Commit)
		if r.Method == http.MethodGet {
			h.Downloads.Add(1)
		}
	}
	if h.Intercept != nil && h.Intercept(w, r) {
		return
	}
	if found {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		return
	}
	var siblings []map[string]string
	for path := range h.Files {
		if name, ok := strings.CutPrefix("/api/models/"+path, r.URL.Path+"/"); ok {
			siblings = append(siblings, map[string]string{"rfilename": name})
		}
	}
	if siblings == nil {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"siblings": siblings})
}
