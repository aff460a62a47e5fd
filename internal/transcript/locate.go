package transcript

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/imback/imback/internal/safefile"
)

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

// segment is the start of a rollout, up to where a rewind cut it.
type segment struct {
	path string
	end  int64
}

// replayHistory visits what a rollout builds on. After a rewind Codex starts a
// new file, and names the point in an older one where it cut.
func (r *Reader) replayHistory(path string) {
	history, whole := historyOf(path)
	// A rewind of the very first turn names no base; only the file's name tells.
	// And with a base gone, what was read of it earlier is all that is left.
	if whole && (len(history) > 0 || strings.Contains(filepath.Base(path), "_")) {
		r.Visit(Entry{Kind: Rewind})
	}
	for _, base := range slices.Backward(history) {
		if f, _, err := safefile.Open(base.path); err == nil {
			// No cursor can rest inside a base, so it is read whole.
			_, _ = r.readLines(context.Background(), f, 0, base.end)
			_ = f.Close()
		}
	}
}

// historyOf follows a rollout's bases, newest first, as far as they exist.
func historyOf(path string) (history []segment, whole bool) {
	if !strings.HasPrefix(filepath.Base(path), "rollout-") {
		return nil, false
	}
	sessions := filepath.Join(filepath.Dir(path), "..", "..", "..")
	for seen := map[string]bool{}; ; {
		seen[path] = true
		meta, err := firstLine(path)
		cut := gjson.GetBytes(meta, "payload.history_base")
		if err != nil || !cut.IsObject() {
			return history, err == nil
		}
		// A base that itself began with a rewind goes by the id that ends its name.
		if path = newest(sessions, "*/*/*/rollout-*", cut.Get("thread_id").Str, ".jsonl"); path == "" || seen[path] {
			return history, false
		}
		history = append(history, segment{path, cut.Get("end_byte_offset").Int()})
	}
}

func firstLine(path string) ([]byte, error) {
	f, _, err := safefile.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return bufio.NewReader(io.LimitReader(f, maxLine)).ReadBytes('\n')
}
