package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Fetch returns a file from the cache, downloading it first if need be. A
// download goes on from where an earlier one stopped, and is kept only if it
// matches the hub's checksum.
func (c *Client) Fetch(ctx context.Context, repo, file string) (File, error) {
	if f, ok := c.Cached(repo, file); ok {
		return f, nil
	}
	var v version
	err := c.persist(ctx, func() (_ bool, err error) {
		v, err = c.stat(ctx, repo, file)
		return false, err
	})
	if err != nil {
		return File{}, err
	}
	f, err := c.fetch(ctx, repo, file, v)
	if _, ok := errors.AsType[*os.PathError](err); ok {
		err = fmt.Errorf("cannot store %s (%w); make room, or set HF_HOME to another folder", file, err)
	}
	return f, err
}

func (c *Client) fetch(ctx context.Context, repo, file string, v version) (File, error) {
	unlock, err := Lock(ctx, filepath.Join(c.cache, ".locks", folder(repo), v.hash+".lock"), func() {
		c.notify("waiting for another process to download " + file)
	})
	if err != nil {
		return File{}, err
	}
	defer unlock()
	if f, ok := c.Cached(repo, file); ok {
		return f, nil
	}
	blob := c.path(repo, "blobs", v.hash)
	if info, err := os.Stat(blob); err != nil || info.Size() != v.size {
		if err := c.download(ctx, repo, file, v, blob); err != nil {
			return File{}, err
		}
	}
	return c.publish(repo, file, v)
}

// Lock takes a lock that other processes respect, and that ends with this one.
// It calls waiting if the lock is not free at once.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	ok, err := lock.TryLock()
	if err == nil && !ok {
		waiting()
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, err
}

func (c *Client) download(ctx context.Context, repo, file string, v version, blob string) error {
	if err := os.MkdirAll(filepath.Dir(blob), 0o755); err != nil {
		return err
	}
	part, err := os.OpenFile(blob+".incomplete", os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer part.Close()
	t := &transfer{client: c, repo: repo, file: file, version: v, part: part}
	if t.done, err = part.Seek(0, io.SeekEnd); err != nil {
		return err
	}

	resumed := t.done > 0
	sound, err := t.complete(ctx)
	if err == nil && !sound && resumed { // the fault may lie in the old part
		if err = t.restart(); err == nil {
			sound, err = t.complete(ctx)
		}
	}
	if err != nil {
		return err
	}
	if err := errors.Join(part.Sync(), part.Close()); err != nil {
		return err
	}
	if !sound {
		_ = os.Remove(part.Name())
		return fmt.Errorf("%s:%s does not match the hub's checksum and was discarded; try again", repo, file)
	}
	return os.Rename(part.Name(), blob)
}

// A transfer fills a partial file.
type transfer struct {
	version
	client     *Client
	repo, file string
	part       *os.File
	done       int64
}

// complete gets the missing bytes, and reports whether the whole is sound.
func (t *transfer) complete(ctx context.Context) (bool, error) {
	furthest := t.done
	err := t.client.persist(ctx, func() (gained bool, err error) {
		if t.done < t.size {
			err = t.request(ctx)
		}
		gained = t.done > furthest
		furthest = max(furthest, t.done)
		return gained, err
	})
	if err != nil {
		return false, err
	}

	h := sha256.New()
	if len(t.hash) == 2*sha1.Size {
		h = sha1.New()
		fmt.Fprintf(h, "blob %d\x00", t.size)
	}
	_, err = io.Copy(h, io.NewSectionReader(t.part, 0, t.done))
	return hex.EncodeToString(h.Sum(nil)) == t.hash, err
}

// request asks once for the missing bytes.
func (t *transfer) request(ctx context.Context) error {
	c := t.client
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.stall, func() { cancel(errSilent) })
	defer watchdog.Stop()

	what := t.repo + ":" + t.file
	resp, err := c.send(ctx, http.MethodGet, c.endpoint.JoinPath(t.repo, "resolve/main", t.file), what, t.done)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent {
		if err := t.restart(); err != nil {
			return err
		}
	}

	buf := make([]byte, 256<<10)
	for t.done < t.size {
		n, readErr := resp.Body.Read(buf[:min(int64(len(buf)), t.size-t.done)])
		watchdog.Reset(c.stall)
		if _, err := t.part.WriteAt(buf[:n], t.done); err != nil {
			return err
		}
		t.done += int64(n)
		if c.Progress != nil && n > 0 && len(t.hash) == 2*sha256.Size {
			c.Progress(t.file, t.done, t.size)
		}
		if readErr != nil && t.done < t.size {
			return c.broken(ctx, what, readErr)
		}
	}
	return nil
}

func (t *transfer) restart() error {
	t.done = 0
	return t.part.Truncate(0)
}
