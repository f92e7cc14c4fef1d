package hub

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirror/mirror/provider/local/internal/hubtest"
)

const repo, file = "org/repo", "model.gguf"

var content = strings.Repeat("0123456789", 100)

func newHub(t *testing.T) *hubtest.Hub {
	return hubtest.New(t, map[string]string{repo + "/" + file: content, repo + "/config.json": "{}"})
}

func newClient(t *testing.T) *Client {
	t.Helper()
	c, err := FromEnv()
	if err != nil {
		t.Fatal(err)
	}
	c.pause = time.Millisecond
	return c
}

func mustFetch(t *testing.T, c *Client) {
	t.Helper()
	f, err := c.Fetch(t.Context(), repo, file)
	if got, _ := os.ReadFile(f.Path); err != nil || string(got) != content || f.SHA256 != hubtest.SHA256(content) {
		t.Errorf("Fetch = %+v with %d bytes, %v", f, len(got), err)
	}
}

func mustFail(t *testing.T, c *Client, want string) error {
	t.Helper()
	_, err := c.Fetch(t.Context(), repo, file)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want %q", err, want)
	}
	if _, ok := c.Cached(repo, file); ok {
		t.Error("a failed download is in the cache")
	}
	return err
}

// onGet makes handle answer the downloads.
func onGet(h *hubtest.Hub, handle http.HandlerFunc) {
	h.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			handle(w, r)
		}
		return r.Method == http.MethodGet
	}
}

func TestFetchFillsTheUsualCache(t *testing.T) {
	h := newHub(t)
	c := newClient(t)
	var last [2]int64
	c.Progress = func(_ string, done, total int64) { last = [2]int64{done, total} }
	mustFetch(t, c)
	if f, err := c.Fetch(t.Context(), repo, "config.json"); err != nil || f.SHA256 != "" {
		t.Errorf("a file under git's hash: %+v, %v", f, err)
	}
	if last != [2]int64{1000, 1000} {
		t.Errorf("last progress = %v", last)
	}
	for path, want := range map[string]string{
		"refs/main":                                hubtest.Commit,
		"blobs/" + hubtest.SHA256(content):         content,
		"snapshots/" + hubtest.Commit + "/" + file: content,
	} {
		if got, err := os.ReadFile(filepath.Join(h.Cache, "models--org--repo", path)); string(got) != want {
			t.Errorf("%s: %d bytes, %v", path, len(got), err)
		}
	}
	before := h.Requests.Load()
	mustFetch(t, c)
	if h.Requests.Load() != before {
		t.Error("a cached file cost a request")
	}
}

func TestResume(t *testing.T) {
	for name, test := range map[string]struct {
		part        string
		ignoreRange bool
		ranges      []string
	}{
		"from the part":      {content[:400], false, []string{"bytes=400-"}},
		"200 for 206":        {content[:400], true, []string{"bytes=400-"}},
		"whole but unnamed":  {content, false, nil},
		"the part is spoilt": {"xxxx", false, []string{"bytes=4-", ""}},
		"the part is long":   {content + "x", false, []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			c := newClient(t)
			part := c.path(repo, "blobs", hubtest.SHA256(content)+".incomplete")
			made := os.MkdirAll(filepath.Dir(part), 0o755)
			if err := errors.Join(made, os.WriteFile(part, []byte(test.part), 0o644)); err != nil {
				t.Fatal(err)
			}
			var ranges []string
			onGet(h, func(w http.ResponseWriter, r *http.Request) {
				ranges = append(ranges, r.Header.Get("Range"))
				if test.ignoreRange {
					r.Header.Del("Range")
				}
				http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
			})
			mustFetch(t, c)
			if !slices.Equal(ranges, test.ranges) {
				t.Errorf("ranges = %q, want %q", ranges, test.ranges)
			}
		})
	}
}

func TestBrokenConnectionsAreRetriedWhileTheyGain(t *testing.T) {
	h := newHub(t)
	c := newClient(t)
	onGet(h, func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(strings.Trim(r.Header.Get("Range"), "bytes=-"))
		w.Header().Set("Content-Length", strconv.Itoa(len(content)-from))
		w.WriteHeader(http.StatusPartialContent)
		_, _ = io.WriteString(w, content[from:from+100])
	})
	mustFetch(t, c)
	if n := h.Downloads.Load(); n != 10 {
		t.Errorf("%d downloads, want 10", n)
	}
}

func TestFailures(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for name, test := range map[string]struct {
		handle  http.HandlerFunc
		want    string
		refusal bool
	}{
		"bad hash": {
			func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content[1:]+"x") }, "checksum",
			false,
		},
		"short": {
			func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "x") }, "check the network", false,
		},
		"silent":  {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "no answer in time", false},
		"busy":    {status(http.StatusServiceUnavailable), "HTTP 503", false},
		"gated":   {status(http.StatusUnauthorized), "HF_TOKEN", true},
		"missing": {status(http.StatusNotFound), "check the name", true},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			c := newClient(t)
			if name == "silent" {
				c.stall = 20 * time.Millisecond
			}
			onGet(h, test.handle)
			if _, refusal := errors.AsType[*Refusal](mustFail(t, c, test.want)); refusal != test.refusal {
				t.Errorf("refusal = %v", refusal)
			}
		})
	}
}

