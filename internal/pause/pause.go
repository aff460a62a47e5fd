// Package pause records when the user silenced imback, so that what was typed
// in that stretch is never picked up later.
package pause

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/safefile"
)

// Stretch is one pause. Until is zero while it lasts.
type Stretch struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until,omitzero"`
}

// Log is all of a vault's pauses, oldest first.
type Log []Stretch

func file(vaultDir string) string { return layout.State.In(vaultDir, "pauses.json") }

// Load reads the log of the vault at vaultDir.
func Load(vaultDir string) (Log, error) {
	log, err := safefile.ReadJSON[Log](file(vaultDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return log, err
}

// Active reports whether imback is paused now.
func (l Log) Active() bool { return len(l) > 0 && l[len(l)-1].Until.IsZero() }

// Covers reports whether t falls in a pause.
func (l Log) Covers(t time.Time) bool {
	return slices.ContainsFunc(l, func(s Stretch) bool {
		return !t.Before(s.From) && (s.Until.IsZero() || t.Before(s.Until))
	})
}

// Set begins or ends a pause. A log that cannot be read is started anew.
func Set(vaultDir string, paused bool, now time.Time) error {
	unlock, err := safefile.Lock(layout.State.In(vaultDir, "pauses.lock"), 5*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	log, err := Load(vaultDir)
	switch {
	case err == nil && log.Active() == paused:
		return nil
	case paused:
		log = append(log, Stretch{From: now})
	case log.Active():
		log[len(log)-1].Until = now
	}
	return safefile.WriteJSON(file(vaultDir), log)
}
