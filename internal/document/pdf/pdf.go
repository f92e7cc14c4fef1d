// Package pdf draws the pages of a PDF as pictures, which any browser can show and
// none can run. PDFium does the drawing, as WebAssembly: it has no scripts, files or
// network, and its time and memory are bounded.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// The bounds on drawing one page. An A4 page has about 220 pixels to the inch.
const (
	maxWidth, maxHeight = 1800, 6000
	maxMemory           = 512 << 20
	maxTime             = time.Minute
	atOnce              = 2
)

// engine compiles PDFium, which takes a few seconds, when the first page is drawn.
var engine = sync.OnceValues(func() (pdfium.Pool, error) {
	const wasmPage = 64 << 10
	sandbox := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory / wasmPage).
		WithCloseOnContextDone(true)
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal:      atOnce,
		RuntimeConfig: sandbox,
		FSConfig:      wazero.NewFSConfig(), // by default it would see every file
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
})

// A Page is one page of a PDF, drawn.
type Page struct {
	JPEG []byte
	// Of is the number of pages in the PDF.
	Of int
}

// Draw draws the page that has an index, from 0.
func Draw(ctx context.Context, content []byte, index int) (Page, error) {
	pool, err := engine()
	if err != nil {
		return Page{}, err
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return Page{}, err
	}

	limit := time.AfterFunc(maxTime, func() { _ = instance.Kill() })
	page, err := drawWith(instance, content, index)
	if !limit.Stop() {
		return Page{}, errors.New("the page takes too long to draw")
	}
	_ = instance.Close() // which frees all that it holds
	return page, err
}

func drawWith(instance pdfium.Pdfium, content []byte, index int) (Page, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &content})
	if err != nil {
		return Page{}, fmt.Errorf("the PDF is damaged, or has a password (%w)", err)
	}
	pages, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return Page{}, err
	}
	if index < 0 || index >= pages.PageCount {
		return Page{}, fmt.Errorf("the PDF has no page %d", index+1)
	}

	drawn, err := instance.RenderPageInPixels(&requests.RenderPageInPixels{
		Page:        requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: index}},
		Width:       maxWidth,
		Height:      maxHeight,
		RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, // stamps, and what was typed into a form
	})
	if err != nil {
		return Page{}, err
	}
	defer drawn.Cleanup()

	var picture bytes.Buffer
	err = jpeg.Encode(&picture, onPaper(drawn.Result), &jpeg.Options{Quality: 90})
	return Page{JPEG: picture.Bytes(), Of: pages.PageCount}, err
}

// onPaper returns a page with white where it is transparent.
func onPaper(page responses.RenderPage) image.Image {
	if !page.HasTransparency {
		return page.RenderedImage
	}
	bounds := page.RenderedImage.Bounds()
	paper := image.NewRGBA(bounds)
	draw.Draw(paper, bounds, image.White, image.Point{}, draw.Src)
	straight := image.NRGBA(*page.RenderedImage.(*image.RGBA)) // PDFium does not premultiply
	draw.Draw(paper, bounds, &straight, image.Point{}, draw.Over)
	return paper
}
