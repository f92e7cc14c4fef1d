package review

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/store"
)

// callRoute gets a path, or posts a body to it.
func callRoute(handler http.Handler, path, secret, body string) (status int, reply string) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req := httptest.NewRequest(method, path, strings.NewReader(body))
	if secret != "" {
		req.Header.Set("Authorization", "Bearer "+secret)
	}

	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, req)
	text, _ := io.ReadAll(recorder.Body)
	return recorder.Code, string(text)
}

func TestRoutesNeedTheSecret(t *testing.T) {
	f := ticketRun(t, 20)
	r := f.begin(store.Terms{})
	tokened, path := r.Handler("")
	_, laterPath := r.Handler("")
	keyed, keyedPath := r.Handler("open-sesame")
	token := strings.TrimPrefix(path, "/#token=")
	if len(token) < 26 || path == laterPath {
		t.Errorf("two starts have the paths %s and %s", path, laterPath)
	}
	equal(t, keyedPath, "/")

	const label = `{"row": 2, "answer": "billing"}`
	routes := map[string]string{
		"/state": "", "/sheet/csv": "", "/read": label, "/label": label, "/undo": label, "/audit": `{"length": 1}`,
	}
	before := f.status(r)
	for needs, handler := range map[string]http.Handler{"token": tokened, "key": keyed} {
		for route, body := range routes {
			for _, wrong := range []string{"", "open", token[1:], token + "A"} {
				status, reply := callRoute(handler, route, wrong, body)
				if status != http.StatusUnauthorized || !strings.Contains(reply, `"needs":"`+needs) {
					t.Errorf("%s with the %s %q: got %d %s", route, needs, wrong, status, reply)
				}
			}
		}
	}
	equal(t, f.status(r), before)

	for _, open := range []string{"/", "/page.js"} {
		status, reply := callRoute(tokened, open, "", "")
		if status != http.StatusOK || strings.Contains(reply, token) {
			t.Errorf("%s has status %d, or gives the token away", open, status)
		}
	}
}

func TestRoutes(t *testing.T) {
	handler, _ := ticketRun(t, 50).begin(store.Terms{}).Handler("key")
	const label = `{"row": 2, "answer": "billing", "audit": true}`
	for _, c := range []struct {
		path, body string
		status     int
		says       string
	}{
		{"/label", `{"run": "0000", "row": 2, "answer": "billing"}`, 400, "another run"},
		{"/sheet/csv?run=0000", "", 400, "another run"},
		{"/label", `{"row": 51, "answer": "billing"}`, 400, "no row 51"},
		{"/read", `{"row": 0, "answer": "billing"}`, 400, "no row 0"},
		{"/label", `{"row": 2, "answer": "sales"}`, 400, "is not one of"},
		{"/label", `{"row": 2, "answer": "` + strings.Repeat("a", maxBody) + `"}`, 400, "1 MiB"},
		{"/sheet/exe", "", 400, "csv"},
		{"/read", `{"row": 2, "answer": "BILLING"}`, 200, "Read as billing"},
		{"/state", "", 200, `"reviewed":0`},
		{"/label", label, 200, `"reviewed":1`},
		{"/label", label, 200, `"reviewed":1`},
		{"/label", `{"row": 2, "answer": "account"}`, 200, `"last":{"row":2,"answer":"billing"},"notice"`},
		{"/sheet/csv", "", 200, "billing,review\n"},
	} {
		status, reply := callRoute(handler, c.path, "key", c.body)
		if status != c.status || !strings.Contains(reply, c.says) {
			t.Errorf("%s %.60s: got %d %.600s", c.path, c.body, status, reply)
		}
		if strings.Contains(reply, `"vote"`) || strings.Contains(reply, "It reads like") {
			t.Errorf("%s shows the vote in the audit", c.path)
		}
	}
}

func TestReadingOfWholeAnswer(t *testing.T) {
	dayFirst := answer.Format{Kind: answer.Date, DayFirst: true}
	number := answer.Format{Kind: answer.Number}
	for _, c := range []struct {
		format      answer.Format
		typed, want string
	}{
		{dayFirst, "03.04.2026", "Read as 3 April 2026"},
		{dayFirst, "2026-03-04", "Read as 4 March 2026"},
		{dayFirst, "3 April 2026", ""},
		{number, "1/4", "Read as 0.25"},
		{number, " 12 ", ""},
		{number, "", ""},
		{number, "many", `"many" is not a number`},
		{number, "?", `Read as "cannot tell"`},
	} {
		f, err := newForm(mirror.Settings{Format: c.format})
		must(t, err)
		equal(t, f.readAs(store.Entry{}, c.typed, nil)[""], c.want)
	}
}

func TestReadingsOfHalfARecord(t *testing.T) {
	r := invoices(t, 8).begin(store.Terms{})
	e, err := r.entry(t.Context(), 0)
	must(t, err)
	got := r.form.readAs(e, "", map[string]string{"due": "25.03.2026", "total": "many"})
	equal(t, got, map[string]string{
		"due": "Read as 25 March 2026", "total": `"many" is not a number`, "vendor": "", "bank.code": "",
	})
}
