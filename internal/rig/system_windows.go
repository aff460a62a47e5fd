package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// Git and its shell have no fixed place on Windows, so the search path is inherited.
func systemPath() []string { return filepath.SplitList(os.Getenv("PATH")) }

func systemEnv(home, temp string) []string {
	return []string{
		"USERPROFILE=" + home,
		"APPDATA=" + filepath.Join(home, "AppData", "Roaming"),
		"LOCALAPPDATA=" + filepath.Join(home, "AppData", "Local"),
		"TEMP=" + temp,
		"TMP=" + temp,
		"ComSpec=" + os.Getenv("ComSpec"),
		"PATHEXT=" + os.Getenv("PATHEXT"),
	}
}

// cancelWholeGroup makes a cancelled command take its children with it.
func cancelWholeGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
