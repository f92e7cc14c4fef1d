package proxy

import (
	"net/http"

	"github.com/mirror/mirror/internal/web"
	"github.com/mirror/mirror/proxy/internal/api"
)

// guard refuses a request that may not use the server.
func (s *server) guard(r *http.Request) error {
	refusal := web.Guard(r, s.config.Key)
	if refusal == nil {
		return nil
	}
	return &api.Error{Status: refusal.Status, Code: refusal.Code, Message: refusal.Message}
}

// guarded returns h guarded like the API, but neither logged nor counted.
func (s *server) guarded(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.guard(r); err != nil {
			s.newRequest(w, r).fail(err)
			return
		}
		h.ServeHTTP(w, r)
	})
}
