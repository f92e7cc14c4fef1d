package review

import (
	"context"
	"crypto/rand"
	_ "embed" // for the page
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/store"
	"github.com/mirror/mirror/internal/web"
)

var (
	//go:embed page/index.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/client.js
	clientJS string
	//go:embed page/labels.js
	labelsJS string
	//go:embed page/fields.js
	fieldsJS string
	//go:embed page/accept.js
	acceptJS string
	//go:embed page/documents.css
	documentsCSS string
	//go:embed page/documents.js
	documentsJS string
	//go:embed page/panels.js
	panelsJS string
	//go:embed page/list.js
	listJS string
	//go:embed page/page.js
	pageJS string
)

// maxBody is the size of the largest request.
const maxBody = 1 << 20

// A request is what the page asks of the server.
type request struct {
	// Run guards against a tab that was left open on another review.
	Run string `json:"run"`
	// Tab tells reviewers apart. A request without one holds no row.
	Tab string `json:"-"`

	Row int `json:"row"` // from 1
	// Audit says that the row was shown without its vote, and Change that it was shown with its label.
	Audit  bool              `json:"audit"`
	Change bool              `json:"change"`
	Answer string            `json:"answer"`
	Fields map[string]string `json:"fields"`

	// Length is that of the audit, or of the list of labels that match Query.
	Length int    `json:"length"`
	Query  string `json:"query"`

	// Document is the index of one of the row's, and Page that of a page in it.
	Document int `json:"document"`
	Page     int `json:"page"`
}

// tabHeader carries [request.Tab].
const tabHeader = "Mirror-Tab"

// A failure tells the page why a request was not served.
type failure struct {
	Message string `json:"message"`
	// Field is the field of a record that is at fault.
	Field string `json:"field,omitempty"`
	// Needs is the secret that the request lacks: "token" or "key".
	Needs string `json:"needs,omitempty"`
}

var (
	needsKey = failure{
		Needs:   "key",
		Message: "This page needs the key that mirror review was given in MIRROR_API_KEY.",
	}
	needsToken = failure{
		Needs: "token",
		Message: "This tab's address is out of date or incomplete. " +
			"Each time that mirror review starts, it prints a new one. Paste that here.",
	}
)

// Handler returns the page on which a person reviews, and the path to open it
// at. Every route that reads or writes rows needs a secret. That is the key,
// which the page asks for, or if the key is empty a random token in the path.
func (r *Review) Handler(key string) (handler http.Handler, path string) {
	secret := key
	locked := needsKey
	path = "/"
	if key == "" {
		secret = rand.Text()
		locked = needsToken
		// A browser sends a fragment to no one, and takes a new one without
		// reloading. The page passes it on as a bearer token.
		path = "/#token=" + secret
	}

	mux := http.NewServeMux()
	script := clientJS + labelsJS + fieldsJS + acceptJS + documentsJS + panelsJS + listJS + pageJS
	web.ServePage(mux, pageHTML, pageCSS+documentsCSS, script)
	for pattern, serve := range map[string]route{
		"GET /state":          jsonRoute(r, r.serveState),
		"POST /state":         jsonRoute(r, r.serveState),
		"POST /read":          jsonRoute(r, r.serveReadings),
		"POST /label":         jsonRoute(r, r.serveLabel),
		"POST /undo":          jsonRoute(r, r.serveUndo),
		"POST /hold":          jsonRoute(r, r.serveHold),
		"POST /release":       jsonRoute(r, r.serveRelease),
		"POST /list":          jsonRoute(r, r.serveList),
		"POST /row":           jsonRoute(r, r.serveRow),
		"POST /picture":       jsonRoute(r, r.servePicture),
		"POST /teaching/end":  jsonRoute(r, r.serveEndTeaching),
		"POST /audit":         jsonRoute(r, r.serveAudit),
		"GET /sheet/{format}": r.serveSheet,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			if web.Guard(req, secret) != nil {
				writeJSON(w, http.StatusUnauthorized, locked)
			} else if err := serve(w, req); err != nil {
				writeError(w, err)
			}
		})
	}
	return mux, path
}

// A route serves a request, or writes nothing and returns why.
type route func(http.ResponseWriter, *http.Request) error

// jsonRoute returns a route that gives act the page's request, and sends its result.
func jsonRoute[T any](r *Review, act func(context.Context, request) (T, error)) route {
	return func(w http.ResponseWriter, req *http.Request) error {
		q := request{Tab: term.Clip(req.Header.Get(tabHeader), 40)}
		if req.Method == http.MethodPost {
			if err := json.NewDecoder(http.MaxBytesReader(w, req.Body, maxBody)).Decode(&q); err != nil {
				return llm.Invalid("the request is not JSON of at most %d MiB; give a shorter answer", maxBody>>20)
			}
		}
		if err := r.checkSameRun(q.Run); err != nil {
			return err
		}

		result, err := act(req.Context(), q)
		if err != nil {
			return err
		}
		writeJSON(w, http.StatusOK, result)
		return nil
	}
}

// checkSameRun refuses a request that names another run than the review's.
func (r *Review) checkSameRun(id string) error {
	if id != "" && id != r.run.ID {
		return llm.Invalid("this page shows another run than the one now served; "+
			"reload it, or go back with: mirror review %.40s", id)
	}
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the reader may have left
}

func writeError(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if llm.IsInvalid(err) {
		status = http.StatusBadRequest
	}
	ofField, _ := errors.AsType[fieldError](err)
	writeJSON(w, status, failure{Message: err.Error(), Field: ofField.Field})
}

// serveSheet sends the finished sheet. It is written whole first, so that a
// failure is an error and not a short file.
func (r *Review) serveSheet(w http.ResponseWriter, req *http.Request) error {
	format := req.PathValue("format")
	if !slices.Contains([]string{"csv", "xlsx", "jsonl"}, format) {
		return llm.Invalid("the sheet comes as csv, xlsx or jsonl")
	}
	if err := r.checkSameRun(req.FormValue("run")); err != nil {
		return err
	}

	dir, err := os.MkdirTemp("", "mirror-review")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "sheet."+format)
	if err := r.WriteFinal(req.Context(), path, nil, store.Brief); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", "attachment")
	http.ServeFile(w, req, path)
	return nil
}
