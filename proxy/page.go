package proxy

import (
	_ "embed" // for the page
	"html/template"
	"net/http"
	"strings"

	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/internal/web"
)

var (
	//go:embed page/index.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/form.js
	formJS string
	//go:embed page/vote.js
	voteJS string
)

// routePage serves the page, which needs no key: it asks its user for one, and
// only then learns of the server's tasks.
func (s *server) routePage() {
	var html strings.Builder
	err := template.Must(template.New("").Parse(pageHTML)).Execute(&html, map[string]any{
		"NeedsKey": s.Key != "", "Settings": s.offers[0].settings, "MaxSamples": s.MaxSamples,
		"Methods": task.Lookup("method").Type.Words, "Kinds": task.Lookup("kind").Type.Words,
	})
	if err != nil {
		panic(err) // the template is ours
	}
	web.ServePage(s.mux, html.String(), pageCSS, formJS+voteJS)
	s.mux.Handle("GET /page.json", s.guarded(http.HandlerFunc(s.describeOffers)))
}

// describeOffers tells the page how to fill its form for each vote.
func (s *server) describeOffers(w http.ResponseWriter, _ *http.Request) {
	var offers []map[string]any
	for _, o := range s.offers {
		profile, worded := o.Solver.Profile, o.wording
		if profile != nil && o.Template == "" {
			worded, _ = prompt.ParseTemplate(profile.Template) // the server leaves this one to its clients
		}
		offers = append(offers, map[string]any{
			"model": o.model, "fixed": profile != nil, "texts": worded.Texts, "slots": worded.Slots,
			"method": o.settings.Method, "samples": o.settings.Samples, "format": o.settings.Format,
		})
	}
	writeJSON(w, http.StatusOK, offers)
}
