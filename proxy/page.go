package proxy

import (
	"bytes"
	_ "embed" // for the page
	"html/template"
	"net/http"

	"github.com/mirror/mirror/internal/look"
)

var (
	//go:embed page/index.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS []byte
)

// pagePolicy lets the page run its own script and call its own server, and no more.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// routePage serves the page, which needs no key: it asks its user for one.
func (s *server) routePage() {
	var html bytes.Buffer
	err := template.Must(template.New("").Parse(pageHTML)).Execute(&html, map[string]any{
		"NeedsKey": s.Key != "", "Fixed": s.Solver.Profile != nil, "Settings": s.settings, "MaxSamples": s.MaxSamples,
	})
	if err != nil {
		panic(err) // the template is ours
	}
	serve := func(pattern, mediaType string, content []byte) {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
			w.Header().Set("Content-Security-Policy", pagePolicy)
			w.Header().Set("Cache-Control", "no-cache")
			_, _ = w.Write(content)
		})
	}
	serve("GET /{$}", "text/html", html.Bytes())
	serve("GET /page.css", "text/css", []byte(look.CSS+pageCSS))
	serve("GET /page.js", "text/javascript", pageJS)
}
