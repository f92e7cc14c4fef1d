package local

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/local/internal/hubtest"
)

func helloWith(mediaType string) mirror.Request {
	req := hello
	req.Attachments = []mirror.Attachment{{
		MediaType: mediaType,
		Open:      func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("abc")), nil },
	}}
	return req
}

func TestPickProjector(t *testing.T) {
	for _, c := range []struct{ weights, others, want string }{
		{"Smol-256M-Q8_0.gguf", "mmproj-Smol-256M-f16.gguf mmproj-Smol-256M-Q8_0.gguf", "mmproj-Smol-256M-Q8_0.gguf"},
		{"gem-4b-Q4_K_M.gguf", "gem-4b-Q8_0.gguf mmproj-BF16.gguf mmproj-F16.gguf", "mmproj-F16.gguf"},
		{"gem-4b-Q4_K_M.gguf", "gem-4b-UD-Q2_K_XL.gguf mmproj-model-f16.gguf", "mmproj-model-f16.gguf"},
		{"gem-4b-UD-Q2_K_XL.gguf", "gem-4b-Q4_K_M.gguf mmproj-F16.gguf", "mmproj-F16.gguf"},
		{"qwen-Q8_0.gguf", "gem-4b-Q8_0.gguf mmproj-F16.gguf", ""},
		{"qwen-Q8_0.gguf", "mmproj-Smol-256M-f16.gguf", ""},
		{"qwen-Q8_0.gguf", "README.md", ""},
	} {
		if got := pickProjector(append(strings.Fields(c.others), c.weights), c.weights); got != c.want {
			t.Errorf("%s among %s: got %q, want %q", c.weights, c.others, got, c.want)
		}
	}
}

func TestProjectorIsFetchedAndLoaded(t *testing.T) {
	for _, name := range []string{"org/vlm", "org/vlm:vlm-Q8_0.gguf"} {
		install(t)
		hubtest.New(t, map[string]string{
			"org/vlm/vlm-Q8_0.gguf":        gguf(8192),
			"org/vlm/mmproj-vlm-Q8_0.gguf": "projector",
		})
		for range 2 { // downloaded, and then on disk
			seen := ask(t, open(t, Config{Model: name}), helloWith("image/png"))
			if filepath.Base(seen.flag("--mmproj")) != "mmproj-vlm-Q8_0.gguf" {
				t.Errorf("%s was started with %q", name, seen.Args)
			}
		}
	}
}

func TestModelWithoutProjectorTakesNoImages(t *testing.T) {
	m := open(t, Config{Model: install(t)})
	for mediaType, says := range map[string]string{"image/png": "takes no images", "application/pdf": "takes no PDFs"} {
		_, err := m.Complete(t.Context(), helloWith(mediaType))
		wantError(t, err, says)
		if !errors.Is(err, mirror.ErrFatal) {
			t.Errorf("%v is not fatal", err)
		}
	}
}
