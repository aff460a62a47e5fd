package routecards

import (
	"math"

	"github.com/imback/imback/vault"
)

// Card points an agent to a note. Each of its texts is one line, with no control characters.
type Card struct {
	ID    vault.NoteID `json:"id"`
	Title string       `json:"title"`
	// Description says when the note applies. It is empty if it would only repeat the title.
	Description string `json:"description,omitempty"`
	Source      string `json:"source,omitempty"`
	// Path is the absolute path of the note's file.
	Path     string  `json:"path"`
	Score    float64 `json:"score"`
	Personal bool    `json:"personal,omitempty"`
}

// rounded drops the digits that the index does not keep.
func rounded(score float64) float64 { return math.Round(score*100) / 100 }
