//go:build unix

package atomicfile

import (
	"io/fs"
	"syscall"
)

// sameGroup reports whether two files belong to one group.
func sameGroup(a, b fs.FileInfo) bool {
	x, okA := a.Sys().(*syscall.Stat_t)
	y, okB := b.Sys().(*syscall.Stat_t)
	return okA && okB && x.Gid == y.Gid
}
