package trigger

import (
	"slices"
	"strings"
	"testing"

	"github.com/imback/imback/vault"
)

// What notes name is tested through the index, with routecards/testdata/actions.txt.

func FuzzATriggerThatMatchesIsFoundByItsKey(f *testing.F) {
	f.Add("Never run `sudo -u {{x}} rm -rf '/` or 不要用npm\n```\nsh -c \"a|b", "sudo npm i")
	f.Add("Before deploying, don't force push or `git -C`", "./deploy.sh -- -")
	f.Add("", "\u00a0")
	f.Fuzz(func(t *testing.T, text, line string) {
		event := NewEvent(nil, [][]string{strings.Split(line, " ")})
		for _, trigger := range In(vault.Note{Title: text, Commands: []string{line}, Body: text}) {
			spelling := trigger.String()
			if again := parseTrigger(spelling); again.String() != spelling {
				t.Errorf("%q is read back as %q", spelling, again)
			}
			if event.Score(nil, []string{spelling}) > 0 && !slices.Contains(event.Keys(), trigger.Key()) {
				t.Errorf("%q matches, but no key leads to it", spelling)
			}
		}
	})
}
