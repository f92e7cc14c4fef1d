//go:build !unix

package atomicfile

import "io/fs"

// sameGroup is false where files have no group.
func sameGroup(_, _ fs.FileInfo) bool { return false }
