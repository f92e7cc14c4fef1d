//go:build !linux

package child

import "syscall"

// attributes leaves the child in its parent's group, where Ctrl-C reaches it.
func attributes() *syscall.SysProcAttr { return nil }
