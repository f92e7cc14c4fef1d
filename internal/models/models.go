package models

import (
	"cmp"
	"context"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider/anthropic"
	"github.com/mirror/mirror/provider/local"
	"github.com/mirror/mirror/provider/openai"
	"github.com/mirror/mirror/provider/replay"
)

// A Model is a provider's model, with what the commands need to know of it.
// It does not retry.
type Model struct {
	mirror.Model
	Spec Spec
	// Name is what users are shown. It holds no secret, and parses as a Spec.
	Name string
	// Identity is equal for models whose replies can stand for one another's:
	// the address and the name, or the hash of local weights.
	Identity string
	// Weights is the SHA-256 of a local model's weights.
	Weights string
	// Endpoint, if not nil, gives the model's OpenAI-compatible server.
	Endpoint func(context.Context) (baseURL, key string, err error)
}

// Options are the settings that models are opened with.
type Options struct {
	// Timeout bounds one call.
	Timeout time.Duration
	// Local configures local models, but for their name and timeout.
	Local local.Config
}

// Open returns the model that spec names. For a local one it may download
// weights, and the caller must close it.
func Open(ctx context.Context, spec Spec, opt Options) (*Model, error) {
	m := &Model{Spec: spec, Name: spec.String(), Identity: spec.String()}
	var key string // the provider's variable, unless set
	if spec.Keyless {
		key = "none"
	}
	switch spec.Provider {
	case Local:
		opt.Local.Model, opt.Local.Timeout = spec.Name, opt.Timeout
		l, err := local.Open(ctx, opt.Local)
		if err != nil {
			return nil, err
		}
		m.Model, m.Name, m.Endpoint = l, l.Name(), l.Endpoint
		m.Weights, m.Identity = l.SHA256(), "sha256:"+l.SHA256()
	case Replay:
		r, err := replay.Open(spec.Name)
		if err != nil {
			return nil, err
		}
		m.Model = r
	case Anthropic:
		a, err := anthropic.New(anthropic.Config{Model: spec.Name, BaseURL: spec.URL, Key: key, Timeout: opt.Timeout})
		if err != nil {
			return nil, err
		}
		m.Model = a
	default:
		o, err := openai.New(openai.Config{Vendor: spec.Provider, Model: spec.Name, BaseURL: spec.URL, Key: key, Timeout: opt.Timeout})
		if err != nil {
			return nil, err
		}
		address, _, _ := o.Endpoint(ctx)
		m.Model, m.Endpoint, m.Identity = o, o.Endpoint, spec.Name+"@"+public(address)
	}
	return m, nil
}

// LocalMaxTokens caps a local model's reply, unless the request does.
const LocalMaxTokens = 1024

// Complete implements [mirror.Model]. A request without a cap means the same
// to a local model whatever its server was sized for, as the journal assumes.
func (m *Model) Complete(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
	if m.Spec.Provider != Local {
		return m.Model.Complete(ctx, req)
	}
	req.MaxTokens = cmp.Or(req.MaxTokens, LocalMaxTokens)
	reply, err := m.Model.Complete(ctx, req)
	reply.Served = "" // the weights say which model it is, and the server's name for them does not
	return reply, err
}

// Recording returns the model's recording, or nil if it is a live model.
func (m *Model) Recording() *replay.Model {
	r, _ := m.Model.(*replay.Model)
	return r
}

// TooSmallToReflect reports whether m is a local model of under a billion
// parameters. Such a model can fill in the form of a reflection, but with nonsense.
func (m *Model) TooSmallToReflect() bool {
	l, ok := m.Model.(*local.Model)
	return ok && l.Parameters() > 0 && l.Parameters() < 1e9
}

// Start makes a local model ready, which its first call would otherwise do.
func (m *Model) Start(ctx context.Context) error {
	if l, ok := m.Model.(*local.Model); ok {
		return l.Start(ctx)
	}
	return nil
}

// Close ends a local model's server.
func (m *Model) Close() error {
	if l, ok := m.Model.(*local.Model); ok {
		return l.Close()
	}
	return nil
}
