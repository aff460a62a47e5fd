package routecards

import "github.com/imback/imback/vault"

// Card points an agent to a note.
type Card struct {
	ID    vault.NoteID `json:"id"`
	Title string       `json:"title"`
	// Description says when the note applies.
	Description string `json:"description,omitempty"`
	Source      string `json:"source,omitempty"`
	// Path is the absolute path of the note's file.
	Path     string  `json:"path"`
	Score    float64 `json:"score"`
	Personal bool    `json:"personal,omitempty"`
}

// Explanation says how a search came to its cards.
type Explanation struct {
	// Terms are the prompt's terms, in order.
	Terms []Term `json:"terms"`
	// Candidates are the best notes, shown or not, best first.
	Candidates []Candidate `json:"candidates"`
	// Passed says whether the gate let any card through, and Reason why.
	Passed bool   `json:"passed"`
	Reason string `json:"reason"`
	// Cards are what Search returns.
	Cards []Card `json:"cards"`
}

// Term is a term of the prompt.
type Term struct {
	Text string `json:"text"`
	// Notes is the number of notes that hold the term.
	Notes int `json:"notes"`
	// Weight is the most that the term can add to a score.
	Weight float64 `json:"weight"`
}

// Candidate is a note that shares terms with the prompt.
type Candidate struct {
	Card
	Matches []Match `json:"matches"`
	// Shown says whether the note got a card, and Reason why.
	Shown  bool   `json:"shown"`
	Reason string `json:"reason"`
}

// Match is what one term adds to a candidate's score.
type Match struct {
	Term  string  `json:"term"`
	Score float64 `json:"score"`
}
