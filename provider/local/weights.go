package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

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
	client.Notify = c.Notify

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
	if err := f.fetchProjector(ctx, src); err != nil {
		return weights{}, err
	}
	return f.fetch(ctx, src)
}

// best returns the first of the models that the hub does not refuse, or the best
// one on disk. After a failure that is no refusal, it downloads no lesser model.
func (f *finder) best(ctx context.Context, models []candidate) (weights, error) {
	spare, sources := f.plan(models)
	var refusal *hub.Refusal
	use := func(w weights) (weights, error) {
		if refusal == nil {
			f.notify("using " + w.source.repo)
		} else {
			const notice = "using %s, since %s refuses the default, %s"
			f.notify(fmt.Sprintf(notice, w.source.repo, refusal.Host, sources[0].repo))
		}
		return w, nil
	}

	for _, src := range sources {
		var w weights
		var err error
		if spare != nil { // which a bad network must not hold up
			err = f.hub.Probe(ctx, src.repo, cmp.Or(src.file, "config.json"))
		}
		if err == nil {
			w, err = f.fetch(ctx, src)
		}
		switch {
		case err == nil:
			return use(w)
		case errors.As(err, &refusal):
		case spare == nil || ctx.Err() != nil:
			return weights{}, err
		default:
			const notice = "using %s, which is on disk, since a better model could not be had: %v"
			f.notify(fmt.Sprintf(notice, spare.source.repo, err))
			return *spare, nil
		}
	}
	if spare != nil {
		return use(*spare)
	}
	const fault = "%s refuses all %d default models (HTTP %d); " +
		"check HF_TOKEN and HF_ENDPOINT, or name a file as local/PATH.gguf"
	return weights{}, fmt.Errorf(fault, refusal.Host, len(models), refusal.Status)
}

// plan returns the best of the models that is on disk, if any is, and the sources
// of better ones. A conversion is left for those who can get no GGUF file at all.
//
// A model on disk is taken in the form that it has, since profiles and the
// journal know it by its checksum.
func (f *finder) plan(models []candidate) (spare *weights, better []source) {
	var checkpoints []source
	for _, m := range models {
		for _, src := range []source{m.gguf, {m.gguf.repo, otherQuant.Replace(m.gguf.file)}} {
			if w, ok := f.cached(src); ok {
				return &w, better
			}
		}
		if w, ok := f.cached(m.checkpoint); ok {
			return &w, append(better, checkpoints...)
		}
		checkpoints = append(checkpoints, m.checkpoint)
		if m.gguf.repo != "" {
			better = append(better, m.gguf)
		}
	}
	return nil, append(better, checkpoints...)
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
		src.file = pickGGUF(names, f.quant)
		checkpoint := pickCheckpoint(names)
		switch {
		case src.file != "":
		case checkpoint != nil:
			return f.convert(ctx, src.repo, checkpoint)
		case slices.ContainsFunc(names, isGGUF):
			return weights{}, fmt.Errorf("%s holds only split models; choose one, %s", src.repo, nameFirstPart)
		default:
			return weights{}, fmt.Errorf("%s holds no GGUF or safetensors model; name another repository", src.repo)
		}
	}
	file, err := f.hub.Fetch(ctx, src.repo, src.file)
	return weights{src, file.Path, file.SHA256}, err
}
