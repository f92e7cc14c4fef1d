// Package model knows models by their names, such as "openai/gpt-6-luna", and their
// prices. Below it, package pool opens them, and package limit bounds their calls.
package model

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mirror/mirror/internal/model/vendors"
)

// The providers that are not vendors of package openai.
const (
	Local     = "local"
	Replay    = "replay"
	Anthropic = "anthropic"
)

func providers() []string {
	return append([]string{Local, Replay, Anthropic}, vendors.Names()...)
}

// Prefixes returns the ways in which a name can begin.
func Prefixes() []string {
	var prefixes []string
	for _, provider := range providers() {
		if provider != Local { // which is a whole name
			provider += "/"
		}
		prefixes = append(prefixes, provider)
	}
	return prefixes
}

// A Name names a model, as PROVIDER/MODEL or PROVIDER/MODEL@URL.
type Name struct {
	Provider string
	Model    string // empty for the default local model
	URL      string // empty for the provider's own address
	Keyless  bool   // the key in the environment is not for this address
}

// Parse reads a name.
func Parse(text string) (Name, error) {
	provider, rest, _ := strings.Cut(strings.TrimSpace(text), "/")
	n := Name{Provider: strings.ToLower(provider), Model: rest}
	if !slices.Contains(providers(), n.Provider) {
		shown, _, _ := strings.Cut(text, "@") // an address may hold a secret
		known := strings.Join(providers(), ", ")
		return n, fmt.Errorf("unknown model %q; write PROVIDER/NAME, where PROVIDER is one of %s", shown, known)
	}

	if beforeScheme, _, hasURL := strings.Cut(rest, "://"); hasURL && n.Remote() {
		at := strings.LastIndex(beforeScheme, "@")
		n.Model = rest[:max(at, 0)]
		n.URL = rest[at+1:]
	}

	switch {
	case n.Model == "" && n.Provider == Replay:
		return n, fmt.Errorf("%s needs a recording; write replay/PATH", Replay)
	case n.Model == "" && n.Provider != Local:
		return n, fmt.Errorf("%s needs a model's name; write %[1]s/NAME", n.Provider)
	}
	return n, nil
}

// Remote reports whether the model is at a server that has an address.
func (n Name) Remote() bool { return n.Provider != Local && n.Provider != Replay }

// Charges reports whether calls to the model may cost money.
func (n Name) Charges() bool { return n.Remote() && n.Provider != "ollama" }

// SendsKeyAway reports whether calls would take a key from the environment to
// another machine than the provider's own, or this one.
func (n Name) SendsKeyAway() bool {
	u, err := url.Parse(n.URL)
	if n.URL == "" || err != nil {
		return false
	}
	here := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	return !here && n.HasKey()
}

// HasKey reports whether the environment holds a key for the provider.
func (n Name) HasKey() bool {
	if n.Provider == Anthropic {
		return os.Getenv("ANTHROPIC_API_KEY") != ""
	}
	vendor, _ := vendors.Lookup(n.Provider)
	return os.Getenv(vendor.KeyVariable) != ""
}

// File returns the path of a recording or of weights on disk, or "".
func (n Name) File() string {
	repo, _, namesFile := strings.Cut(n.Model, ":")
	inRepo := namesFile && strings.Contains(repo, "/")
	weights := n.Provider == Local && strings.EqualFold(path.Ext(n.Model), ".gguf") && !inRepo
	if weights || n.Provider == Replay {
		return n.Model
	}
	return ""
}

// Short returns the name without its address.
func (n Name) Short() string { return strings.TrimSuffix(n.Provider+"/"+n.Model, "/") }

// String returns the name, less any secret in its address.
func (n Name) String() string {
	if n.URL == "" {
		return n.Short()
	}
	return n.Short() + "@" + PublicURL(n.URL)
}

// PublicURL returns an address without the parts that can hold a secret.
func PublicURL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/")}
	return public.String()
}
