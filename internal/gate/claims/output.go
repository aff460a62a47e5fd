package claims

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/imback/imback/internal/cue"
)

// outputMarks are how the lines of a failed and of a successful run begin.
type outputMarks struct{ failed, passed []string }

var marks = sync.OnceValue(func() outputMarks {
	return outputMarks{cue.Phrases(&cues, "output-failed"), cue.Phrases(&cues, "output-passed")}
})

// readOutput says how a run went by what it printed, for when the exit code is
// another command's. Both are false if the output does not say.
func readOutput(output string) (failed, passed bool) {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		begins := func(mark string) bool { return strings.HasPrefix(line, mark) }
		failed = failed || slices.ContainsFunc(marks().failed, begins) || counts(line, "failed", "failing", "failure", "failures")
		passed = passed || slices.ContainsFunc(marks().passed, begins) || counts(line, "passed", "passing")
	}
	return failed, passed
}

// counts reports whether a line has one of the words after a number above zero.
func counts(line string, words ...string) bool {
	last := ""
	for word := range strings.FieldsSeq(line) {
		if slices.Contains(words, strings.TrimRight(word, ",;.")) {
			if n, _ := strconv.Atoi(last); n > 0 {
				return true
			}
		}
		last = word
	}
	return false
}

// statusShows returns what the output of `git status` proves, whoever did it.
func statusShows(output string) (shows proof) {
	if strings.Contains(output, "nothing to commit") {
		shows |= committed
	}
	isTracked := strings.HasPrefix(output, "## ") && strings.Contains(output, "...")
	if strings.Contains(output, "is up to date with") || isTracked && !strings.Contains(output, "[ahead") {
		shows |= pushed
	}
	return shows
}
