package model

import (
	"os/exec"
	"strconv"
)

// cancelWholeGroup makes a cancelled command take its children with it.
func cancelWholeGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
