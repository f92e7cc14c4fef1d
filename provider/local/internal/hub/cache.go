package hub

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Every name and hash that becomes part of a path matches one of these.
var (
	digest   = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	repoName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
	fileName = regexp.MustCompile(`^\w[\w.+-]*(/\w[\w.+-]*)*$`)
)

// CheckRepo returns an error unless repo has the form ORG/REPO.
func CheckRepo(repo string) error {
	if len(repo) > 200 || !repoName.MatchString(repo) || strings.Contains(repo, "--") {
		return fmt.Errorf("%q is not the name of a repository", repo)
	}
	return nil
}

// CheckFile returns an error unless file is a plain path inside a repository.
func CheckFile(file string) error {
	if len(file) > 250 || !fileName.MatchString(file) || !filepath.IsLocal(file) {
		return fmt.Errorf("%q is not the name of a file in a repository", file)
	}
	return nil
}

// A File is a file in the cache.
type File struct {
	Path string
	// SHA256 is empty where the cache does not record it.
	SHA256 string
}

func folder(repo string) string { return "models--" + strings.ReplaceAll(repo, "/", "--") }

func (c *Client) path(repo string, elem ...string) string {
	return filepath.Join(c.cache, folder(repo), filepath.Join(elem...))
}

// snapshot returns the folder of the commit of repo that was fetched last.
func (c *Client) snapshot(repo string) (string, bool) {
	if CheckRepo(repo) != nil {
		return "", false
	}
	ref, _ := os.ReadFile(c.path(repo, "refs", "main"))
	commit := strings.TrimSpace(string(ref))
	return c.path(repo, "snapshots", commit), digest.MatchString(commit)
}

// Cached returns a file that the cache holds. It does not use the network.
func (c *Client) Cached(repo, file string) (File, bool) {
	dir, ok := c.snapshot(repo)
	if !ok || CheckFile(file) != nil {
		return File{}, false
	}
	path := filepath.Join(dir, file)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return File{}, false
	}
	blob, _ := os.Readlink(path) // not a link on every system
	return fileAt(path, filepath.Base(blob)), true
}

func fileAt(path, hash string) File {
	if len(hash) != 64 || !digest.MatchString(hash) {
		hash = ""
	}
	return File{Path: path, SHA256: hash}
}

// ListCached returns the names of the files of repo that the cache holds.
func (c *Client) ListCached(repo string) []string {
	dir, ok := c.snapshot(repo)
	if !ok {
		return nil
	}
	var names []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if _, ok := c.Cached(repo, name); ok {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// publish gives a checked blob its name in a snapshot, and makes that snapshot
// the main one.
func (c *Client) publish(repo, file string, v version) (File, error) {
	blob := c.path(repo, "blobs", v.hash)
	path := c.path(repo, "snapshots", v.commit, file)
	for _, dir := range []string{filepath.Dir(path), c.path(repo, "refs")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return File{}, err
		}
	}
	if _, err := os.Stat(path); err != nil {
		_ = os.Remove(path) // a link whose blob was deleted
		target, err := filepath.Rel(filepath.Dir(path), blob)
		if err != nil {
			return File{}, err
		}
		if os.Symlink(target, path) != nil { // Windows grants few users that right
			if err := os.Rename(blob, path); err != nil {
				return File{}, err
			}
		}
	}
	if dir, _ := c.snapshot(repo); filepath.Base(dir) != v.commit {
		if err := os.WriteFile(c.path(repo, "refs", "main"), []byte(v.commit), 0o644); err != nil {
			return File{}, err
		}
	}
	return fileAt(path, v.hash), nil
}
