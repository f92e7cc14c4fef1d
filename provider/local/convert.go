package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mirror/mirror/provider/local/internal/hub"
)

// A conversion is named by its checksum, and appears only when it is whole.
var conversionName = regexp.MustCompile(`^([0-9a-f]{64})\.gguf$`)

func (f *finder) conversionDir(repo string) string {
	return filepath.Join(f.dir, "models", strings.ReplaceAll(repo, "/", "--"))
}

func (f *finder) converted(repo string) (weights, bool) {
	dir := f.conversionDir(repo)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if m := conversionName.FindStringSubmatch(entry.Name()); m != nil {
			return weights{source: source{repo: repo}, path: filepath.Join(dir, m[0]), sha256: m[1]}, true
		}
	}
	return weights{}, false
}

// convert downloads a checkpoint, and has Ollama's importer make a GGUF of it.
func (f *finder) convert(ctx context.Context, repo string, names []string) (weights, error) {
	program, err := ollama.find(f.dir)
	if err != nil {
		return weights{}, fmt.Errorf("%s has no GGUF file, and %w", repo, err)
	}
	dir := f.conversionDir(repo)
	unlock, err := hub.Lock(ctx, dir+".lock", func() { f.notify("waiting for another process to convert " + repo) })
	if err != nil {
		return weights{}, err
	}
	defer unlock()
	if w, ok := f.converted(repo); ok {
		return w, nil
	}
	work := filepath.Join(dir, "work")
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(work, 0o755)); err != nil { // a killed process leaves one
		return weights{}, err
	}
	defer os.RemoveAll(work)

	cannot := func(cause error, version string) (weights, error) {
		next := "name a repository that has a GGUF file"
		if version != ollama.version {
			next += fmt.Sprintf(", or use Ollama %s: %s", ollama.version, ollama.howToInstall(f.dir))
		}
		return weights{}, cmp.Or(context.Cause(ctx), fmt.Errorf("cannot convert %s (%w); %s", repo, cause, next))
	}
	importer, err := startImporter(ctx, program, work)
	if err != nil {
		return cannot(err, "")
	}
	defer importer.Stop()
	if !importer.writesGGUF() {
		tooNew := fmt.Errorf("%s is Ollama %s, which no longer makes GGUF files", program.path, importer.version)
		return cannot(tooNew, importer.version)
	}

	files := map[string]hub.File{}
	for _, name := range names {
		if files[name], err = f.hub.Fetch(ctx, repo, name); err != nil {
			return weights{}, err
		}
	}
	f.notify(fmt.Sprintf("converting %s to GGUF, which is needed only once", repo))
	sum, err := importer.convert(ctx, files)
	if err != nil {
		return cannot(err, importer.version)
	}
	path := filepath.Join(dir, sum+".gguf")
	err = os.Rename(filepath.Join(work, "blobs", "sha256-"+sum), path)
	return weights{source: source{repo: repo}, path: path, sha256: sum}, err
}
