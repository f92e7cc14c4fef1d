package local

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/local/internal/hubtest"
)

// TestMain lets the test binary stand in for llama-server, for Ollama and for
// a program that uses the package.
func TestMain(m *testing.M) {
	switch {
	case slices.Contains(os.Args, "--model"):
		fakeServer()
	case slices.Contains(os.Args, "serve"):
		fakeOllama()
	case slices.Contains(os.Args, "parent"):
		fakeParent(os.Args[2])
	default:
		os.Exit(m.Run())
	}
}

// A sighting is the fake server's reply: what it was started with and asked.
type sighting struct {
	PID       int
	Args, Env []string
	MaxTokens int `json:"max_tokens"`
}

func (s sighting) flag(name string) string {
	if i := slices.Index(s.Args, name); i >= 0 {
		return s.Args[i+1]
	}
	return ""
}

func fakeServer() {
	self := sighting{PID: os.Getpid(), Args: os.Args, Env: os.Environ()}
	mode := os.Getenv("FAKE_SERVER")
	key := os.Getenv("LLAMA_API_KEY")
	if mode == "fail" || mode == "no q8_0" && self.flag("--cache-type-k") != "" {
		log.Fatalf("loading\nerror loading model: \x1b[1mout of memory with %s\ncleaning up", key)
	}
	fmt.Println("system_info:", os.Getenv("FAKE_CPU"))
	ready := time.Now().Add(30 * time.Millisecond)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case mode == "hang" || time.Now().Before(ready):
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/health":
		case r.Header.Get("Authorization") != "Bearer "+key:
			w.WriteHeader(http.StatusUnauthorized)
		case mode == "die":
			log.Fatal("assertion failed")
		default:
			seen := self
			_ = json.NewDecoder(r.Body).Decode(&seen)
			text, _ := json.Marshal(seen)
			quoted, _ := json.Marshal(string(text))
			fmt.Fprintf(w, `{"choices":[{"message":{"content":%s},"finish_reason":"stop"}]}`, quoted)
		}
	})
	log.Fatal(http.ListenAndServe(self.flag("--host")+":"+self.flag("--port"), handler))
}

// fakeOllama "converts" a checkpoint to the content of its model.safetensors.
func fakeOllama() {
	blob := func(digest string) string {
		return filepath.Join(os.Getenv("OLLAMA_MODELS"), "blobs", strings.Replace(digest, ":", "-", 1))
	}
	var created struct{ Files map[string]string }
	http.HandleFunc("GET /api/version", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"version":%q}`, cmp.Or(os.Getenv("FAKE_OLLAMA"), ollama.version))
	})
	http.HandleFunc("POST /api/blobs/{digest}", func(w http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		digest := r.PathValue("digest")
		_ = os.MkdirAll(blob(""), 0o755)
		if digest != "sha256:"+hubtest.SHA256(string(content)) || os.WriteFile(blob(digest), content, 0o644) != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	http.HandleFunc("POST /api/create", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewDecoder(r.Body).Decode(&created)
		if config, _ := os.ReadFile(blob(created.Files["config.json"])); string(config) != "{}" {
			http.Error(w, `{"error":"unsupported architecture"}`, http.StatusInternalServerError)
		}
	})
	http.HandleFunc("POST /api/show", func(w http.ResponseWriter, _ *http.Request) {
		modelfile := "# FROM mirror\nFROM " + blob(created.Files["model.safetensors"]) + "\n"
		_ = json.NewEncoder(w).Encode(map[string]string{"modelfile": modelfile})
	})
	log.Fatal(http.ListenAndServe(os.Getenv("OLLAMA_HOST"), nil))
}

// fakeParent prints the address of a server that it never closes.
func fakeParent(path string) {
	m, err := Open(context.Background(), Config{Model: path})
	if err != nil {
		log.Fatal(err)
	}
	url, _, err := m.Endpoint(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(url)
	time.Sleep(time.Minute)
}

// gguf returns the header of a model with the given context length, and 21 parameters.
func gguf(length uint32) string {
	var b []byte
	for _, field := range []any{
		[]byte("GGUF"), uint32(3), uint64(2), uint64(3),
		"tokens", uint32(ggufArray), uint32(ggufString), uint64(2), "a", "bc",
		"scale", uint32(6), float32(1),
		"llama.context_length", uint32(4), length,
		"matrix", uint32(2), uint64(3), uint64(6), uint32(0), uint64(0),
		"bias", uint32(1), uint64(3), uint32(0), uint64(72),
	} {
		if text, ok := field.(string); ok {
			b = binary.LittleEndian.AppendUint64(b, uint64(len(text)))
			field = []byte(text)
		}
		b, _ = binary.Append(b, binary.LittleEndian, field)
	}
	return string(b)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// install makes the fakes the only programs, and returns a model's path.
func install(t *testing.T) string {
	self, err := os.Executable()
	must(t, err)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("MIRROR_HOME", t.TempDir())
	t.Setenv("MIRROR_LLAMA_SERVER", self)
	t.Setenv("MIRROR_OLLAMA", self)
	return write(t, filepath.Join(t.TempDir(), "model.gguf"), gguf(8192))
}

func open(t *testing.T, c Config) *Model {
	t.Helper()
	m, err := Open(t.Context(), c)
	must(t, err)
	t.Cleanup(func() { m.Close() })
	return m
}

var hello = mirror.Request{Conversation: mirror.NewQuestion("hello").Conversation}

func ask(t *testing.T, m *Model, req mirror.Request) (s sighting) {
	t.Helper()
	reply, err := m.Complete(t.Context(), req)
	if err != nil || json.Unmarshal([]byte(reply.Text), &s) != nil {
		t.Errorf("Complete = %q, %v", reply.Text, err)
	}
	return s
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("error = %q, want one plain line with %q", fmt.Sprint(err), part)
		}
	}
}
