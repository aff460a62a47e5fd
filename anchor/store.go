package anchor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/pause"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/internal/transcript"
	"github.com/imback/imback/vault"
)

// record is one context window's file in anchors/.
type record struct {
	Curated *Anchor `json:"curated,omitempty"`
	// CuratedFor is the number of the request that the curated goal is about.
	CuratedFor int               `json:"curated_for,omitempty"`
	Digest     digest            `json:"digest"`
	Cursor     transcript.Cursor `json:"cursor"`
}

func (r *record) anchor() Anchor {
	a := r.Digest.anchor()
	if r.Curated == nil {
		return a
	}
	// The user's words come last, so that they stand as the newer ones.
	merged := Merge(*r.Curated, a)
	merged.Next = union(r.Curated.Next, a.Next)
	if r.Curated.Goal != "" && a.Progress.Requests <= r.CuratedFor {
		merged.Goal = r.Curated.Goal
	} else {
		merged.Wider = r.Curated.Goal
	}
	return merged
}

// Refresh reads what is new in the transcript, or in the one last read if
// transcriptPath is empty, and returns the curated and mechanical anchors
// merged. Beside an error it still returns all that it could learn.
func Refresh(ctx context.Context, v *vault.Vault, key Key, transcriptPath string) (Anchor, error) {
	r, faults, saveErr := update(ctx, v, key, transcriptPath, nil)
	return r.anchor(), errors.Join(faults, saveErr)
}

// Set adds the agent's own account to its anchor. A goal replaces the last one.
func Set(ctx context.Context, v *vault.Vault, key Key, transcriptPath string, curated Anchor) error {
	curated = curated.Redacted()
	curated.Curated = true
	_, _, err := update(ctx, v, key, transcriptPath, func(r *record) {
		if curated.Goal != "" {
			// An agent at work has a request, even if the transcript lags.
			r.CuratedFor = max(r.Digest.Progress.Requests, 1)
		}
		if r.Curated != nil {
			curated = Merge(*r.Curated, curated)
		}
		r.Curated = &curated
	})
	return err
}

const lockWait = 2 * time.Second

// update works on without the lock, in memory: an unwritable vault must not
// cost the agent its anchor.
func update(ctx context.Context, v *vault.Vault, key Key, transcriptPath string, change func(*record)) (r record, faults, saveErr error) {
	// A lock file is never deleted, so sessions share a fixed few.
	stripe := fmt.Sprintf("anchor-%d.lock", xxhash.Sum64String(key.String())%8)
	unlock, saveErr := safefile.Lock(layout.State.In(v.Dir, stripe), lockWait)
	if saveErr == nil {
		defer unlock()
	}
	path := layout.Anchors.In(v.Dir, key.String()+".json")
	r, loadErr := safefile.ReadJSON[record](path)
	if errors.Is(loadErr, fs.ErrNotExist) {
		loadErr = nil
	}
	before := r.Cursor
	faults = errors.Join(loadErr, r.catchUp(ctx, v, transcriptPath))
	if change != nil {
		change(&r)
	}
	if saveErr == nil && (change != nil || r.Cursor != before) {
		saveErr = safefile.WriteJSON(path, r)
	}
	return r, faults, saveErr
}

func (r *record) catchUp(ctx context.Context, v *vault.Vault, path string) error {
	if path == "" {
		path = r.Cursor.Path
	}
	hidden := map[string]pause.Stretches{}
	reader := transcript.Reader{Visit: func(entry transcript.Entry) {
		if _, known := hidden[entry.Path]; !known {
			hidden[entry.Path] = pause.Hidden(v.Dir, entry.Path)
		}
		if !hidden[entry.Path].Covers(entry.Offset) {
			r.Digest.add(entry, v.Worktree)
		}
	}}
	var err error
	// A client creates its transcript late, and an ephemeral session has none.
	if r.Cursor, err = reader.Read(ctx, path, r.Cursor); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return err
}
