package routecards_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func pinned(front, body string) string { return "---\npinned: yes\n" + front + "\n---\n" + body }

func TestAPinSaysEverythingOnce(t *testing.T) {
	for want, text := range map[string]string{
		"Use pnpm. Never npm.":                 pinned("title: Use pnpm.", "Use pnpm.\nNever npm."),
		"Packages: Never npm.":                 pinned("title: Packages", "Never npm."),
		"Tools: Never npm.":                    pinned("", "# Tools\n\nNever npm."),
		"Log: FAIL means stop":                 pinned("title: Log", "\x1b[31mFAIL\x1b[0m means stop\a"),
		"Use pnpm":                             pinned("title: Use pnpm", ""),
		"Use pnpm: When adding a package":      pinned("title: Use pnpm\ndescription: When adding a package", ""),
		"长: " + strings.Repeat("字", 252) + "…": pinned("title: 长", strings.Repeat("字", 300)),
	} {
		v := project(t, notes{"x/pin": text, "x/other": "Not pinned."})
		pins, _, err := open(t, v).Pins()
		if err != nil || len(pins) != 1 || pins[0].Text != want || pins[0].Path != v.Path("x/pin.md") {
			t.Errorf("got %+v, %v; want %q", pins, err, want)
		}
	}
}

func TestTheHotLayerHolds48PinsProjectFirst(t *testing.T) {
	content := notes{}
	for i := range 30 {
		content[fmt.Sprintf("x/n%02d", i)] = pinned("", "Rule.")
	}
	v := project(t, content)
	index := open(t, v, personal(t, content))
	check(t, os.Remove(v.Path("x/n00.md")))

	pins, leftOut, err := index.Pins()
	check(t, err)
	if len(pins) != 48 || leftOut != 11 || pins[0].ID != "x/n01" || pins[28].Personal || !pins[29].Personal {
		t.Errorf("got %d left out of %+v", leftOut, pins)
	}
}

func TestAPinnedNoteCanBeACard(t *testing.T) {
	index := open(t, project(t, notes{"x/pin": pinned("title: Use pnpm to install dependencies", "")}))
	if got := ids(must(index.Search(pnpmPrompt))); got != "x/pin" {
		t.Errorf("got %q", got)
	}
}
