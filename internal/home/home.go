// Package home locates the one folder that holds all of mirror's state.
package home

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns $MIRROR_HOME, or else .mirror in the user's home folder.
// It does not create the folder.
func Dir() (string, error) {
	if dir := os.Getenv("MIRROR_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for mirror's state (%w); set MIRROR_HOME", err)
	}
	return filepath.Join(dir, ".mirror"), nil
}
