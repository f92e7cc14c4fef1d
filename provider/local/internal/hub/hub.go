// Package hub downloads files from the Hugging Face hub into the cache that the
// hub's own clients use, and obeys their environment variables.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirror/mirror/provider/internal/wire"
)

// A Client reads the main branch of model repositories.
type Client struct {
	// Progress, if set, hears how far the download of a file of weights has come.
	Progress func(file string, done, total int64)
	// Notify, if set, hears why the client waits.
	Notify func(message string)

	endpoint *url.URL
	cache    string
	token    string
	offline  bool
	patience time.Duration // for an answer about a file or a repository
	stall    time.Duration // for the next bytes of a download
	pause    time.Duration // before the first retry
}

// FromEnv returns the Client that the HF_* variables describe.
func FromEnv() (*Client, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("HF_ENDPOINT is not an http or https URL; correct or unset it")
	}

	home := os.Getenv("HF_HOME")
	if home == "" {
		caches := os.Getenv("XDG_CACHE_HOME")
		if caches == "" {
			user, err := os.UserHomeDir()
			if err != nil {
				return nil, fmt.Errorf("no folder for downloads (%w); set HF_HOME", err)
			}
			caches = filepath.Join(user, ".cache")
		}
		home = filepath.Join(caches, "huggingface")
	}
	cache, err := filepath.Abs(cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(home, "hub")))
	if err != nil {
		return nil, err
	}

	saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token"))) // most users have none
	token := cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"), string(saved))
	token, err = wire.CleanKey(token, "HF_TOKEN")
	if err != nil {
		return nil, err
	}

	return &Client{
		endpoint: endpoint,
		cache:    cache,
		token:    token,
		offline:  slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))),
		patience: seconds("HF_HUB_ETAG_TIMEOUT"),
		stall:    seconds("HF_HUB_DOWNLOAD_TIMEOUT"),
		pause:    500 * time.Millisecond,
	}, nil
}

// seconds reads a timeout, which is 30 seconds if unset and 10 minutes at most.
func seconds(variable string) time.Duration {
	if s, err := strconv.ParseFloat(os.Getenv(variable), 64); err == nil && s > 0 {
		return time.Duration(min(s, 600) * float64(time.Second))
	}
	return 30 * time.Second
}

// A Refusal is the hub's word that something is missing, private or gated. It
// does not tell these apart to strangers.
type Refusal struct {
	Host, What string
	Status     int
}

func (r *Refusal) Error() string {
	const next = "check the name, and set HF_TOKEN if the model is gated or private"
	return fmt.Sprintf("%s refuses %s (HTTP %d); %s", r.Host, r.What, r.Status, next)
}

func (c *Client) notify(message string) {
	if c.Notify != nil {
		c.Notify(message)
	}
}

// List returns the names of the files in repo; offline, those in the cache.
func (c *Client) List(ctx context.Context, repo string) (names []string, err error) {
	if err := CheckRepo(repo); err != nil {
		return nil, err
	}
	if names := c.ListCached(repo); c.offline && len(names) > 0 {
		return names, nil
	}
	err = c.persist(ctx, func() (bool, error) {
		names, err = c.list(ctx, repo)
		return false, err
	})
	return names, err
}

func (c *Client) list(ctx context.Context, repo string) ([]string, error) {
	ctx, cancel := c.impatient(ctx)
	defer cancel()
	resp, err := c.send(ctx, http.MethodGet, c.endpoint.JoinPath("api/models", repo), repo, 0)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var info struct {
		Siblings []struct {
			Name string `json:"rfilename"`
		} `json:"siblings"`
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, 16<<20)).Decode(&info); err != nil {
		return nil, fmt.Errorf("%s sent no list of the files in %s; check HF_ENDPOINT", c.endpoint.Host, repo)
	}
	var names []string
	for _, file := range info.Siblings {
		if CheckFile(file.Name) == nil {
			names = append(names, file.Name)
		}
	}
	return names, nil
}

// Probe returns nil if the hub offers the file. It asks once, gives the hub
// three seconds, and downloads nothing.
func (c *Client) Probe(ctx context.Context, repo, file string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 3*time.Second, errSilent)
	defer cancel()
	_, err := c.stat(ctx, repo, file)
	return err
}

// A version is what the hub says of a file.
type version struct {
	commit string
	hash   string // SHA-256 of the content, or git's SHA-1 for a small file
	size   int64
}

func (c *Client) stat(ctx context.Context, repo, file string) (version, error) {
	if err := cmp.Or(CheckRepo(repo), CheckFile(file)); err != nil {
		return version{}, err
	}
	ctx, cancel := c.impatient(ctx)
	defer cancel()
	resp, err := c.send(ctx, http.MethodHead, c.endpoint.JoinPath(repo, "resolve/main", file), repo+":"+file, 0)
	if err != nil {
		return version{}, err
	}
	defer resp.Body.Close()
	h := resp.Header
	v := version{
		commit: h.Get("X-Repo-Commit"),
		hash:   strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`),
	}
	v.size, err = strconv.ParseInt(cmp.Or(h.Get("X-Linked-Size"), h.Get("Content-Length")), 10, 64)
	if err != nil || v.size < 0 || !digest.MatchString(v.commit) || !digest.MatchString(v.hash) {
		const fault = "%s gave no commit, checksum and size for %s:%s; check HF_ENDPOINT"
		return version{}, fmt.Errorf(fault, c.endpoint.Host, repo, file)
	}
	return v, nil
}

var errSilent = errors.New("no answer in time")

func (c *Client) impatient(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.patience, errSilent)
}

// send asks for what lies at u, from the given byte on. A HEAD stops short of
// the file host, since the hub's own redirect carries the checksum.
func (c *Client) send(ctx context.Context, method string, u *url.URL, what string, from int64) (*http.Response, error) {
	if c.offline {
		return nil, fmt.Errorf("%s is not in the cache and HF_HUB_OFFLINE is set; unset it to download", what)
	}
	req, err := http.NewRequestWithContext(ctx, method, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "mirror")
	req.Header.Set("Accept-Encoding", "identity")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	if from > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}

	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > 10 || method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "" {
			return http.ErrUseLastResponse
		}
		// net/http would pass the token on to a subdomain or another port.
		if next.URL.Host != u.Host || next.URL.Scheme != u.Scheme {
			next.Header.Del("Authorization")
		}
		return nil
	}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, c.broken(ctx, what, err)
	}
	if class := resp.StatusCode / 100; class == 2 || class == 3 && method == http.MethodHead {
		return resp, nil
	}
	resp.Body.Close()
	return nil, c.failure(resp, what)
}

// broken describes a connection that failed, unless the caller ended it.
func (c *Client) broken(ctx context.Context, what string, err error) error {
	if cause := context.Cause(ctx); errors.Is(cause, errSilent) {
		err = cause
	} else if cause != nil {
		return cause
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // a file host's address holds a signature
	}
	const fault = "cannot get %s from %s (%w); check the network and try again"
	return transient{error: fmt.Errorf(fault, what, c.endpoint.Host, err)}
}
