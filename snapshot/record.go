package snapshot

import (
	"context"
	"slices"
	"time"

	"github.com/imback/imback/anchor"
	"github.com/imback/imback/internal/fingerprint"
	"github.com/imback/imback/internal/utterance"
	"github.com/imback/imback/vault"
)

// Turn is a session as its transcript showed it when a turn ended.
type Turn struct {
	Session, Client string
	Work            anchor.Anchor
	// Ended is the moment that the snapshot stands for. Later edits are drift.
	Ended time.Time
}

// maxLater is how many of the user's later messages a task keeps.
const maxLater = 5

// Record saves an automatic snapshot, unless the session has done nothing new.
// It adds to a task that someone saved or handed over, and never replaces
// their goal or renews their claims.
func Record(ctx context.Context, v *vault.Vault, turn Turn) error {
	here := placeOf(ctx, v)
	s := load(v)
	t := s.recordInto(turn, here)
	if t == nil {
		return nil
	}
	// Git runs outside the lock, so a slow repository holds up no other session.
	earlier, _ := s.print(t.Print)
	scope := scopeOf(v, slices.Concat(t.Work.Files, turn.Work.Files), earlier)
	scope.Until = turn.Ended
	now := fingerprint.Take(ctx, scope)

	return edit(v, func(s *store) error {
		t := s.recordInto(turn, here)
		if t == nil {
			return nil
		}
		printID, err := s.savePrint(now)
		if err != nil {
			return err
		}
		joined, _ := t.tieOf(turn.Session)
		t.absorb(turn, joined, s.current(turn.Session), printID)
		t.stamp(turn.Session, turn.Client, turn.Work.Progress, turn.Ended)
		t.Place, t.Print = here, printID
		joined.Steps, joined.Requests, joined.Left = turn.Work.Progress.Steps, turn.Work.Progress.Requests, false
		return s.move(t, joined)
	})
}

// recordInto returns the task that a turn belongs to, which may be a new one,
// or nil if there is nothing to record.
func (s *store) recordInto(turn Turn, here place) *task {
	work, progress := turn.Work, turn.Work.Progress
	fresh := &task{ID: newID(turn.Ended), Session: turn.Session}
	t := s.current(turn.Session)
	if t == nil {
		if progress.Requests == 0 && !work.Curated {
			return nil
		}
		// A break from the terminal does not know which session it is about.
		t = s.newest(func(t *task) bool { return t.isOpen() && t.Place == here && t.Session == "" })
		if t == nil {
			return fresh
		}
	}
	tie, tied := t.tieOf(turn.Session)
	switch asksAnew := t.asksAnew(tie, progress); {
	case tied && progress.Steps == tie.Steps, !t.isOpen() && !asksAnew:
		return nil
	case !t.isOpen():
		return fresh
	case t.Saved.After(turn.Ended) && !asksAnew:
		return nil // the turn is older news than the task
	case !asksAnew || t.isOwnDraft(turn.Session) || t.isContinuedBy(work, tie):
		return t
	}
	return fresh
}

// asksAnew reports whether the user has asked for something since the session
// last saved the task. The times cover a save made while the transcript lagged.
func (t *task) asksAnew(tie tie, progress anchor.Progress) bool {
	answered := t.Finished
	if answered.IsZero() && (t.Session == "" || t.Session == tie.Session) {
		answered = t.LastBreak
	}
	return progress.Requests > tie.Requests && (progress.Asked.IsZero() || progress.Asked.After(answered))
}

func (t *task) isContinuedBy(work anchor.Anchor, tie tie) bool {
	// Once a session has saved, the task holds its files and they prove nothing.
	sameFiles := tie.Steps == 0 && slices.ContainsFunc(work.Files, func(file string) bool { return slices.Contains(t.Work.Files, file) })
	return sameFiles || utterance.Continues(work.Request, t.description()...)
}

// absorb takes a turn into the task. previous is the task that the session
// was on, whose claims keep their fingerprints if the turn repeats them.
func (t *task) absorb(turn Turn, tie tie, previous *task, now printID) {
	work := turn.Work
	var claims []claim
	for _, text := range work.Done {
		c := claim{Text: text, Print: now}
		if previous != nil && previous.claimOf(text) >= 0 {
			c = previous.Claims[previous.claimOf(text)]
		}
		claims = append(claims, c)
	}
	if t.isOwnDraft(turn.Session) {
		t.Work, t.Claims = work, claims
	} else {
		if t.asksAnew(tie, work.Progress) {
			work.Later = append([]string{work.Request}, work.Later...)
		}
		work.Goal, work.Request = "", ""
		work.Next = slices.Concat(t.Work.Next, slices.DeleteFunc(slices.Clone(work.Next), func(next string) bool { return slices.Contains(t.Work.Next, next) }))
		t.Work = anchor.Merge(t.Work, work)
		if tie.Steps > 0 {
			t.Work.Failure = work.Failure // the session's own failure may be mended
		}
		t.Work.Later = t.Work.Later[max(len(t.Work.Later)-maxLater, 0):]
		t.Claims = append(t.Claims, slices.DeleteFunc(claims, func(c claim) bool { return t.claimOf(c.Text) >= 0 })...)
	}
	t.Work.Next = slices.DeleteFunc(slices.Clone(t.Work.Next), func(next string) bool { return slices.Contains(work.Done, next) })
	t.Work.Done = nil
}

// Carried returns what a session's anchor owes to tasks: all of the one that it
// is on, and the limits of any that it was handed and has left.
func Carried(v *vault.Vault, session string) (carried anchor.Anchor, err error) {
	s := load(v)
	for _, t := range slices.Backward(s.tasks) {
		switch tie, tied := t.tieOf(session); {
		case !tied || !t.isOpen() || t.isOwnDraft(session):
		case tie.Left:
			carried = anchor.Merge(anchor.Anchor{Limits: t.Work.Limits}, carried)
		default:
			carried = anchor.Merge(carried, t.Work)
			for _, c := range t.Claims {
				carried.Done = append(carried.Done, c.Text)
			}
			// The goal stands until the user asks for something else.
			carried.Progress.Requests = tie.Requests
		}
	}
	return carried, s.damaged
}
