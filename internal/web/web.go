// Package web holds the guard on who may use the command's servers.
package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// A Refusal says why a request may not use a server.
type Refusal struct {
	Status        int
	Code, Message string
}

// The refusals of [Guard].
var (
	BadKey = &Refusal{
		http.StatusUnauthorized, "invalid_api_key",
		"the key is missing or wrong; send the server's MIRROR_API_KEY as a bearer token",
	}
	crossSite = &Refusal{
		http.StatusForbidden, "cross_site_request",
		"another site's page may not use a server that has no key; set MIRROR_API_KEY on the server",
	}
	foreignHost = &Refusal{
		http.StatusForbidden, "foreign_host",
		"a server that has no key answers only to localhost or a loopback address; " +
			"use one, or set MIRROR_API_KEY on the server",
	}
)

var sameOrigin http.CrossOriginProtection

// Guard returns nil if r may use a server with the given key. A server whose
// key is empty is open to programs and to its own pages, but not to other sites.
func Guard(r *http.Request, key string) *Refusal {
	if key != "" {
		if !bears(r, key) {
			return BadKey
		}
		return nil
	}

	// A page that has pointed its own name at 127.0.0.1 is of the same origin
	// to the browser. Only the Host header gives it away.
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if ok && local.IP.IsLoopback() && !namesLoopback(r.Host) {
		return foreignHost
	}
	if sameOrigin.Check(r) != nil {
		return crossSite
	}
	return nil
}

// bears reports whether r has key as its bearer token. The time that it takes
// tells nothing of the key, not even its length.
func bears(r *http.Request, key string) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(strings.TrimSpace(token)))
	want := sha256.Sum256([]byte(key))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func namesLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || strings.EqualFold(host, "localhost")
}
