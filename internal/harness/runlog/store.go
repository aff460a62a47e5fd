package runlog

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/imback/imback/internal/harness/talk"
	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/safefile"
)

const (
	logSuffix   = ".jsonl"
	stateSuffix = ".state.json"
	lockSuffix  = ".lock"

	idLength = 12
	// foldAt is the size at which the registry's log is folded into its snapshot.
	foldAt      = 256 << 10
	maxRegistry = 1 << 30
)

// Store is the folder of one project's runs.
type Store string

func (s Store) file(id, suffix string) string {
	return filepath.Join(string(s), layout.Conversations, id+suffix)
}

func (s Store) run(id string, head Head) *Run {
	return &Run{store: s, id: id, log: logFile(s.file(id, logSuffix)), head: head, state: State{Format: format, ID: id, Head: head}}
}

// Start returns a new run, of which nothing is written before its first record.
// A channel has one run for good, so its id follows from its name.
func (s Store) Start(head Head) (*Run, error) {
	if head.Channel == "" {
		return s.run(strings.ToLower(rand.Text()[:idLength]), head), nil
	}
	sum := sha256.Sum256([]byte(head.Channel))
	run := s.run(hex.EncodeToString(sum[:idLength]), head)
	return run, run.Refresh()
}

// Open returns the run whose id is, or alone begins with, the one given.
func (s Store) Open(id string) (*Run, error) {
	matches, err := s.matching(strings.ToLower(strings.TrimSpace(id)))
	switch {
	case err != nil:
		return nil, err
	case len(matches) == 0:
		return nil, fmt.Errorf("%w %q in this project; `imback runs` lists them", talk.ErrNoConversation, id)
	case len(matches) > 1:
		return nil, fmt.Errorf("%d conversations begin with %q; give more of the id, which `imback runs` shows", len(matches), id)
	}
	run := s.run(matches[0], Head{})
	return run, run.Refresh()
}

func (s Store) matching(id string) (ids []string, err error) {
	if id == "" || strings.ContainsAny(id, `/\.`) {
		return nil, nil
	}
	if _, err := os.Stat(s.file(id, logSuffix)); err == nil {
		return []string{id}, nil
	}
	all, err := s.ids()
	return slices.DeleteFunc(all, func(other string) bool { return !strings.HasPrefix(other, id) }), err
}

func (s Store) ids() (ids []string, err error) {
	entries, err := os.ReadDir(filepath.Join(string(s), layout.Conversations))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if id, isLog := strings.CutSuffix(entry.Name(), logSuffix); isLog {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Newest returns the run that the user last spoke to in a folder.
func (s Store) Newest(dir string) (*Run, error) {
	runs, err := s.List()
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if run.Dir == dir && run.Parent == "" && run.Channel == "" {
			return s.Open(run.ID)
		}
	}
	return nil, fmt.Errorf("%w to continue in %s; start one, or resume one that `imback runs` lists", talk.ErrNoConversation, dir)
}

func (s Store) isLocked(id string) bool {
	unlock, err := safefile.Lock(s.file(id, lockSuffix), 0)
	if err == nil {
		unlock()
	}
	return errors.Is(err, safefile.ErrBusy)
}

// entry is a line of the registry's log, or of its snapshot.
type entry struct {
	Format int `json:"format"`
	talk.Status
}

func (s Store) registry() (log, snapshot string) {
	return filepath.Join(string(s), "runs.log"), filepath.Join(string(s), "runs.snapshot")
}

// List returns the runs, newest first, but for errands.
func (s Store) List() ([]talk.Status, error) {
	runs, err := s.registered()
	for i := range runs {
		if run := &runs[i]; run.Busy && !s.isLocked(run.ID) {
			run.Busy, run.Ending = false, talk.Interrupted
		}
	}
	return runs, err
}

// registered needs no lock: a fold writes the snapshot before it empties the log.
func (s Store) registered() ([]talk.Status, error) {
	log, snapshot := s.registry()
	newer, err := readIfThere(log)
	older, snapshotErr := readIfThere(snapshot)
	latest := map[string]talk.Status{}
	for line := range bytes.Lines(slices.Concat(older, newer)) {
		var e entry
		if json.Unmarshal(line, &e) == nil && e.ID != "" {
			latest[e.ID] = e.Status
		}
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b talk.Status) int {
		return cmp.Or(b.Updated.Compare(a.Updated), strings.Compare(a.ID, b.ID))
	}), errors.Join(err, snapshotErr)
}

func readIfThere(path string) ([]byte, error) {
	data, err := safefile.Read(path, maxRegistry)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// encodeEntry begins with a line break, which closes off whatever a kill left.
func encodeEntry(to []byte, run talk.Status) []byte {
	line, _ := json.Marshal(entry{format, run})
	return append(append(to, '\n'), line...)
}

func (s Store) register(run State) error {
	if run.Errand {
		return nil
	}
	log, _ := s.registry()
	unlock, err := safefile.Lock(log+lockSuffix, 10*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	if err := safefile.Append(log, encodeEntry(nil, run.status())); err != nil {
		return err
	}
	if info, err := os.Stat(log); err == nil && info.Size() >= foldAt {
		return s.fold()
	}
	return nil
}

// fold can be killed at any point, as the log says nothing against the snapshot made from it.
func (s Store) fold() error {
	runs, err := s.registered()
	if err != nil {
		return err
	}
	var folded []byte
	for _, run := range runs {
		folded = encodeEntry(folded, run)
	}
	log, snapshot := s.registry()
	if err := safefile.Write(snapshot, folded, 0o600); err != nil {
		return err
	}
	return os.Remove(log)
}
