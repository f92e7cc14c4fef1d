package local

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/internal/wire"
)

// A projector is a second GGUF file, beside the weights, through which a model sees images.

func isProjector(name string) bool {
	return isGGUF(name) && strings.Contains(strings.ToLower(path.Base(name)), "mmproj")
}

// notOfModel matches the parts of a file's name that do not tell which model it is for.
var notOfModel = regexp.MustCompile(`\.gguf$|mmproj|model|\bud\b|b?f(p?16|32)|i?q\d(_[0-9a-z]{1,3})*|[^0-9a-z]`)

func modelOf(name string) string {
	return notOfModel.ReplaceAllString(strings.ToLower(path.Base(name)), "")
}

// pickProjector returns the projector among names that goes with the weights of that name,
// or "". One that names no model is taken only if the files are those of one model.
func pickProjector(names []string, weights string) string {
	model := modelOf(weights)
	severalModels := slices.ContainsFunc(names, func(name string) bool {
		return isGGUF(name) && !isProjector(name) && !strings.HasPrefix(modelOf(name), model)
	})
	fitting := slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool {
		own := modelOf(name)
		return !isProjector(name) || !strings.Contains(model, own) || own == "" && severalModels
	})
	for _, precision := range []string{"q8_0", "-f16", ""} {
		for _, name := range fitting {
			if strings.Contains(strings.ToLower(name), precision) {
				return name
			}
		}
	}
	return ""
}

// fetchProjector downloads the projector of src, if its repository lists one. It comes
// before the weights, since a model whose weights are on disk is taken to be whole.
func (f *finder) fetchProjector(ctx context.Context, src source) error {
	names, err := f.hub.List(ctx, src.repo)
	if src.file == "" { // a file that is named can be had from a hub that lists nothing
		if err != nil {
			return err
		}
		src.file = pickGGUF(names, f.quant)
	}
	name := pickProjector(names, src.file)
	if name == "" || src.file == "" {
		return nil
	}
	_, err = f.hub.Fetch(ctx, src.repo, name)
	return err
}

// projector returns the path of the projector that lies beside w, or "". In a
// repository it may also lie at the top.
func (w weights) projector() string {
	folders := []string{filepath.Dir(w.path)}
	if w.source.repo != "" && w.source.file != "" {
		folders = append(folders, strings.TrimSuffix(w.path, filepath.FromSlash(w.source.file)))
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // a folder that cannot be listed shows none
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if name := pickProjector(names, filepath.Base(w.path)); name != "" {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// checkAttachments refuses what the model cannot be shown.
func (m *Model) checkAttachments(req mirror.Request) error {
	switch {
	case wire.HasPDF(req):
		return wire.Unfit(m.Name() + " runs on llama.cpp, where " + wire.TakesNoPDFs)
	case len(req.Attachments) > 0 && m.projector == "":
		return wire.Unfit(m.Name() + " takes no images, since no projector (an mmproj file) lies beside its weights; " +
			"use a model that has one, such as local/ggml-org/SmolVLM-256M-Instruct-GGUF")
	}
	return nil
}
