package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/imback/imback/internal/block"
	"github.com/imback/imback/routecards"
	"github.com/imback/imback/templates"
)

// Cards points the agent, working in dir, to notes.
func Cards(cards []routecards.Card, dir string) block.Block {
	var lines []string
	for _, card := range cards {
		line := short(card.Title, 100)
		if when := short(card.Description, 90); when != "" && !strings.HasPrefix(when, strings.TrimSuffix(line, "…")) {
			line += ": " + when
		}
		source := "project note"
		if card.Personal {
			source = "personal note"
		}
		lines = append(lines, fmt.Sprintf("%s [%s] %s", line, short(cmp.Or(card.Source, source), 30), nearPath(card.Path, dir)))
	}
	return block.Block{Tag: "imback-cards", Lead: "Notes that may apply:", Sections: []block.Section{rest("", lines...)}, More: "`imback cards`"}
}

// nearPath saves tokens on a path that is under dir.
func nearPath(path, dir string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// Pins is the hot layer. leftOut counts the pinned notes that it has no room for.
func Pins(pins []routecards.Pin, leftOut int) block.Block {
	section := block.Section{Priority: block.Pins}
	for _, pin := range pins {
		section.Items = append(section.Items, block.Item{Text: fmt.Sprintf("%s [%s]", pin.Text, pin.ID)})
	}
	lead := "Notes that the user has pinned (`imback read ID`):"
	if leftOut > 0 {
		lead = fmt.Sprintf("Notes that the user has pinned (`imback read ID`; %d more did not fit, see `imback status`):", leftOut)
	}
	return block.Block{Tag: "imback-pins", Lead: lead, Sections: []block.Section{section}, More: "`imback status --json`, under pins"}
}

// Rules stands in for the block in AGENTS.md where the client did not load it.
func Rules() block.Block {
	return block.Block{Tag: "imback-rules", Lead: strings.TrimSpace(templates.Rules())}
}
