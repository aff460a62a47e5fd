package snapshot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/imback/imback/vault"
)

const (
	// maxRelayAge is the age past which a task is mentioned, not imposed.
	maxRelayAge = 7 * 24 * time.Hour
	// rivalWindow is how close two sessions' breaks are taken to be at once.
	rivalWindow = 12 * time.Hour
)

// Offer is what a starting session is told.
type Offer struct {
	// Relay is the one task that is plainly the session's to continue, if any.
	Relay *Report
	// Own is set when the session itself saved Relay last.
	Own bool
	// Others are the open tasks that get a line each, nearest first.
	Others []Summary
}

// OfferTo chooses what to relay to a session, and changes nothing. An error
// names damaged files; the offer is good for the rest.
func OfferTo(ctx context.Context, v *vault.Vault, session string) (Offer, error) {
	s := load(v)
	if len(s.tasks) == 0 {
		return Offer{}, s.damaged
	}
	here, now := placeOf(ctx, v), time.Now()
	var offer Offer
	chosen := s.current(session)
	if chosen == nil || !chosen.isOpen() {
		chosen = cmp.Or(s.picked(here), s.choose(here, now))
	}
	if chosen != nil {
		report := s.report(ctx, chosen)
		offer.Relay, offer.Own = &report, chosen.Session == session
	}
	others := slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool {
		// No one finishes every passing request, so beside a relay these are noise.
		isNoise := t.Breaks == 0 && chosen != nil && (t.Place != here || now.Sub(t.Saved) > maxRelayAge)
		return t == chosen || !t.isOpen() || t.Place.Project != here.Project || isNoise
	})
	slices.SortStableFunc(others, func(a, b *task) int { return a.distance(here) - b.distance(here) })
	for _, t := range others {
		offer.Others = append(offer.Others, t.summary())
	}
	return offer, s.damaged
}

// choose returns the newest task of this worktree and branch, unless it is old,
// or has a rival, or the last thing done here was to finish another.
func (s *store) choose(here place, now time.Time) *task {
	newest := s.newest(func(t *task) bool { return t.isOpen() && t.Place == here })
	if newest == nil || now.Sub(newest.Saved) > maxRelayAge {
		return nil
	}
	if s.newest(func(t *task) bool { return t != newest && t.Place == here && (t.rivals(newest) || t.outlived(newest)) }) != nil {
		return nil
	}
	return newest
}

// rivals reports whether two sessions were on the two tasks at once.
func (t *task) rivals(newest *task) bool {
	if !t.isOpen() || t.Session == newest.Session || t.Session == "" || newest.Session == "" {
		return false
	}
	if tie, handed := t.tieOf(newest.Session); handed && tie.Left && t.Saved.Before(newest.Began) {
		return false // the newer session was handed t and turned to something else
	}
	return t.Saved.After(newest.Began) || t.Breaks > 0 && newest.Breaks > 0 && newest.Saved.Sub(t.Saved) < rivalWindow
}

// outlived keeps a leftover automatic snapshot from surfacing when the task
// after it is finished.
func (t *task) outlived(newest *task) bool {
	return !t.isOpen() && newest.Breaks == 0 && t.Saved.After(newest.Saved)
}

func (t *task) distance(here place) (distance int) {
	if t.Place != here {
		distance += 2
	}
	if t.Breaks == 0 {
		distance++
	}
	return distance
}
