package cli

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// fill is a script's command. It copies the second column of a sheet to its last, as a reviewer would.
func fill(ts *testscript.TestScript, _ bool, args []string) {
	lines, err := csv.NewReader(strings.NewReader(ts.ReadFile(args[0]))).ReadAll()
	ts.Check(err)
	for _, line := range lines[1:] {
		line[len(line)-1] = line[1]
	}
	file, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Check(errors.Join(csv.NewWriter(file).WriteAll(lines), file.Close()))
}

// A pageView is part of what the review's page is sent.
type pageView struct {
	Reviewed int
	Card     struct{ Row int }
}

// callPage gets a route of the review's page, or posts a body to it.
func callPage(t *testing.T, url, token, body string) (view pageView, status int) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)

	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if err := json.NewDecoder(res.Body).Decode(&view); err != nil {
		t.Fatal(err)
	}
	return view, res.StatusCode
}

func TestKilledReviewLosesNothing(t *testing.T) {
	dir := t.TempDir()
	server := standin.Start(t, standin.Config{})
	run := mirrorIn(t, dir, "run", sums(t, 40), "--method", "cot", "-m", "vllm/adder@"+server.URL)
	if log, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}

	var before pageView
	oldToken := ""
	for start := range 3 {
		cmd := mirrorIn(t, dir, "review", "last", "--listen", "127.0.0.1:0", "--json")
		stdout, _ := cmd.StdoutPipe()
		var served struct{ URL string }
		if err := errors.Join(cmd.Start(), json.NewDecoder(stdout).Decode(&served)); err != nil {
			t.Fatal(err)
		}
		base, token, _ := strings.Cut(served.URL, "#token=")
		if _, status := callPage(t, base+"state", oldToken, ""); status != http.StatusUnauthorized {
			t.Errorf("start %d answers the token %q with status %d", start, oldToken, status)
		}

		view, _ := callPage(t, base+"state", token, "")
		if view.Reviewed != start || start > 0 && view != before {
			t.Errorf("start %d shows %+v, and the last one showed %+v", start, view, before)
		}
		label := fmt.Sprintf(`{"row": %d, "audit": true, "answer": "7"}`, view.Card.Row)
		before, _ = callPage(t, base+"label", token, label)
		oldToken = token
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it was killed
	}
}
