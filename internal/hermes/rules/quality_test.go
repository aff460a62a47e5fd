package rules_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/imback/imback/internal/hermes/lesson"
	"github.com/imback/imback/internal/hermes/rules"
)

var (
	listMisses = flag.Bool("misses", false, "list the messages that were misjudged")
	oddRows    = flag.Bool("odd", false, "read only the odd rows of ../shared, to leave the others unseen")
)

// message is a row of a labelled set, or of a retrieval set.
type message struct {
	Text  string `json:"text"`
	Query string `json:"query"`
	Keep  bool   `json:"keep"`
}

type outcome string

const (
	ignored  outcome = "ignored"
	proposed outcome = "proposed"
	accepted outcome = "accepted"
)

// outcomeOf counts a subjectless candidate as proposed, since it waits in the inbox.
func outcomeOf(text string) outcome {
	found := rules.Propose(lesson.Utterance{Text: text})
	switch {
	case slices.ContainsFunc(found, func(c lesson.Candidate) bool { return c.Doubt == "" && !c.Subjectless }):
		return accepted
	case len(found) > 0:
		return proposed
	}
	return ignored
}

type share struct{ part, whole int }

func (s share) percent() float64 { return 100 * float64(s.part) / float64(max(s.whole, 1)) }

func (s share) String() string { return fmt.Sprintf("%.1f%% (%d/%d)", s.percent(), s.part, s.whole) }

type tally map[outcome]int

func (c tally) of(outcomes ...outcome) share {
	s := share{whole: c[ignored] + c[proposed] + c[accepted]}
	for _, o := range outcomes {
		s.part += c[o]
	}
	return s
}

func count(t *testing.T, set []message) (lasting, rest tally) {
	lasting, rest = tally{}, tally{}
	for _, m := range set {
		got := outcomeOf(m.Text + m.Query)
		if m.Keep {
			lasting[got]++
		} else {
			rest[got]++
		}
		if *listMisses && m.Keep == (got == ignored) {
			t.Logf("%s: %.200q", got, m.Text+m.Query)
		}
	}
	return lasting, rest
}

func TestLearningQuality(t *testing.T) {
	own, _ := filepath.Glob("testdata/*.txt")
	for _, path := range own {
		t.Run(filepath.Base(path), func(t *testing.T) { checkLabelled(t, ownSet(t, path)) })
	}
	t.Run("corrections", func(t *testing.T) { checkLabelled(t, sharedSet(t, "corrections")) })
	for _, name := range []string{"toole", "tldr", "engineering"} {
		t.Run(name, func(t *testing.T) {
			_, prompts := count(t, sharedSet(t, name))
			notes, inbox := prompts.of(accepted), prompts.of(proposed)
			t.Logf("ordinary prompts accepted %v | proposed %v", notes, inbox)
			if notes.percent() > 0.2 || inbox.percent() > 3 {
				t.Error("want at most 0.2% accepted and 3% proposed")
			}
		})
	}
}

func checkLabelled(t *testing.T, set []message) {
	lasting, rest := count(t, set)
	precision := share{lasting[accepted], lasting[accepted] + rest[accepted]}
	unasked, found, noise := lasting.of(accepted), lasting.of(accepted, proposed), rest.of(accepted, proposed)
	t.Logf("accepted that is lasting %v | lasting accepted %v | accepted or proposed %v | the rest in the inbox %v", precision, unasked, found, noise)
	if precision.percent() < 95 || unasked.percent() < 40 || found.percent() < 80 || noise.percent() > 25 {
		t.Error("want at least 95%, 40% and 80%, and at most 25%")
	}
}

func ownSet(t *testing.T, path string) (set []message) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	keep := false
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			keep = slices.Contains([]string{"[rule]", "[correction]", "[preference]", "[fact]"}, line)
			continue
		}
		set = append(set, message{Text: strings.ReplaceAll(line, `\n`, "\n"), Keep: keep})
	}
	return set
}

func sharedSet(t *testing.T, name string) (set []message) {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "shared", "data", name, "dev.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("../shared/data/%s is absent", name)
	} else if err != nil {
		t.Fatal(err)
	}
	for i, line := range slices.Collect(strings.Lines(string(text))) {
		var m message
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			t.Fatal(err)
		}
		if i%2 == 0 || !*oddRows {
			set = append(set, m)
		}
	}
	return set
}
