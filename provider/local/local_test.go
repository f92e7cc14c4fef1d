package local

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/local/internal/hubtest"
)

func listening(baseURL string) bool {
	u, _ := url.Parse(baseURL)
	conn, err := net.Dial("tcp", u.Host)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func wantFatal(t *testing.T, m *Model, parts ...string) {
	t.Helper()
	_, err := m.Complete(t.Context(), hello)
	if !errors.Is(err, mirror.ErrFatal) {
		t.Errorf("%v is not fatal", err)
	}
	wantError(t, err, parts...)
}

func TestOneServerFromFirstCallToClose(t *testing.T) {
	var notices []string
	m := open(t, Config{Model: install(t), Notify: func(s string) { notices = append(notices, s) }})
	if len(notices) > 0 {
		t.Errorf("Open said %q", notices)
	}
	pids := make([]int, 8)
	var wg sync.WaitGroup
	for i := range pids {
		wg.Go(func() { pids[i] = ask(t, m, hello).PID })
	}
	wg.Wait()
	if len(slices.Compact(pids)) != 1 || !slices.Equal(notices, []string{"starting llama-server"}) {
		t.Errorf("servers %v, notices %q", pids, notices)
	}
	baseURL, _, err := m.Endpoint(t.Context())
	must(t, err)
	must(t, m.Close())
	if listening(baseURL) {
		t.Error("the server outlived Close")
	}
	wantFatal(t, m, "closed")
}

func TestServerSettings(t *testing.T) {
	t.Setenv("LLAMA_ARG_LORA", "x")
	t.Setenv("LLAMA_API_KEY", "theirs")
	t.Setenv("LLAMA_ARG_THREADS", "3")
	m := open(t, Config{Model: install(t), Slots: 2, MaxTokens: 100})
	s := ask(t, m, hello)
	_, key, err := m.Endpoint(t.Context())
	must(t, err)
	if len(key) < 20 || strings.Contains(strings.Join(s.Args, " "), key) {
		t.Errorf("key %q, arguments %q", key, s.Args)
	}
	for entry, want := range map[string]bool{
		"LLAMA_ARG_LORA=x":           false,
		"LLAMA_ARG_THREADS=3":        true,
		"LLAMA_ARG_UI=0":             true,
		"LLAMA_ARG_ENDPOINT_SLOTS=0": true,
	} {
		if slices.Contains(s.Env, entry) != want {
			t.Errorf("%s passed on: %v", entry, !want)
		}
	}
	sized := s.flag("--parallel") == "2" && s.flag("--ctx-size") == "5720"
	if s.flag("--host") != "127.0.0.1" || !sized || s.MaxTokens != 100 {
		t.Errorf("arguments %q, cap %d", s.Args, s.MaxTokens)
	}
	own := hello
	own.MaxTokens = 7
	if got := ask(t, m, own).MaxTokens; got != 7 {
		t.Errorf("a request's cap of 7 became %d", got)
	}
	if got := ask(t, open(t, Config{Model: install(t), MaxTokens: 1 << 30}), hello).flag("--ctx-size"); got != "32768" {
		t.Errorf("context %s, want four times the model's limit", got)
	}
}

func TestPortableBuild(t *testing.T) {
	if runtime.GOARCH != "amd64" || runtime.GOOS == "windows" {
		t.Skip("only conda-forge's x86-64 builds for Unix are tuned")
	}
	path := install(t)
	prefix := filepath.Join(os.Getenv("MIRROR_HOME"), "runtime", "llama.cpp")
	write(t, filepath.Join(prefix, "conda-meta", "llama.cpp-1-cpu_mkl_0.json"), "{}")
	launcher := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", os.Getenv("MIRROR_LLAMA_SERVER"))
	script := write(t, filepath.Join(prefix, "bin", "llama-server"), launcher)
	must(t, os.Chmod(script, 0o755))
	t.Setenv("MIRROR_LLAMA_SERVER", "")
	for mode, want := range map[string]string{"": "q8_0", "no q8_0": ""} {
		t.Setenv("FAKE_SERVER", mode)
		if got := ask(t, open(t, Config{Model: path}), hello).flag("--cache-type-k"); got != want {
			t.Errorf("mode %q: cache type %q", mode, got)
		}
	}
	hubtest.New(t, map[string]string{"a/b/m-Q4_K_M.gguf": gguf(1), "a/b/m-Q8_0.gguf": gguf(2)})
	if got := open(t, Config{Model: "a/b"}).Name(); got != "local/a/b:m-Q8_0.gguf" {
		t.Errorf("chose %s", got)
	}
}

func TestSlowBuildIsNamed(t *testing.T) {
	for log, want := range map[string]bool{
		"CPU : SSE3 = 1 | LLAMAFILE = 1 | OPENMP = 1 |":                     true,
		"CPU : SSE3 = 1 | SSSE3 = 1 | AVX = 1 | AVX2 = 1 | LLAMAFILE = 1 |": false,
		"CPU : NEON = 1 | LLAMAFILE = 1 |":                                  false,
	} {
		t.Setenv("FAKE_CPU", log)
		warned := false
		notify := func(s string) { warned = warned || strings.Contains(s, "AVX") }
		m := open(t, Config{Model: install(t), Notify: notify})
		must(t, m.Start(t.Context()))
		if warned != want {
			t.Errorf("%q: warned = %v", log, warned)
		}
	}
}

func TestServerOutlivesTheCallThatStartedIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := open(t, Config{Model: install(t), Notify: func(string) { cancel() }})
	if _, err := m.Complete(ctx, hello); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	ask(t, m, hello)
}

