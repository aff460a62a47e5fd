package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/imback/imback/anchor"
	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/utterance"
	"github.com/imback/imback/vault"
)

// workFlags describe a task, for `break` and `anchor set`.
type workFlags struct {
	goal                                       string
	done, next, files, rejected, limits, stuck []string
	checks                                     map[string]string
}

func (w *workFlags) register(cmd *cobra.Command) {
	w.checks = map[string]string{}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&w.goal, "goal", "", "what the task is for, as `TEXT`")
	flags.StringArrayVar(&w.done, "done", nil, "`TEXT` of something that is done (repeats, like all below)")
	flags.Func("check", "a `COMMAND` that exits 0 while the --done before it holds", w.bindCheck)
	flags.StringArrayVar(&w.next, "next", nil, "`TEXT` of something still to do")
	flags.StringArrayVar(&w.files, "file", nil, "`PATH` of a key file or folder")
	flags.StringArrayVar(&w.rejected, "rejected", nil, "`TEXT` of a route not to try again, and why")
	flags.StringArrayVar(&w.limits, "limit", nil, "`TEXT` of a limit, in the user's words")
	flags.StringArrayVar(&w.stuck, "stuck", nil, "`TEXT` of what is in the way")
}

// bindCheck relies on flags being parsed from left to right.
func (w *workFlags) bindCheck(command string) error {
	if len(w.done) == 0 {
		return errors.New("it must follow the --done that it checks")
	}
	claim := strings.TrimSpace(w.done[len(w.done)-1])
	if earlier := w.checks[claim]; earlier != "" {
		command = "(" + earlier + ") && (" + command + ")"
	}
	w.checks[claim] = command
	return nil
}

// work returns the flags' content, with files given from dir made relative to
// the working tree.
func (a *app) work(w *workFlags, v *vault.Vault) (anchor.Anchor, error) {
	work := anchor.Anchor{
		Goal: strings.TrimSpace(w.goal), Done: trimmed(w.done), Next: trimmed(w.next), Rejected: trimmed(w.rejected),
		Limits: utterance.Stated(trimmed(w.limits)), Stuck: trimmed(w.stuck),
	}
	for _, file := range trimmed(w.files) {
		path := file
		if !filepath.IsAbs(file) {
			// An agent in a subfolder often names files from the top.
			if path = filepath.Join(a.dir, file); !exists(path) && exists(filepath.Join(v.Worktree, file)) {
				path = filepath.Join(v.Worktree, file)
			}
		}
		name, inside := layout.InWorktree(v.Worktree, path)
		if !inside {
			return work, usagef("--file %s: is outside the project, %s", file, v.Worktree)
		} else if !exists(path) {
			a.note("--file " + file + ": does not exist yet; its creation will count as drift")
		}
		work.Files = append(work.Files, name)
	}
	if work.Goal == "" && len(work.Limits)+len(slices.Concat(work.Done, work.Next, work.Files, work.Rejected, work.Stuck)) == 0 {
		return work, usagef("there is nothing to save; give --goal")
	}
	return work, nil
}

func trimmed(texts []string) (kept []string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
