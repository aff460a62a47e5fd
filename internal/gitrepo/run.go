package gitrepo

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/imback/imback/internal/safefile"
)

// Run runs git in dir and returns its standard output.
func Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	// Without optional locks, the user's commit never meets an index.lock of ours.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirectsGit), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C")
	cmd.WaitDelay = 100 * time.Millisecond
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("git %s took too long", args[0])
	case stderr.Len() > 0:
		reason, _, _ := strings.Cut(stderr.String(), "\n")
		return nil, fmt.Errorf("git %s: %s", args[0], reason)
	}
	return nil, fmt.Errorf("git %s: %w", args[0], err)
}

// redirectsGit matches the variables that would point git at another
// repository than the one in dir, as they do inside a git hook.
func redirectsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE" || name == "GIT_COMMON_DIR"
}

// Branch returns the checked-out branch, or "" for a detached HEAD.
func (c Checkout) Branch(ctx context.Context) string {
	head, _ := safefile.Read(filepath.Join(c.GitDir, "HEAD"), 4096)
	branch, onBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	switch {
	case !onBranch:
		return ""
	case branch == ".invalid": // a reftable repository keeps HEAD elsewhere
		out, _ := Run(ctx, c.Dir, "symbolic-ref", "--quiet", "--short", "HEAD")
		return strings.TrimSpace(string(out))
	}
	return branch
}
