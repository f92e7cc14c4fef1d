package local

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

func digestOf(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

// rememberedDigest is digestOf, but reads the file only if its size or time has
// changed since the note that it keeps under dir.
func rememberedDigest(dir, path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	stamp := fmt.Sprintf("%d %d ", info.Size(), info.ModTime().UnixNano())
	note := filepath.Join(dir, "models", "digests", fmt.Sprintf("%x", sha256.Sum256([]byte(path))))
	text, _ := os.ReadFile(note)
	if sum, ok := strings.CutPrefix(string(text), stamp); ok && len(sum) == 2*sha256.Size {
		return sum, nil
	}
	sum, err := digestOf(path)
	if err == nil && os.MkdirAll(filepath.Dir(note), 0o755) == nil {
		_ = os.WriteFile(note, []byte(stamp+sum), 0o644) // it only saves time
	}
	return sum, err
}
