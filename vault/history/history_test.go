package history_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/imback/imback/vault"
	"github.com/imback/imback/vault/history"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
	os.Exit(m.Run())
}

func TestEveryStepIsFoundAsItWasRecordedAndGitAgrees(t *testing.T) {
	files := []vault.File{"a.md", "a/b.md", "a/c.md", "a-b.md", "部署/深/x.md"}
	rapid.Check(t, func(rt *rapid.T) {
		v := &vault.Vault{Dir: t.TempDir()}
		for key := range rapid.IntRange(1, 6).Draw(rt, "steps") {
			// Before is drawn freely, as if someone had edited the note in between.
			var changes []history.Change
			for _, file := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.SampledFrom(files), 1, 3, rapid.ID).Draw(rt, "files"))) {
				contents := rapid.Permutation([][]byte{nil, {}, []byte("one"), []byte("two")}).Draw(rt, "contents")
				changes = append(changes, history.Change{File: file, Before: contents[0], After: contents[1]})
			}
			for range 2 {
				if err := history.Record(v, fmt.Sprint(key), []history.Step{{Message: "Step", Changes: changes}}); err != nil {
					rt.Fatal(err)
				}
			}
			log, err := history.Log(v, "", 100)
			if err != nil || len(log) != key+1 {
				rt.Fatalf("after %d steps: %+v, %v", key+1, log, err)
			}
			_, got, err := history.Find(v, log[0].ID)
			slices.SortFunc(got, func(a, b history.Change) int { return strings.Compare(string(a.File), string(b.File)) })
			if err != nil || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", changes) {
				rt.Fatalf("recorded %#v, found %#v, %v", changes, got, err)
			}
		}
		if out, err := exec.Command("git", "--git-dir", filepath.Join(v.Dir, "history"), "fsck", "--strict").CombinedOutput(); err != nil {
			rt.Fatalf("git fsck: %v\n%s", err, out)
		}
	})
}
