package routecards

import (
	"cmp"
	"errors"
	"slices"

	"github.com/imback/imback/internal/textfile"
	"github.com/imback/imback/routecards/internal/terms"
)

// Search returns at most three cards for the prompt, best first, and none if no note fits.
func (x *Index) Search(prompt string) ([]Card, error) {
	explanation, err := x.Explain(prompt)
	return explanation.Cards, err
}

// Explain is Search with its working shown.
func (x *Index) Explain(prompt string) (e Explanation, err error) {
	words := slices.Compact(slices.Sorted(slices.Values(terms.Of(textfile.Head(prompt, 8<<10)))))
	for _, s := range x.shelves {
		err = errors.Join(err, s.file.Guard(func() error {
			scores := map[int]float64{}
			for _, word := range words {
				postings, err := s.file.Lookup(terms.KeyOf(word))
				if err != nil {
					return err
				}
				for i := range postings.Len() {
					if number, weight := postings.At(i); len(word) > 3 {
						scores[number] += float64(weight.Float())
					}
				}
			}
			for number, score := range scores {
				entry, err := s.file.Entry(number)
				if err != nil {
					return err
				}
				if score > 1 && s.holds(entry.File) {
					e.Cards = append(e.Cards, Card{entry.File.ID(), entry.Title, entry.Description, entry.Source, s.vault.Path(entry.File), score, s.personal()})
				}
			}
			return nil
		}))
	}
	slices.SortFunc(e.Cards, func(a, b Card) int { return cmp.Compare(b.Score, a.Score) })
	e.Cards, e.Passed = e.Cards[:min(3, len(e.Cards))], len(e.Cards) > 0
	return e, err
}
