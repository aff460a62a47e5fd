package routecards

import (
	"errors"
	"fmt"
	"slices"
)

// maxExplained is the number of candidates that an Explanation lists.
const maxExplained = 8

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
	// Weight is higher for a rarer term.
	Weight float64 `json:"weight"`
}

// Candidate is a note that shares terms with the prompt.
type Candidate struct {
	Card
	// Matches are those in the passage of the prompt that fits the note best.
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

// Explain is Search with its working shown.
func (x *Index) Explain(prompt string) (Explanation, error) {
	s, err := x.search(prompt)
	cards := s.cards()
	e := Explanation{Terms: []Term{}, Candidates: []Candidate{}, Passed: len(cards) > 0, Reason: s.gateReason(), Cards: append([]Card{}, cards...)}
	for _, term := range s.terms {
		e.Terms = append(e.Terms, Term{Text: term.text, Notes: term.notes, Weight: rounded(termWeight(term.text, term.notes, s.notes))})
	}
	listed := slices.Concat(s.candidates[:min(len(s.candidates), maxExplained)], s.gone[:min(len(s.gone), maxCards)])
	slices.SortFunc(listed, byRank)
	for _, c := range listed {
		if readErr := s.readEntry(&c); readErr != nil {
			return e, errors.Join(err, readErr)
		}
		if !c.verdict.shown() && !s.sources[c.source].holds(c.entry.File) {
			c.verdict = deleted
		}
		e.Candidates = append(e.Candidates, Candidate{Card: s.card(c), Matches: s.matches(c), Shown: c.verdict.shown(), Reason: s.reason(c)})
	}
	return e, err
}

func (s *search) matches(c candidate) (matches []Match) {
	for _, m := range c.passage {
		if next := (Match{Term: s.terms[m.term].text, Score: rounded(float64(m.score))}); !slices.Contains(matches, next) {
			matches = append(matches, next)
		}
	}
	return matches
}

func (s *search) gateReason() string {
	switch {
	case s.notes == 0:
		return "there are no notes in the index"
	case len(s.terms) == 0:
		return "the prompt has only words too common to search for"
	case len(s.candidates) == 0 && len(s.gone) > 0:
		return "the notes that match have been deleted"
	case len(s.candidates) == 0:
		return "no note shares a term with the prompt"
	}
	var best float64
	for _, c := range s.candidates[:min(len(s.candidates), maxCards)] {
		best = max(best, c.evidence)
	}
	return "the best " + s.againstBar(best)
}

func (s *search) againstBar(evidence float64) string {
	relation := "is under"
	if evidence >= s.bar {
		relation = "reaches"
	}
	return fmt.Sprintf("evidence %.2f %s the bar of %.2f", evidence, relation, s.bar)
}

func (s *search) reason(c candidate) string {
	switch c.verdict {
	case deleted:
		return "its file has been deleted"
	case outranked:
		return "three notes score higher"
	case nearBest:
		return s.againstBar(c.evidence) + ", but the score is near the best"
	case farBehind:
		return s.againstBar(c.evidence) + ", and the score is far behind the best"
	default:
		return s.againstBar(c.evidence)
	}
}
