package transcript

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/imback/imback/internal/safefile"
)

const maxRewinds = 64

// Locate finds a session's transcript without a hook's help, or returns "".
func Locate(session, home string, getenv func(string) string) string {
	claude := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	codex := cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	return cmp.Or(
		newest(claude, "projects/*/", session, ".jsonl"),
		newest(codex, "sessions/*/*/*/rollout-*", session, "*.jsonl"),
	)
}

// newest returns the last file under dir that has id between the two patterns.
// Codex's names begin with the time, so the last is the newest.
func newest(dir, before, id, after string) string {
	if id == "" || strings.ContainsAny(id, `*?[\/`) {
		return ""
	}
	matches, _ := fs.Glob(os.DirFS(dir), before+id+after)
	if len(matches) == 0 {
		return ""
	}
	return filepath.Join(dir, matches[len(matches)-1])
}

// replayBase visits the history that a rollout builds on. After a rewind Codex
// starts a new file, and names the point in the old one where it cut.
func (r *Reader) replayBase(f *os.File, depth int) (found bool) {
	if !strings.HasPrefix(filepath.Base(f.Name()), "rollout-") || depth == maxRewinds {
		return false
	}
	first, _ := bufio.NewReader(io.NewSectionReader(f, 0, 1<<20)).ReadBytes('\n')
	cut := gjson.GetBytes(first, "payload.history_base")
	sessions := filepath.Join(filepath.Dir(f.Name()), "..", "..", "..")
	base, _, err := safefile.Open(newest(sessions, "*/*/*/rollout-*", cut.Get("thread_id").Str, ".jsonl"))
	if err != nil {
		return false
	}
	defer base.Close()
	if !r.replayBase(base, depth+1) {
		r.Visit(Entry{Kind: Rewind})
	}
	// No cursor can rest inside the base, so it is read whole.
	_, _ = r.readLines(context.Background(), base, 0, cut.Get("end_byte_offset").Int())
	return true
}
