package carry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/imback/imback/internal/redact"
)

// laterSteps is held back from memory that stays in the history, for the cards
// that the turn's tool calls may bring up.
const laterSteps = 1_200

// Options say who has a claim on the budget besides the hooks.
type Options struct {
	// Sources are asked once a turn.
	Sources []Source
	// Closing, which may be nil, is asked before every request for what comes last in it.
	Closing Source
	// RepeatEvery is how many tokens an append-only history grows before the closing is repeated.
	RepeatEvery int
}

// New returns the carrier of one conversation. It serves the anchor first and
// whole, then the closing, the hooks' other blocks, and the sources by rank.
func New(options Options) Carrier { return (&carrier{Options: options}).load }

type carrier struct {
	Options
	// turn is nil before the first request.
	turn *turn
}

type turn struct {
	memory, closing []Section
	// spent counts what the turn has left in the history, but for the closing,
	// which only repeats itself and so counts once.
	spent, closingSize int
	// hasKept says that anything has joined the history, and memoryKept that memory has.
	hasKept, memoryKept bool
}

func (c *carrier) load(ctx context.Context, m Moment) Load {
	p := newPacking(m)
	if m.Step == 0 || c.turn == nil {
		c.turn = newTurn(p.gather(ctx, c.Sources...))
	}
	t := c.turn
	anchors, hooks := hookSections(m.Hooks)
	if t.hasKept && len(m.Earlier) == 0 || len(anchors) > 0 {
		*t = turn{memory: t.memory, closing: t.closing} // a compaction has emptied the history
	}
	p.room = Budget - t.spent

	kept := p.add(anchors, inHistory)
	last := c.close(p, append(slices.Clone(t.closing), p.gather(ctx, c.Closing)...))
	kept = append(kept, p.add(hooks, inHistory)...)
	if m.AppendOnly && !t.memoryKept {
		kept, t.memoryKept = append(kept, p.addChanged(t.memory, laterSteps)...), true
	}
	t.spent = Budget - p.room - t.closingSize

	var tail []string
	if m.AppendOnly {
		kept = append(kept, last...)
	} else {
		tail = append(p.add(t.memory, inTail), last...)
	}
	t.hasKept = t.hasKept || len(kept) > 0
	return p.finish(kept, tail)
}

func newTurn(sections []Section) *turn {
	t := &turn{}
	for _, section := range sections {
		if section.Last {
			t.closing = append(t.closing, section)
		} else {
			t.memory = append(t.memory, section)
		}
	}
	return t
}

// close packs the closing, or only keeps its room if the history has it.
func (c *carrier) close(p *packing, closing []Section) (texts []string) {
	room := p.room
	switch {
	case !p.AppendOnly:
		texts = p.add(closing, inTail)
	case c.isDue(p.Moment, closing):
		texts = p.add(closing, inHistory)
	default:
		// It may fall due later in the turn.
		for _, section := range closing {
			p.hold(section.Name, section.capped())
			p.room = max(p.room-cost(section.capped()), 0)
		}
	}
	c.turn.closingSize = room - p.room
	return texts
}

// isDue reports whether an append-only history needs the closing again.
func (c *carrier) isDue(m Moment, closing []Section) bool {
	return slices.ContainsFunc(closing, func(section Section) bool {
		item, tokens, found := m.lastKept(section.Name)
		return !found || item.Sum != sum(section.capped()) || c.RepeatEvery > 0 && m.Tokens-tokens >= c.RepeatEvery
	})
}

// gather asks the sources, and orders what they offer by rank.
func (p *packing) gather(ctx context.Context, sources ...Source) (sections []Section) {
	for _, source := range sources {
		if source == nil {
			continue
		}
		offered, err := source(ctx, p.Moment)
		if err != nil {
			p.drop("source", 0, "failed: "+redact.Text(err.Error()))
		}
		for _, section := range offered {
			if section.Text = strings.TrimSpace(strings.ToValidUTF8(section.Text, "\uFFFD")); section.Text != "" {
				sections = append(sections, section)
			}
		}
	}
	slices.SortStableFunc(sections, func(a, b Section) int { return cmp.Compare(a.Rank, b.Rank) })
	return sections
}
