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
	"regexp"
	"time"

	"github.com/mirror/mirror/provider/local/internal/child"
	"github.com/mirror/mirror/provider/local/internal/hub"
)

// An importer is a running Ollama that shares nothing with the user's.
type importer struct {
	*child.Process
	api     string
	version string
}

// startImporter starts an Ollama that keeps its files in the folder work.
func startImporter(ctx context.Context, p program, work string) (*importer, error) {
	addr, err := child.FreeAddr()
	if err != nil {
		return nil, err
	}
	env := append(environWithout("OLLAMA_"),
		"OLLAMA_HOST="+addr.String(), "OLLAMA_MODELS="+work, "OLLAMA_NO_CLOUD=1", "HOME="+work, "USERPROFILE="+work)
	im := &importer{api: "http://" + addr.String() + "/api/"}
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, errors.New("ollama was not ready after 2 minutes"))
	defer cancel()
	if im.Process, err = child.Start(ctx, p.path, []string{"serve"}, env, im.api+"version"); err != nil {
		return nil, err
	}
	reply, _ := im.send(ctx, http.MethodGet, "version", nil) // one that does not tell may still work
	im.version = child.Quote(reply.Version)
	return im, nil
}

// writesGGUF reports false of the versions that are known to have no converter:
// by 0.40, safetensors become an MLX model.
func (im *importer) writesGGUF() bool {
	var major, minor int
	_, _ = fmt.Sscanf(im.version, "%d.%d", &major, &minor)
	return major == 0 && minor < 40
}

var importedBlob = regexp.MustCompile(`(?m)^FROM .*sha256-([0-9a-f]{64})\s*$`)

// convert returns the checksum of a Q8_0 file that it leaves in work/blobs.
func (im *importer) convert(ctx context.Context, files map[string]hub.File) (_ string, err error) {
	digests := map[string]string{}
	for name, file := range files {
		if digests[name], err = im.upload(ctx, file); err != nil {
			return "", err
		}
	}

	const model = "mirror"
	create := map[string]any{"model": model, "files": digests, "quantize": "q8_0", "stream": false}
	if _, err := im.call(ctx, "create", create); err != nil {
		return "", err
	}
	shown, err := im.call(ctx, "show", map[string]any{"model": model})
	if err != nil {
		return "", err
	}
	m := importedBlob.FindStringSubmatch(shown.Modelfile)
	if m == nil {
		return "", errors.New("ollama made no GGUF file")
	}
	return m[1], nil
}

func (im *importer) upload(ctx context.Context, file hub.File) (digest string, err error) {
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
	_, err = im.send(ctx, http.MethodPost, "blobs/"+digest, content)
	return digest, err
}

// An ollamaReply holds what any of the calls may say.
type ollamaReply struct{ Error, Modelfile, Version string }

func (im *importer) call(ctx context.Context, name string, params map[string]any) (ollamaReply, error) {
	body, err := json.Marshal(params)
	if err != nil {
		return ollamaReply{}, err
	}
	return im.send(ctx, http.MethodPost, name, bytes.NewReader(body))
}

func (im *importer) send(ctx context.Context, method, name string, body io.Reader) (reply ollamaReply, err error) {
	req, err := http.NewRequestWithContext(ctx, method, im.api+name, body)
	if err != nil {
		return reply, err
	}
	resp, err := child.Client.Do(req)
	if err != nil {
		return reply, fmt.Errorf("ollama broke off: %w", errors.Unwrap(err))
	}
	defer resp.Body.Close()
	_ = json.NewDecoder(resp.Body).Decode(&reply) // an upload's reply is empty
	if reply.Error != "" || resp.StatusCode/100 != 2 {
		return reply, fmt.Errorf("ollama answered HTTP %d: %s", resp.StatusCode, child.Quote(reply.Error))
	}
	return reply, nil
}
