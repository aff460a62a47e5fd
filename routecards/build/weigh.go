package build

import (
	"path"
	"strings"

	"github.com/imback/imback/internal/redact"
	"github.com/imback/imback/routecards/internal/indexfile"
	"github.com/imback/imback/routecards/internal/terms"
	"github.com/imback/imback/vault"
)

// BM25's usual parameters: how soon repeats stop counting, and how much length matters.
const (
	k1 = 1.2
	b  = 0.6
)

// shortestHeadline keeps a one-word title from making that word count double.
const shortestHeadline = 3

// field is a part of a note, as BM25F sees it.
type field struct {
	text  string
	boost float64
	// usualLength stands where BM25F has the collection's mean. Being fixed, it
	// makes a note's weights its own, whatever vault it is in or beside.
	usualLength float64
	headline    bool
}

func fields(note vault.Note) [4]field {
	name := redact.Text(path.Base(string(note.ID)))
	return [...]field{
		{text: note.Title, boost: 3, usualLength: 4, headline: true},
		{text: note.Description, boost: 1.5, usualLength: 12, headline: true},
		{text: strings.Join(note.Keywords, "\n"), boost: 2, usualLength: 12},
		{text: name + "\n" + strings.Join(note.Paths, "\n") + "\n" + note.Body, boost: 0.75, usualLength: 50},
	}
}

// weigh gives each term of a note its BM25F frequency, from 0 to 1, plus its
// share of the headline: a prompt that says most of what the title and the
// description say is about the note, and one that says a little of it may not be.
func weigh(note vault.Note) []indexfile.Term {
	frequency := map[terms.Key]float64{}
	headline := map[terms.Key]bool{}
	var keys []terms.Key
	for _, f := range fields(note) {
		keys = keys[:0]
		for term := range terms.In(strings.ReplaceAll(f.text, redact.Mark, " ")) {
			key := terms.KeyOf(term.Text)
			keys = append(keys, key)
			if f.headline && term.Kind != terms.Compound {
				headline[key] = true
			}
		}
		each := f.boost / (1 - b + b*float64(len(keys))/f.usualLength)
		for _, key := range keys {
			frequency[key] += each
		}
	}
	weights := make([]indexfile.Term, 0, len(frequency))
	for key, tf := range frequency {
		weight := tf / (k1 + tf)
		if headline[key] {
			weight += 1 / float64(max(len(headline), shortestHeadline))
		}
		weights = append(weights, indexfile.Term{Key: key, Weight: indexfile.WeightOf(weight)})
	}
	return weights
}
