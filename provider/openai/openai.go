// Package openai calls any service that speaks OpenAI's Chat Completions.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/internal/wire"
)

// Config configures a [Model]. Only Model is required.
type Config struct {
	// Vendor picks the address, the key's variable and the dialect: one of
	// [Vendors]. It defaults to "openai"; "vllm" suits any compatible server.
	Vendor string
	// Model is the service's name for the model; on Azure, the deployment.
	Model string
	// BaseURL replaces the vendor's address, and makes the key optional.
	BaseURL string
	// Key defaults to the vendor's own variable, such as OPENAI_API_KEY.
	Key string
	// Timeout bounds one call; 0 means 10 minutes.
	Timeout time.Duration
	// Client defaults to one that suits many calls at once.
	Client *http.Client
}

// A Model is a [mirror.Model] that asks for one choice per call.
//
// If the service refuses a part of a request that a vote can do without, such
// as the seed, the Model leaves it out from then on, and warns if it was the
// user's. It repeats no other failed call; see [provider.Retry].
type Model struct {
	name     string
	vendor   string
	traits   vendor
	baseURL  string
	endpoint wire.Endpoint
	capField string
	dialect  wire.Dialect
}

const completions = "/chat/completions"

// New returns a Model. It calls nothing.
func New(c Config) (*Model, error) {
	c.Vendor = cmp.Or(c.Vendor, "openai")
	v, ok := vendors[c.Vendor]
	if !ok {
		return nil, fmt.Errorf("unknown vendor %q; use one of %s", c.Vendor, strings.Join(Vendors(), ", "))
	}
	if c.Model == "" {
		return nil, fmt.Errorf("the model has no name; write it as %s/NAME", c.Vendor)
	}
	key, err := wire.CleanKey(cmp.Or(c.Key, os.Getenv(v.keyVariable)), v.keyVariable)
	if err != nil {
		return nil, err
	}
	if key == "" && c.BaseURL == "" && !v.keyless {
		return nil, fmt.Errorf("%s needs a key; set %s", c.Vendor, v.keyVariable)
	}
	base := cmp.Or(c.BaseURL, v.baseURL, os.Getenv(v.urlVariable))
	if base == "" {
		return nil, fmt.Errorf("%s needs your resource's address; set %s, or give a base URL", c.Vendor, v.urlVariable)
	}
	u, err := wire.ParseURL(base, completions)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	if c.Vendor == "azure" {
		if u.Path == completions { // the portal shows the bare resource
			u.Path = "/openai/v1" + completions
		}
		if key != "" {
			header.Set("Api-Key", key)
		}
	}
	root := *u
	root.Path = strings.TrimSuffix(u.Path, completions)
	return &Model{
		name:     c.Model,
		vendor:   c.Vendor,
		traits:   v,
		baseURL:  root.String(),
		capField: cmp.Or(v.capField, fieldCap),
		endpoint: wire.Endpoint{
			URL: u, Header: header, Key: key, KeyVariable: v.keyVariable,
			QuotaRefills: c.Vendor == "dashscope", Timeout: c.Timeout, Client: c.Client,
		},
	}, nil
}

// Endpoint returns the address and the key that m uses, for a caller that
// forwards other requests to the same service. It never fails.
func (m *Model) Endpoint(context.Context) (baseURL, key string, err error) {
	return m.baseURL, m.endpoint.Key, nil
}

// Complete implements [mirror.Model]. A failed call is a [*provider.Error].
func (m *Model) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	reply, err := m.complete(ctx, req)
	if err == nil {
		err = m.checkWhole(ctx, req, reply.InputTokens)
	}
	if err != nil {
		return mirror.Reply{}, err
	}
	return reply, nil
}

func (m *Model) complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	var sent *draft
	reply, err := m.dialect.Negotiate(func(quirks []string) (mirror.Reply, error) {
		sent = m.draft(req, quirks)
		body, err := json.Marshal(sent.fields)
		if err != nil {
			return mirror.Reply{}, fmt.Errorf("the request is not valid JSON: %w", err)
		}
		resp, err := m.endpoint.Post(ctx, body)
		if err != nil {
			return mirror.Reply{}, err
		}
		return m.decode(resp, sent)
	}, func(r *wire.Refusal) []string { return sent.suspects(r) })
	if r, ok := errors.AsType[*wire.Refusal](err); ok && sent.toolsUnthinking && r.Blames(fieldEffort) {
		err = fmt.Errorf("%w; %s takes tools only on the Responses API, which mirror does not call, so use another model", err, m.name)
	}
	return reply, err
}
