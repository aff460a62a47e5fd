package fingerprint

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"

	"github.com/imback/imback/internal/gitrepo"
	"github.com/imback/imback/internal/safefile"
)

const submoduleMode = "160000"

func (t *taker) readGit(ctx context.Context, checkout gitrepo.Checkout) ([]change, error) {
	t.print.Branch = checkout.Branch(ctx)
	// The config says so even before the first commit has an id to go by.
	config, _ := safefile.Read(filepath.Join(checkout.CommonDir, "config"), 1<<20)
	t.hasher.sha256 = bytes.Contains(bytes.ToLower(config), []byte("objectformat = sha256"))

	head, changes, err := t.status(ctx, "")
	t.print.Head = head
	for _, moves := range []string{"HEAD", "logs/HEAD", "reftable/tables.list"} {
		if t.hasher.late(filepath.Join(checkout.GitDir, moves)) {
			t.print.Unknown[headItem] = changedLate
		}
	}
	return changes, err
}

// status asks git about the repository in folder, which is "" or ends in "/".
func (t *taker) status(ctx context.Context, folder string) (head string, changes []change, err error) {
	// Each flag overrides a setting that would hide a change or cost time.
	out, err := gitrepo.Run(ctx, t.abs(folder), "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	if err != nil {
		return "", nil, err
	}
	for record := range strings.SplitSeq(string(out), "\x00") {
		if id, ok := strings.CutPrefix(record, "# branch.oid "); ok && id != "(initial)" {
			head = id
		}
		c, isRepository := parseStatus(record)
		if c.name == "" || t.skips(folder+c.name) {
			continue
		}
		if c.name = folder + c.name; isRepository {
			changes = append(changes, t.nested(ctx, c)...)
		} else {
			changes = append(changes, c)
		}
	}
	return head, changes, nil
}

// parseStatus reads one record of git's porcelain format, version 2.
func parseStatus(record string) (c change, isRepository bool) {
	switch kind, rest, _ := strings.Cut(record, " "); kind {
	case "?":
		// With all untracked files listed, only a nested repository is a folder.
		name, isFolder := strings.CutSuffix(rest, "/")
		return change{name: name}, isFolder
	case "1": // XY sub mH mI mW hH hI path
		if f := strings.SplitN(rest, " ", 8); len(f) == 8 {
			return change{name: f[7], committed: gitContent(f[2], f[5])}, f[4] == submoduleMode
		}
	case "u": // XY sub m1 m2 m3 mW h1 h2 h3 path
		if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
			return change{name: f[9], committed: gitContent(f[3], f[7])}, f[5] == submoduleMode
		}
	}
	return change{}, false
}

// nested lists a submodule or an untracked repository: its commit, then its changes.
func (t *taker) nested(ctx context.Context, c change) []change {
	if _, ok := gitrepo.At(t.abs(c.name)); !ok {
		return []change{c}
	}
	head, changes, err := t.status(ctx, c.name+"/")
	if c.now = gitContent(submoduleMode, head); err != nil {
		c.now = unknownContent(err.Error())
	}
	return append(changes, c)
}

// committedChange is a path's content in two commits.
type committedChange struct{ was, now Content }

func diffCommits(ctx context.Context, scope Scope, was, now string) (map[string]committedChange, error) {
	if was == "" || now == "" {
		empty, err := gitrepo.Run(ctx, scope.Worktree, "hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, err
		}
		if tree := strings.TrimSpace(string(empty)); was == "" {
			was = tree
		} else {
			now = tree
		}
	}
	out, err := gitrepo.Run(ctx, scope.Worktree, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options", was, now, "--")
	if err != nil {
		return nil, err
	}
	changes := map[string]committedChange{}
	records := strings.Split(string(out), "\x00")
	for i := 0; i+1 < len(records); i += 2 {
		// :oldMode newMode oldID newID status
		if f := strings.Fields(strings.TrimPrefix(records[i], ":")); len(f) == 5 && !scope.skips(records[i+1]) {
			changes[records[i+1]] = committedChange{was: gitContent(f[0], f[2]), now: gitContent(f[1], f[3])}
		}
	}
	return changes, nil
}