func TestServerFailuresAreFatal(t *testing.T) {
	for mode, cause := range map[string]string{"fail": "out of memory with [key]", "die": "assertion failed"} {
		t.Setenv("FAKE_SERVER", mode)
		m := open(t, Config{Model: install(t)})
		for range 2 {
			wantFatal(t, m, "exit status 1", cause)
		}
	}
}

func TestCloseEndsAStart(t *testing.T) {
	t.Setenv("FAKE_SERVER", "hang")
	starting := make(chan struct{})
	m := open(t, Config{Model: install(t), Notify: func(string) { close(starting) }})
	go func() {
		<-starting
		m.Close()
	}()
	wantFatal(t, m, "closed")
}

func TestServerDiesWithItsParent(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux promises this")
	}
	path := install(t)
	parent := exec.CommandContext(t.Context(), os.Getenv("MIRROR_LLAMA_SERVER"), "parent", path)
	out, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	var baseURL string
	if _, err := fmt.Fscanln(out, &baseURL); err != nil || !listening(baseURL) {
		t.Fatalf("no server at %q: %v", baseURL, err)
	}
	must(t, parent.Process.Kill())
	_ = parent.Wait()
	for deadline := time.Now().Add(10 * time.Second); listening(baseURL); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the server outlived its parent")
		}
	}
}

func TestBadConfig(t *testing.T) {
	path := install(t)
	hubtest.New(t, map[string]string{"a/text/README.md": "", "a/split/m-00001-of-00002.gguf": ""})
	for _, test := range []struct {
		config Config
		want   string
	}{
		{Config{Model: "qwen"}, "local/ORG/REPO"},
		{Config{Model: "a/b:c.bin"}, "local/ORG/REPO"},
		{Config{Model: "../b"}, "local/ORG/REPO"},
		{Config{Model: "a/b"}, "HTTP 403"},
		{Config{Model: "a/text"}, "no GGUF or safetensors"},
		{Config{Model: "a/split"}, "split"},
		{Config{Model: "a/split:m-00001-of-00002.gguf"}, "split"},
		{Config{Model: "missing.gguf"}, "check the path"},
		{Config{Model: write(t, path+".gguf", "<html>")}, "GGUF format"},
		{Config{Model: path, Slots: maxSlots + 1}, "1 to 256"},
		{Config{Model: path, MaxTokens: -1}, "negative"},
	} {
		_, err := Open(t.Context(), test.config)
		wantError(t, err, test.want)
	}
}

func TestShape(t *testing.T) {
	whole := gguf(8192)
	path := filepath.Join(t.TempDir(), "m.gguf")
	tensors := strings.Index(whole, "matrix") - 8
	for n := range len(whole) + 1 {
		var want shape // a cut header must give no wrong figure
		if n >= tensors {
			want.context = 8192
		}
		if n == len(whole) {
			want.parameters = 21
		}
		if got, err := readShape(write(t, path, whole[:n])); got != want || (err == nil) != (n >= tensors) {
			t.Errorf("%d bytes gave %+v, %v", n, got, err)
		}
	}
}

func TestDigestIsRemembered(t *testing.T) {
	path := install(t)
	check := func(content string) {
		t.Helper()
		if got := open(t, Config{Model: path}).SHA256(); got != hubtest.SHA256(content) {
			t.Errorf("SHA256 = %s", got)
		}
	}
	then := time.Unix(1e9, 0)
	must(t, os.Chtimes(path, then, then))
	check(gguf(8192))
	must(t, os.Chtimes(write(t, path, gguf(4096)), then, then))
	check(gguf(8192)) // the file looks the same, so it is not read
	must(t, os.Chtimes(path, then, then.Add(time.Second)))
	check(gguf(4096))
}
