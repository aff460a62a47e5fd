//go:build unix

package rig

func systemPath() []string { return []string{"/usr/local/bin", "/usr/bin", "/bin"} }

func systemEnv(_, temp string) []string {
	return []string{"TMPDIR=" + temp, "SHELL=/bin/bash", "LANG=C.UTF-8"}
}
