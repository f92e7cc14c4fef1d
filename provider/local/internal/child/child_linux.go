package child

import "syscall"

// attributes has the kernel kill the child when its parent dies. That frees the
// child to leave the terminal's process group, so that after Ctrl-C the parent
// can finish its calls first.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
