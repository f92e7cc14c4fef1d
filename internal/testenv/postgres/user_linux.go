package postgres

import (
	"os"
	"syscall"
)

// unprivileged returns the attributes of a server that works in dir. It ends
// with its parent, and in place of root, whom PostgreSQL refuses, it is nobody.
func unprivileged(dir string) (*syscall.SysProcAttr, error) {
	const nobody = 65534
	attr := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return attr, nil
	}
	attr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return attr, os.Chown(dir, nobody, nobody)
}
