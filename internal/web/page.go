package web

import (
	_ "embed" // for CSS and JS
	"io"
	"net/http"
)

// CSS styles plain HTML, light or dark as the reader prefers, and loads
// nothing. Its colours are custom properties, such as --accent and --series-1.
// It adds these classes:
//
//	masthead, brand     the strip at the top, and the name in it
//	card                a panel
//	stack, columns      panels one above another; side by side where there is room
//	stats               a <dl> of headline figures, each in a <div>
//	badge               a short label; with good, warn or bad for its tone
//	note                a warning; with bad for an error
//	bar                 a track whose child's width shows a share
//	controls, chip      a row of them; a small button, lit by aria-pressed
//	scroll              lets a wide table scroll by itself
//	num, best           a cell of figures; the best of its column
//	muted, small        lesser text
//	verbatim            a model's text, with its line breaks
//	unseen              text for screen readers alone
//
//go:embed shared.css
var CSS string

// JS declares the functions that a page's own script, put after it, can use.
//
//go:embed shared.js
var JS string

// policy lets a page run its own script and call its own server, and no more.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; " +
	"connect-src 'self'; img-src 'self' data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">` +
	`<circle cx="8" cy="8" r="6" fill="none" stroke="#3d52d5" stroke-width="2"/>` +
	`<path d="M8 2a6 6 0 0 0 0 12z" fill="#3d52d5"/></svg>`

// ServePage routes a page at /, with icon.svg, page.css and page.js beside it. The
// last two are [CSS] and [JS] followed by the page's own.
func ServePage(mux *http.ServeMux, html, css, js string) {
	for pattern, file := range map[string]struct{ mediaType, content string }{
		"GET /{$}":      {"text/html", html},
		"GET /page.css": {"text/css", CSS + css},
		"GET /page.js":  {"text/javascript", JS + js},
		"GET /icon.svg": {"image/svg+xml", icon},
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", file.mediaType+"; charset=utf-8")
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Cache-Control", "no-cache")
			_, _ = io.WriteString(w, file.content) // the reader may have left
		})
	}
}