func TestEveryRequestOutlastsARateLimit(t *testing.T) {
	h := newHub(t)
	c := newClient(t)
	h.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		limited := h.Requests.Load()%3 != 0
		if limited {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return limited
	}
	if names, err := c.List(t.Context(), repo); len(names) != 2 {
		t.Errorf("List = %q, %v", names, err)
	}
	mustFetch(t, c)
	if n := h.Requests.Load(); n != 9 {
		t.Errorf("%d requests, want three each for the list, the checksum and the content", n)
	}
}

func TestWaitsAsLongAsTheHubSays(t *testing.T) {
	for _, test := range []struct{ rateLimit, retryAfter, notice, failure string }{
		{`"api";r=0;t=55`, "7", "waiting 55s", "canceled"},
		{`"api";r=40;t=55`, "7", "waiting 7s", "canceled"},
		{"", "120", "waiting 2m0s", "canceled"},
		{"", "3600", "", "try again in 1h0m0s, or set HF_TOKEN"},
	} {
		h := newHub(t)
		c := newClient(t)
		h.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("RateLimit", test.rateLimit)
			w.Header().Set("Retry-After", test.retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		ctx, cancel := context.WithCancel(t.Context())
		var notice string
		c.Notify = func(message string) { notice = message; time.AfterFunc(30*c.pause, cancel) }
		_, err := c.List(ctx, repo)
		cancel()
		failed := err != nil && strings.Contains(err.Error(), test.failure)
		if n := h.Requests.Load(); n != 1 || !strings.Contains(notice, test.notice) || !failed {
			t.Errorf("%+v: %d requests, %q, %v", test, n, notice, err)
		}
	}
}

func TestCancelKeepsThePart(t *testing.T) {
	h := newHub(t)
	c := newClient(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.Progress = func(string, int64, int64) { cancel() }
	onGet(h, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, content[:400])
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if _, err := c.Fetch(ctx, repo, file); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	partPath := c.path(repo, "blobs", hubtest.SHA256(content)+".incomplete")
	if part, _ := os.ReadFile(partPath); string(part) != content[:400] {
		t.Errorf("the part has %d bytes", len(part))
	}
}

func TestOffline(t *testing.T) {
	h := newHub(t)
	online := newClient(t)
	t.Setenv("HF_HUB_OFFLINE", "1")
	offline := newClient(t)
	_ = mustFail(t, offline, "HF_HUB_OFFLINE")
	if h.Requests.Load() != 0 {
		t.Error("a request was sent")
	}
	mustFetch(t, online)
	h.Close()
	mustFetch(t, offline)
	if names, err := offline.List(t.Context(), repo); !slices.Equal(names, []string{file}) {
		t.Errorf("List = %q, %v", names, err)
	}
}

func TestTokenStaysWithTheHub(t *testing.T) {
	h := newHub(t)
	if err := os.WriteFile(filepath.Join(os.Getenv("HF_HOME"), "token"), []byte("secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the file host got the token")
		}
		_, _ = io.WriteString(w, content)
	}))
	defer files.Close()
	h.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if got := r.Header.Get("Authorization"); got != "Bearer secret" {
			t.Errorf("the hub got %q", got)
		}
		w.Header().Set("X-Linked-Etag", w.Header().Get("Etag"))
		w.Header().Set("X-Linked-Size", "1000")
		w.Header().Del("Etag")
		http.Redirect(w, r, files.URL, http.StatusFound)
		return true
	}
	mustFetch(t, newClient(t))
}

func TestNamesStayInTheCache(t *testing.T) {
	h := newHub(t)
	c := newClient(t)
	for _, name := range []string{"../x", "/x", "a/../../x", `a\b`, "", "x\x1b[0m"} {
		h.Files[repo+"/"+name] = "x"
		if CheckFile(name) == nil || CheckRepo(name) == nil {
			t.Errorf("%q passes as a name", name)
		}
	}
	if names, err := c.List(t.Context(), repo); len(names) != 2 {
		t.Errorf("List = %q, %v", names, err)
	}
	for _, header := range []string{"Etag", "X-Repo-Commit"} {
		h.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set(header, "../../x")
			return false
		}
		_ = mustFail(t, c, "no commit, checksum and size")
	}
}

func TestRivalsDownloadOnce(t *testing.T) {
	h := newHub(t)
	waiting := make(chan string, 1)
	onGet(h, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-waiting:
		case <-r.Context().Done():
		}
		_, _ = io.WriteString(w, content)
	})
	var wg sync.WaitGroup
	for range 2 {
		c := newClient(t)
		c.Notify = func(message string) { waiting <- message }
		wg.Go(func() { mustFetch(t, c) })
	}
	wg.Wait()
	if n := h.Downloads.Load(); n != 1 {
		t.Errorf("%d downloads", n)
	}
}

func TestTimeoutVariables(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"":     30 * time.Second,
		"-1":   30 * time.Second,
		"NaN":  30 * time.Second,
		"2.5":  2500 * time.Millisecond,
		"1e30": 10 * time.Minute,
	} {
		t.Setenv("HF_HUB_ETAG_TIMEOUT", value)
		if got := seconds("HF_HUB_ETAG_TIMEOUT"); got != want {
			t.Errorf("%q gives %s, want %s", value, got, want)
		}
	}
}
