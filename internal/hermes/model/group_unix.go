//go:build unix

package model

import (
	"os/exec"
	"syscall"
)

// cancelWholeGroup makes a cancelled command take its children with it.
func cancelWholeGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
