package life_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/imback/imback/internal/harness/carry"
	"github.com/imback/imback/internal/harness/life"
	"github.com/imback/imback/internal/harness/said"
	"github.com/imback/imback/test/sandbox"
	"github.com/imback/imback/test/year"
)

// The conversations are model-written. To keep this quick there is one every
// other working day, and a pass after each month rather than each night.
func TestASimulatedYear(t *testing.T) {
	w := newWorld(t)
	w.MaxCalls = 1000
	var conversations []year.Conversation
	for pair := range slices.Chunk(year.Conversations(at("01-01 00:00"), 365, 1), 2) {
		conversations = append(conversations, pair[len(pair)-1])
	}
	turns, largest, refused := 0, 0, 0
	for i, c := range conversations {
		for _, turn := range c.Turns {
			w.now = c.Start
			load := w.carried(turn.Prompt)
			// Life memory must leave room for the rest, and fit without the carrier's cutting.
			if size := carry.Length(load.Tail); size > carry.Budget/2 || len(load.Receipt.Dropped) > 0 || c.Start.Month() > time.January && size == 0 {
				t.Fatalf("on %v, %q carried %d characters: %+v", c.Start, turn.Prompt, size, load.Receipt)
			}
			turns, largest = turns+1, max(largest, load.Receipt.Total)
		}
		c.Write(t, w.Vault.Home, w.Vault.Root)
		if i+1 == len(conversations) || conversations[i+1].Start.Month() != c.Start.Month() {
			w.now = time.Date(c.Start.Year(), c.Start.Month()+1, 1, 3, 0, 0, 0, zone)
			refused += len(w.pass().Refused)
		}
	}
	t.Logf("%d conversations and %d turns; the most that a turn carried is %d characters; %d lines refused", len(conversations), turns, largest, refused)

	// The stand-in invents a quotation twice in each span, and takes what was only supposed for fact.
	if sandbox.Lacks(t, w.notes(""), year.Invented, "Suppose"); refused < 2*len(conversations) {
		t.Errorf("only %d lines were refused", refused)
	}

	sandbox.Has(t, w.carried(year.Question).Tail, "<imback-recalled>", "spans/2026-01-06/", "under the blue kettle")
	hit := must(w.Recall(t.Context(), year.Question, 1))[0]
	opened := w.open("2026-01")
	for opened.ID != hit.ID {
		below := slices.IndexFunc(opened.Children, func(h life.Heading) bool { return h.From <= hit.From && hit.To <= h.To })
		opened = w.open(string(opened.Children[below].ID))
	}
	isTheFact := func(m said.Message) bool {
		return m.Text == year.Fact && strings.Contains(hit.Facts[0].String(), "user "+m.ID)
	}
	if !slices.ContainsFunc(opened.Messages, isTheFact) || opened.Missing != "" {
		t.Errorf("%v leads to %+v", hit, opened)
	}
}
