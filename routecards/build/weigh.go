package build

import (
	"strings"

	"github.com/imback/imback/routecards/internal/indexfile"
	"github.com/imback/imback/routecards/internal/terms"
	"github.com/imback/imback/vault"
)

func weigh(note vault.Note) []indexfile.Term {
	tf := map[terms.Key]float64{}
	for text, boost := range map[string]float64{note.Title: 3, note.Description + " " + strings.Join(note.Keywords, " "): 2, note.Body + "\n": 0.5} {
		for _, term := range terms.Of(text) {
			tf[terms.KeyOf(term)] += boost
		}
	}
	weights := make([]indexfile.Term, 0, len(tf))
	for key, f := range tf {
		weights = append(weights, indexfile.Term{Key: key, Weight: indexfile.WeightOf(f / (1.2 + f))})
	}
	return weights
}
