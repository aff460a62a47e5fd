package hooks

import (
	"errors"

	"github.com/imback/imback/internal/block"
	"github.com/imback/imback/internal/render"
	"github.com/imback/imback/internal/session"
	"github.com/imback/imback/internal/transcript"
	"github.com/imback/imback/routecards"
	"github.com/imback/imback/vault"
)

func (h *handler) prompt() Reply {
	h.beginTurn()
	typed := transcript.TypedText(h.Text)
	if typed == "" {
		return Reply{}
	}
	index, openErr := h.openIndex()
	defer index.Close()
	cards, err := index.Search(typed)
	if err = errors.Join(openErr, err); err != nil {
		h.indexFault(err)
		h.reindex(0)
	}
	if cards = h.unseen(cards); len(cards) == 0 {
		return Reply{}
	}
	return say(render.Cards(cards, h.Dir))
}

// unseen drops the cards that this context window has had. The next best do
// not take their place: they were not good enough the first time.
func (h *handler) unseen(cards []routecards.Card) (fresh []routecards.Card) {
	if len(cards) == 0 {
		return nil
	}
	paths := make([]string, len(cards))
	for i, card := range cards {
		paths[i] = card.Path
	}
	first, err := h.session.FirstSight(h.vault, session.Forever, paths...)
	h.fault(err)
	for i, card := range cards {
		if first[i] {
			fresh = append(fresh, card)
		}
	}
	return fresh
}

func (h *handler) pins() []block.Block {
	pins, leftOut, err := h.readPins()
	if err != nil {
		// In a fresh clone the first session should not go without them.
		h.indexFault(err)
		h.reindex(indexWait)
		pins, leftOut, _ = h.readPins()
	}
	if len(pins) == 0 {
		return nil
	}
	return []block.Block{render.Pins(pins, leftOut)}
}

func (h *handler) readPins() ([]routecards.Pin, int, error) {
	index, openErr := h.openIndex()
	defer index.Close()
	pins, leftOut, err := index.Pins()
	return pins, leftOut, errors.Join(openErr, err)
}

func (h *handler) openIndex() (*routecards.Index, error) {
	personal, err := vault.OpenPersonal(h.vault.Home)
	h.fault(err)
	return routecards.Open(h.vault, personal)
}

// indexFault passes over an index that is merely not built yet.
func (h *handler) indexFault(err error) {
	if errors.Is(err, routecards.ErrCorrupt) || !errors.Is(err, routecards.ErrNoIndex) {
		h.fault(err)
	}
}
