package rig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const dummyKey = "stand-in-key"

// place is a checked [Setup], and the client that runs there.
type place struct {
	Setup
	name   Name
	binary string
}

func prepare(name Name, binary string, setup Setup) (place, error) {
	p := place{Setup: setup, name: name}
	p.Timeout = cmp.Or(p.Timeout, DefaultTimeout)
	var err error
	if p.binary, err = resolve(binary); err != nil {
		return place{}, fmt.Errorf("find the %s executable: %w", name, err)
	}
	if p.Project, err = resolve(setup.Project); err != nil {
		return place{}, fmt.Errorf("find the project: %w", err)
	}
	if p.Home, err = resolve(setup.Home); err != nil {
		return place{}, fmt.Errorf("find the throw-away home: %w", err)
	}
	if isUsersHome(p.Home) {
		return place{}, fmt.Errorf("%s is the user's own home; give the rig a throw-away one", p.Home)
	}
	if inside, err := filepath.Rel(p.Project, p.Home); err == nil && filepath.IsLocal(inside) {
		return place{}, fmt.Errorf("home %s is inside the project, where a sandbox could write it", p.Home)
	}
	for _, dir := range []string{p.claudeHome(), p.codexHome(), p.tempDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return place{}, fmt.Errorf("furnish the throw-away home: %w", err)
		}
	}
	return p, nil
}

// resolve returns the path as the clients will report it, with no symbolic link in it.
func resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("no path was given")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func isUsersHome(dir string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = resolve(home)
	}
	return err == nil && home == dir
}

func (p place) claudeHome() string { return filepath.Join(p.Home, ".claude") }
func (p place) codexHome() string  { return filepath.Join(p.Home, ".codex") }

// tempDir is the one folder under the home that Codex's sandbox can write.
func (p place) tempDir() string { return filepath.Join(p.Home, "tmp") }

func (p place) startDir(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.Project, dir)
	}
	dir, err := resolve(dir)
	if err != nil {
		return "", fmt.Errorf("find the folder to start in: %w", err)
	}
	return dir, nil
}

// environ returns the client's whole environment. Of two values the later counts,
// so the caller's come between the defaults and what keeps the run contained.
func (p place) environ(modelURL string, extra []string) []string {
	path := strings.Join(slices.Concat(p.Path, systemPath()), string(os.PathListSeparator))
	return slices.Concat([]string{"PATH=" + path}, p.Env, extra, systemEnv(p.Home, p.tempDir()), []string{
		"HOME=" + p.Home,
		"CLAUDE_CONFIG_DIR=" + p.claudeHome(),
		"CODEX_HOME=" + p.codexHome(),
		"HTTPS_PROXY=" + modelURL,
		"NO_PROXY=" + strings.Join(append([]string{"127.0.0.1", "localhost"}, p.Reach...), ","),
	})
}

// newestFile returns the last file under dir, by name, that matches pattern.
func newestFile(dir, pattern string) string {
	// Matching inside dir keeps a bracket in its own path from being read as a pattern.
	matches, err := fs.Glob(os.DirFS(dir), pattern)
	if err != nil || len(matches) == 0 {
		return ""
	}
	return filepath.Join(dir, filepath.FromSlash(slices.Max(matches)))
}
