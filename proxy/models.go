package proxy

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A listing describes a model that a client can ask for.
type listing struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

func (s *server) listModels(r *request) error {
	r.respond(http.StatusOK, map[string]any{"object": "list", "data": s.allModels(r.Context())})
	return nil
}

func (s *server) showModel(r *request) error {
	id := r.PathValue("id")
	models := s.taskModels()
	if !s.votes(id) || strings.HasPrefix(id, namedPrefix) {
		models = s.allModels(r.Context())
	}
	i := slices.IndexFunc(models, func(m listing) bool { return m.ID == id })
	if i < 0 {
		return noSuchModel("there is no such model; /v1/models lists them")
	}
	r.respond(http.StatusOK, models[i])
	return nil
}

func (s *server) ownListing(id string) listing {
	return listing{ID: id, Object: "model", Created: s.started.Unix(), OwnedBy: "mirror"}
}

// taskModels returns "mirror" and the tasks.
func (s *server) taskModels() []listing {
	var models []listing
	for _, t := range s.tasks {
		models = append(models, s.ownListing(t.model))
	}
	return models
}

// allModels returns those, and then each of the upstream's models and its vote.
func (s *server) allModels(ctx context.Context) []listing {
	models := s.taskModels()
	for _, m := range s.upstreamModels(ctx) {
		if s.votes(m.ID) || !isModelName(m.ID) {
			continue // hidden by our own, or the path of a file
		}
		m.Object = "model"
		models = append(models, m)
		if s.config.Named != nil && s.config.Solver.Profile == nil {
			models = append(models, s.ownListing(namedPrefix+m.ID))
		}
	}
	return models
}

// upstreamModels returns none if the upstream does not list them promptly.
// Clients take a failed listing for a dead server.
func (s *server) upstreamModels(ctx context.Context) []listing {
	if s.config.Upstream == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()

	req, hidden, err := s.upstreamRequest(ctx, http.MethodGet, "/models", nil)
	if err != nil {
		return nil
	}
	resp, err := s.transport.RoundTrip(req)
	if err != nil {
		return nil
	}
	defer resp.Body.Close()

	data, _ := io.ReadAll(io.LimitReader(resp.Body, 8<<20))
	var list struct{ Data []listing }
	_ = json.Unmarshal(hidden.redact(data, longSecret), &list)
	return list.Data
}
