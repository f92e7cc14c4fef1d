// Package testset finds the four test sets of the paper, which it takes from
// veronica320/Faithful-COT (MIT licence) at a fixed commit.
package testset

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/atomicfile"
)

// Origin is the address under which each set has its folder.
const Origin = "https://raw.githubusercontent.com/veronica320/Faithful-COT/" + commit + "/data"

const commit = "301784317c99cf348cfad92a1b3e8810900e095b"

// A download may take this long, and is cut at this size.
const (
	timeout  = 5 * time.Minute
	maxBytes = 32 << 20
)

// A Set is one test set.
type Set struct {
	Name   string
	Folder string // at the origin
	Kind   answer.Kind
	Split  int // how many of the first rows the paper uses
	SHA256 string
}

// All are the sets, in the paper's order.
var All = []Set{
	{"gsm8k", "GSM8K", answer.Number, 768, "82afbbbdb73b093558158839f1ea36c1eaf5f9998954485e8a042f15345c420a"},
	{"svamp", "SVAMP", answer.Number, 768, "bd0f1ee44a26f5d28c74c4a221289ab62258b341a3daa3b506883edf6243fb22"},
	{"strategyqa", "StrategyQA", answer.YesNo, 490, "eedbb008b5ab992985a08fff1b4dee2ee7e8c5c0f1e9cf57f6f179a5e629547f"},
	{"date", "date", answer.Date, 359, "55098fe0373ab2bd4be922385c45e383fb24e127d2e86ceef89234f69f9a2f88"},
}

// Named returns the set with a name, in any case.
func Named(name string) (Set, bool) {
	for _, s := range All {
		if strings.EqualFold(s.Name, name) {
			return s, true
		}
	}
	return Set{}, false
}

// In returns the set's file in dir: NAME.jsonl, or FOLDER/test.jsonl as at the origin.
func (s Set) In(dir string) (string, error) {
	names := []string{s.Name + ".jsonl", filepath.Join(s.Folder, "test.jsonl")}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s has neither %s nor %s", dir, names[0], names[1])
}

// Matches reports whether the file at path is the set, byte for byte.
func (s Set) Matches(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return s.copy(io.Discard, f) == nil
}

// Fetch returns the set's file in the folder cache. If that is missing or
// damaged, it calls notify and downloads it from origin.
func (s Set) Fetch(ctx context.Context, origin, cache string, notify func(url string)) (string, error) {
	path := filepath.Join(cache, s.Name+".jsonl")
	if s.Matches(path) {
		return path, nil
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	url := origin + "/" + s.Folder + "/test.jsonl"
	notify(url)
	if err := atomicfile.Write(path, func(w io.Writer) error { return s.download(ctx, w, url) }); err != nil {
		return "", fmt.Errorf("cannot download %s: %w", s.Name, err)
	}
	return path, nil
}

func (s Set) download(ctx context.Context, w io.Writer, url string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := (&http.Client{Timeout: timeout}).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", resp.Status)
	}
	return s.copy(w, resp.Body)
}

// copy copies r to w, and fails unless it held the set.
func (s Set) copy(w io.Writer, r io.Reader) error {
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, hash), io.LimitReader(r, maxBytes)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != s.SHA256 {
		return errors.New("its SHA-256 is not the expected one")
	}
	return nil
}
