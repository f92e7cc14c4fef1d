package task

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// suggestFile adds, to the error for a file that is missing, the nearest name in its folder.
func suggestFile(err error) error {
	missing, ok := errors.AsType[*fs.PathError](err)
	if !ok || !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	var names []string
	entries, _ := os.ReadDir(filepath.Dir(missing.Path))
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) == filepath.Ext(missing.Path) || IsFile(name) && IsFile(missing.Path) {
			names = append(names, name)
		}
	}
	if names == nil {
		return fmt.Errorf("%w; check the name", err)
	}
	return fmt.Errorf("%w; did you mean %s?", err, nearest(filepath.Base(missing.Path), names))
}

// suggestKey tells what to write for a key that no task has.
func suggestKey(key string) string {
	near := nearest(key, namesOf(FileKey))
	if distance(key, near) <= len(near)/2 {
		return "did you mean " + near + "?"
	}
	return "remove it, and if it is a flag, give it on the command line"
}

func nearest(typed string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int { return distance(typed, a) - distance(typed, b) })
}

func distance(typed, known string) int {
	return levenshtein.ComputeDistance(strings.ToLower(fmt.Sprintf("%.100s", typed)), known)
}
