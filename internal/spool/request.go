package spool

import (
	"context"
	"errors"
	"fmt"

	"github.com/imback/imback/anchor"
	"github.com/imback/imback/internal/canary"
	"github.com/imback/imback/internal/session"
	"github.com/imback/imback/snapshot"
	"github.com/imback/imback/vault"
)

// Request is one change to a vault. Exactly one of the fields after Session
// is set, and what it holds is free of secrets. Applying it twice does no harm.
type Request struct {
	Session session.Session `json:"session"`

	Break  *snapshot.Prepared `json:"break,omitempty"`
	Adopt  snapshot.ID        `json:"adopt,omitempty"`
	Finish *Finish            `json:"finish,omitempty"`
	Anchor *anchor.Anchor     `json:"anchor,omitempty"`
	Ack    string             `json:"ack,omitempty"`
	Note   *NoteChange        `json:"note,omitempty"`
}

// Finish closes the task with this id or, without one, the session's.
type Finish struct {
	ID snapshot.ID `json:"id,omitempty"`
}

// NoteChange remembers a draft or forgets a file.
type NoteChange struct {
	Personal bool         `json:"personal,omitempty"`
	Remember *vault.Draft `json:"remember,omitempty"`
	Forget   vault.File   `json:"forget,omitempty"`
}

// Outcome is what a request came to.
type Outcome struct {
	// Queued is set when the request waits in the spool; the rest is then empty.
	Queued bool
	Task   snapshot.ID
	Note   vault.File
	// Record is where a forgotten note's text is kept.
	Record string
}

func (r Request) apply(ctx context.Context, v *vault.Vault) (out Outcome, err error) {
	switch {
	case r.Break != nil:
		out.Task, err = r.Break.Commit(v)
	case r.Adopt != "":
		err = snapshot.Adopt(ctx, v, r.Adopt, r.Session.Session, r.Session.Heard(ctx, v).Progress)
	case r.Finish != nil:
		out.Task, err = r.finish(ctx, v)
	case r.Anchor != nil:
		err = anchor.Set(ctx, v, r.Session.Key, r.Session.Transcript, *r.Anchor)
	case r.Ack != "":
		var watch canary.Watch
		if watch, err = canary.Find(v.Dir, r.Ack); err == nil {
			err = watch.Ack(ctx, r.Ack)
		}
	case r.Note != nil:
		return r.Note.apply(v)
	default:
		err = errors.New("the request is of a kind that this imback does not know")
	}
	return out, err
}

// finish first saves what the session has done so far. Otherwise it could
// close the task that the session was handed, not the one it went on to.
func (r Request) finish(ctx context.Context, v *vault.Vault) (snapshot.ID, error) {
	if err := r.Session.SaveNow(ctx, v); err != nil {
		return "", err
	}
	id := r.Finish.ID
	if id == "" && r.Session.Heard(ctx, v).Progress.Steps > 0 {
		// A session that is known to have no task must not close another's.
		if id = snapshot.Current(v, r.Session.Session); id == "" {
			return "", fmt.Errorf("%w belongs to this session; `imback finish ID` closes another", snapshot.ErrNoTask)
		}
	}
	task, err := snapshot.Resolve(ctx, v, id, r.Session.Session)
	if err != nil {
		return "", err
	}
	return task.ID, snapshot.Finish(v, task.ID)
}

func (c NoteChange) apply(v *vault.Vault) (out Outcome, err error) {
	if c.Personal {
		if v, err = vault.OpenPersonal(v.Home); err != nil {
			return out, err
		}
	}
	if c.Remember != nil {
		out.Note, err = v.Remember(*c.Remember)
	} else {
		out.Record, err = v.Forget(c.Forget)
	}
	return out, err
}
