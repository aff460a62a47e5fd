package snapshot

import (
	"cmp"
	"context"
	"time"

	"github.com/imback/imback/anchor"
	"github.com/imback/imback/vault"
)

// Resolve returns the task that a command means: the one with this id, else
// the session's, else the newest open one on this branch or in this worktree.
func Resolve(ctx context.Context, v *vault.Vault, id ID, session string) (Summary, error) {
	t, err := load(v).find(id, session, placeOf(ctx, v))
	if err != nil {
		return Summary{}, err
	}
	return t.summary(), nil
}

// Current returns the task that a session is on, finished or not, or "".
func Current(v *vault.Vault, session string) ID {
	if t := load(v).current(session); t != nil {
		return t.ID
	}
	return ""
}

// Finish closes a task, so that it is no longer offered.
func Finish(v *vault.Vault, id ID) error {
	return editTask(v, id, func(s *store, t *task) error {
		t.Finished = cmp.Or(t.Finished, time.Now())
		return s.save(t)
	})
}

// Adopt makes a task the session's own, from its present progress on, and
// reopens it if it was finished. Without a session, the next one here gets it.
func Adopt(ctx context.Context, v *vault.Vault, id ID, session string, progress anchor.Progress) error {
	return editTask(v, id, func(s *store, t *task) error {
		if t.Finished = (time.Time{}); session == "" {
			t.Picked = pick{At: time.Now(), Place: placeOf(ctx, v)}
		}
		return s.move(t, t.tieAt(session, progress))
	})
}

func editTask(v *vault.Vault, id ID, change func(*store, *task) error) error {
	return edit(v, func(s *store) error {
		t, err := s.find(cmp.Or(id, "none"), "", place{})
		if err != nil {
			return err
		}
		return change(s, t)
	})
}
