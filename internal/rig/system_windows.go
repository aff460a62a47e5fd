package rig

import (
	"os"
	"path/filepath"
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
