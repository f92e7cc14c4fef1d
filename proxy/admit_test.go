package proxy

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/semaphore"
)

func TestBytesInHand(t *testing.T) {
	model := gated(votesFor("1"), 0)
	c := voting(model)
	c.MaxBodyBytes = 2 << 20
	const room = 3 << 20
	f := start(t, c, func(s *server) { s.bodyBytes = semaphore.NewWeighted(room) })
	large := question(`"user":"` + strings.Repeat("x", 1<<20) + `"`)
	post := func(body io.Reader) *http.Response {
		resp, err := f.Client().Post(f.URL+chatPath, "application/json", body)
		if err != nil {
			t.Error(err)
			return new(http.Response)
		}
		resp.Body.Close()
		return resp
	}
	chunked := func() io.Reader { return io.MultiReader(strings.NewReader(large)) }

	// A body of unknown size keeps only the room that it turns out to need.
	var inHand sync.WaitGroup
	for _, body := range []io.Reader{chunked(), strings.NewReader(large), strings.NewReader(question(""))} {
		inHand.Go(func() {
			if status := post(body).StatusCode; status != http.StatusOK { //nolint:bodyclose // post does
				t.Errorf("a request with room got %d", status)
			}
		})
		for range 4 {
			<-model.waiting
		}
	}
	for _, body := range []io.Reader{chunked(), strings.NewReader(large)} {
		r := post(body) //nolint:bodyclose // post does
		if !asksToRetry(r.StatusCode, r.Header) {
			t.Errorf("a request past the bound got %d %v", r.StatusCode, r.Header)
		}
	}
	close(model.open)
	inHand.Wait()
	f.post(chatPath, large[:len(large)-1]).refused(400, "", "not a JSON object")

	f.Close()
	if !f.Config.Handler.(*server).bodyBytes.TryAcquire(room) {
		t.Error("some room was never given back")
	}
}
