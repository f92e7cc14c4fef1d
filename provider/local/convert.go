package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/mirror/mirror/provider/local/internal/child"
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
			return weights{source{repo: repo}, filepath.Join(dir, m[0]), m[1]}, true
		}
	}
	return weights{}, false
}

// convert downloads a checkpoint, and has Ollama's importer make a GGUF of it.
func (f *finder) convert(ctx context.Context, repo string, names []string) (weights, error) {
	importer, err := ollama.find(f.dir)
	if err != nil {
		return weights{}, fmt.Errorf("%s has no GGUF file, and %w", repo, err)
	}
	files := map[string]hub.File{}
	for _, name := range names {
		if files[name], err = f.hub.Fetch(ctx, repo, name); err != nil {
			return weights{}, err
		}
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
	f.notify(fmt.Sprintf("converting %s to GGUF, which is needed only once", repo))
	work := filepath.Join(dir, "work")
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(work, 0o755)); err != nil { // a killed process leaves one
		return weights{}, err
	}
	defer os.RemoveAll(work)
	sum, err := runImporter(ctx, importer, work, files)
	if ctx.Err() != nil {
		return weights{}, context.Cause(ctx)
	}
	if err != nil {
		return weights{}, fmt.Errorf("cannot convert %s (%w); name a repository that has a GGUF file", repo, err)
	}
	path := filepath.Join(dir, sum+".gguf")
	return weights{source{repo: repo}, path, sum}, os.Rename(filepath.Join(work, "blobs", "sha256-"+sum), path)
}

var importedBlob = regexp.MustCompile(`(?m)^FROM .*sha256-([0-9a-f]{64})\s*$`)

// runImporter returns the checksum of a Q8_0 file that it leaves in work/blobs.
// It runs an Ollama of its own, which shares nothing with the user's.
func runImporter(ctx context.Context, importer program, work string, files map[string]hub.File) (string, error) {
	addr, err := child.FreeAddr()
	if err != nil {
		return "", err
	}
	env := append(environWithout("OLLAMA_"),
		"OLLAMA_HOST="+addr.String(), "OLLAMA_MODELS="+work, "OLLAMA_NO_CLOUD=1", "HOME="+work, "USERPROFILE="+work)
	api := ollamaAPI("http://" + addr.String() + "/api/")
	starting, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, errors.New("ollama was not ready after 2 minutes"))
	defer cancel()
	process, err := child.Start(starting, importer.path, []string{"serve"}, env, string(api)+"version")
	if err != nil {
		return "", err
	}
	defer process.Stop()

	digests := map[string]string{}
	for name, file := range files {
		if digests[name], err = api.upload(ctx, file); err != nil {
			return "", err
		}
	}
	const model = "mirror"
	if _, err := api.call(ctx, "create", map[string]any{"model": model, "files": digests, "quantize": "q8_0", "stream": false}); err != nil {
		return "", err
	}
	modelfile, err := api.call(ctx, "show", map[string]any{"model": model})
	if err != nil {
		return "", err
	}
	m := importedBlob.FindStringSubmatch(modelfile)
	if m == nil {
		return "", errors.New("ollama made no GGUF file")
	}
	return m[1], nil
}

// An ollamaAPI is the address under which Ollama's calls lie.
type ollamaAPI string

func (api ollamaAPI) upload(ctx context.Context, file hub.File) (digest string, err error) {
	if file.SHA256 == "" {
		if file.SHA256, err = digestOf(file.Path); err != nil {
			return "", err
		}
	}
	content, err := os.Open(file.Path)
	if err != nil {
		return "", err
	}
	defer content.Close()
	digest = "sha256:" + file.SHA256
	_, err = api.post(ctx, "blobs/"+digest, content)
	return digest, err
}

func (api ollamaAPI) call(ctx context.Context, name string, params map[string]any) (modelfile string, err error) {
	body, err := json.Marshal(params)
	if err != nil {
		return "", err
	}
	return api.post(ctx, name, bytes.NewReader(body))
}

func (api ollamaAPI) post(ctx context.Context, name string, body io.Reader) (modelfile string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, string(api)+name, body)
	if err != nil {
		return "", err
	}
	resp, err := child.Client.Do(req)
	if err != nil {
		return "", fmt.Errorf("ollama broke off: %w", errors.Unwrap(err))
	}
	defer resp.Body.Close()
	var reply struct{ Error, Modelfile string }
	_ = json.NewDecoder(resp.Body).Decode(&reply) // an upload's reply is empty
	if reply.Error != "" || resp.StatusCode/100 != 2 {
		return "", fmt.Errorf("ollama answered HTTP %d: %s", resp.StatusCode, child.Quote(reply.Error))
	}
	return reply.Modelfile, nil
}
