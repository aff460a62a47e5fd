//go:build unix

package rig

import (
	"os/exec"
	"syscall"
)

func systemPath() []string { return []string{"/usr/local/bin", "/usr/bin", "/bin"} }

func systemEnv(_, temp string) []string {
	return []string{"TMPDIR=" + temp, "SHELL=/bin/bash", "LANG=C.UTF-8"}
}

// cancelWholeGroup makes a cancelled command take its children with it.
func cancelWholeGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
