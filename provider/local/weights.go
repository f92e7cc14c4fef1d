package local

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/mirror/mirror/provider/local/internal/hub"
)

// weights are a GGUF file on disk.
type weights struct {
	source source
	path   string
	sha256 string // empty if it has yet to be worked out
}

// A finder turns sources into weights.
type finder struct {
	hub    *hub.Client
	dir    string
	quant  string // the quantisation to prefer where there is a choice
	notify func(string)
}

func findWeights(ctx context.Context, c Config, src source, portable bool) (weights, error) {
	if src.repo == "" && src.file != "" {
		path, err := filepath.Abs(src.file)
		return weights{source: source{file: path}, path: path}, err
	}
	client, err := hub.FromEnv()
	if err != nil {
		return weights{}, err
	}
	client.Progress = c.Progress
	client.Waiting = func(file string) { c.Notify("waiting for another process to download " + file) }
	f := &finder{hub: client, dir: c.Dir, quant: "q4_k_m", notify: c.Notify}
	if portable {
		f.quant = "q8_0"
	}
	if src.repo == "" {
		return f.best(ctx, defaults(f.quant))
	}
	if w, ok := f.cached(src); ok {
		return w, nil
	}
	return f.fetch(ctx, src)
}

// best returns the first of the sources that the hub does not refuse. After any
// other failure it settles for one that is on disk, but downloads no lesser one.
func (f *finder) best(ctx context.Context, sources []source) (weights, error) {
	spare, haveSpare := weights{}, false
	for i, src := range sources {
		if spare, haveSpare = f.cached(src); haveSpare {
			sources = sources[:i+1]
			break
		}
	}
	var refusal *hub.Refusal
	for _, src := range sources {
		w, err := spare, error(nil)
		if !haveSpare || src.repo != spare.source.repo {
			if haveSpare {
				err = f.probe(ctx, src)
			}
			if err == nil {
				w, err = f.fetch(ctx, src)
			}
		}
		switch r, refused := errors.AsType[*hub.Refusal](err); {
		case refused:
			refusal = r
			continue
		case err != nil && (!haveSpare || ctx.Err() != nil):
			return weights{}, err
		case err != nil:
			f.notify(fmt.Sprintf("using %s, which is on disk, since a better model could not be had: %v", spare.source.repo, err))
			return spare, nil
		case refusal != nil:
			f.notify(fmt.Sprintf("using %s, since %s refuses the default, %s", src.repo, refusal.Host, sources[0].repo))
		default:
			f.notify("using " + src.repo)
		}
		return w, nil
	}
	return weights{}, fmt.Errorf("%s refuses all %d default models (HTTP %d); check HF_TOKEN and HF_ENDPOINT, or name a file as local/PATH.gguf",
		refusal.Host, len(sources), refusal.Status)
}

// probe gives the hub a few seconds to offer src, so that a bad network does
// not hold up a model that is on disk.
func (f *finder) probe(ctx context.Context, src source) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 3*time.Second, errors.New("the hub is slow to answer"))
	defer cancel()
	if src.file != "" {
		return f.hub.Probe(ctx, src.repo, src.file)
	}
	_, err := f.hub.List(ctx, src.repo)
	return err
}

// cached returns src if it is ready to run. It does not use the network.
func (f *finder) cached(src source) (weights, bool) {
	if src.file == "" {
		if w, ok := f.converted(src.repo); ok {
			return w, true
		}
		src.file = pickGGUF(f.hub.ListCached(src.repo), f.quant)
	}
	file, ok := f.hub.Cached(src.repo, src.file)
	return weights{src, file.Path, file.SHA256}, ok
}

func (f *finder) fetch(ctx context.Context, src source) (weights, error) {
	if src.file == "" {
		names, err := f.hub.List(ctx, src.repo)
		if err != nil {
			return weights{}, err
		}
		if src.file = pickGGUF(names, f.quant); src.file == "" {
			if checkpoint := pickCheckpoint(names); checkpoint != nil {
				return f.convert(ctx, src.repo, checkpoint)
			}
			if slices.ContainsFunc(names, isGGUF) {
				return weights{}, fmt.Errorf("%s holds only split models; download all parts of one, and name the first as local/PATH.gguf", src.repo)
			}
			return weights{}, fmt.Errorf("%s holds no GGUF or safetensors model; name another repository", src.repo)
		}
	}
	file, err := f.hub.Fetch(ctx, src.repo, src.file)
	return weights{src, file.Path, file.SHA256}, err
}
