package proxy

import (
	_ "embed" // for the page
	"html/template"
	"net/http"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/display"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/internal/trace"
	"github.com/mirror/mirror/internal/web"
	"github.com/mirror/mirror/proxy/internal/api"
)

var (
	//go:embed page/index.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/form.js
	formJS string
	//go:embed page/result.js
	resultJS string
	//go:embed page/vote.js
	voteJS string
)

// routePage serves the page, which needs no key: it asks its user for one, and
// only then learns of the server's tasks.
func (s *server) routePage() {
	var html strings.Builder
	err := template.Must(template.New("").Parse(pageHTML)).Execute(&html, map[string]any{
		"NeedsKey":   s.config.Key != "",
		"Settings":   s.tasks[0].resolved.Settings,
		"MaxSamples": s.config.MaxSamples,
		"Methods":    task.Lookup("method").Type.Words,
		"Kinds":      task.Lookup("kind").Type.Words,
	})
	if err != nil {
		panic(err) // the template is ours
	}
	web.ServePage(s.mux, html.String(), pageCSS, formJS+resultJS+voteJS)
	s.mux.Handle("GET /page.json", s.guarded(http.HandlerFunc(s.describeTasks)))
	s.route(http.MethodPost, "/page/vote", s.voteForPage)
}

// A pageTask tells the page how to fill its form for one vote.
type pageTask struct {
	Model   string        `json:"model"`
	Method  mirror.Method `json:"method"`
	Samples int           `json:"samples"`
	Format  answer.Format `json:"format"`
	// Fixed says that a profile fixes those settings.
	Fixed bool `json:"fixed"`
	// Texts and Slots are the template's, and Fills says that the server puts a lone text in it.
	Texts []string `json:"texts"`
	Slots []string `json:"slots"`
	Fills bool     `json:"fills"`
}

func (s *server) describeTasks(w http.ResponseWriter, _ *http.Request) {
	var tasks []pageTask
	for _, t := range s.tasks {
		vote := t.resolved
		wording := t.template
		if vote.Profile != nil && t.Template == "" {
			wording, _ = prompt.ParseTemplate(vote.Profile.Template) // the server leaves this one to its clients
		}
		tasks = append(tasks, pageTask{
			Model:   t.model,
			Method:  vote.Method,
			Samples: vote.Samples,
			Format:  vote.Format,
			Fixed:   vote.Profile != nil,
			Texts:   wording.Texts,
			Slots:   wording.Slots,
			Fills:   t.Template != "",
		})
	}
	writeJSON(w, http.StatusOK, tasks)
}

// voteForPage takes a request of Chat Completions, and streams its vote as pageEvents.
func (s *server) voteForPage(r *request) error {
	defer s.release(r)
	_, body, err := s.readBody(r)
	if err != nil {
		return err
	}
	if !s.votes(body.Model) {
		return noSuchModel("the server has no such task; load the page again")
	}
	parsed, err := api.Chat(body)
	if err != nil {
		return err
	}
	j, err := s.newJob(body.Model, parsed)
	if err != nil {
		return err
	}
	resolved, err := j.config.Resolve()
	if err != nil {
		return j.blame(err)
	}

	j.Responder = pageResponder{resolved}
	j.Stream = true
	j.events = true
	j.onAbstain = abstainAnswer
	waits := new(trace.Waits)
	r.Request = r.WithContext(trace.WithWaits(r.Context(), waits))
	return s.stream(r, j, func() []api.Event {
		return []api.Event{{Data: pageEvent{Wait: waits.Reason()}}}
	})
}

// A pageEvent tells the page of a call and the vote so far, of the vote's end, of an
// error, or else that the vote goes on.
type pageEvent struct {
	Call   *display.Call   `json:"call,omitempty"`
	Result *display.Result `json:"result,omitempty"`
	Ended  bool            `json:"ended,omitempty"`
	Error  string          `json:"error,omitempty"`
	// Wait says why calls are held back, if they are.
	Wait string `json:"wait,omitempty"`
}

// A pageResponder words a vote for the page.
type pageResponder struct {
	vote mirror.Config // resolved
}

func (pageResponder) Opening() []api.Event { return nil }

func (p pageResponder) Progress(call mirror.Call, sofar mirror.Result) api.Event {
	return api.Event{Data: pageEvent{Call: new(display.OfCall(call)), Result: new(display.SoFar(sofar, p.vote))}}
}

func (p pageResponder) Whole(o api.Outcome) any {
	return pageEvent{Result: new(display.Of(o.Result, p.vote)), Ended: true}
}

func (p pageResponder) Closing(o api.Outcome) []api.Event { return []api.Event{{Data: p.Whole(o)}} }

func (pageResponder) Failure(e *api.Error) api.Event {
	return api.Event{Data: pageEvent{Error: e.Message}}
}
