// Package rules finds the lasting statements in what a user typed, in English
// or Chinese, with no model. It quotes and never rephrases.
package rules

import (
	"strings"

	"github.com/imback/imback/internal/hermes/lesson"
	"github.com/imback/imback/internal/textfile"
	"github.com/imback/imback/internal/utterance"
)

// Propose returns the lasting statements in a message.
func Propose(u lesson.Utterance) (found []lesson.Candidate) {
	for _, limit := range utterance.Limits(textfile.Head(u.Text, 2000)) {
		text := strings.ToLower(limit.Text)
		if len(found) < 3 && !strings.HasSuffix(text, "?") && (strings.Contains(text, "never ") || strings.Contains(text, "always ") || strings.Contains(text, "from now on") || strings.Contains(text, ", not ")) {
			found = append(found, Describe(limit.Text, u.Before))
		}
	}
	return found
}

// Describe fills in a candidate for a quote that another proposer chose.
func Describe(quote string, before lesson.Turn) lesson.Candidate {
	return lesson.Candidate{Quote: quote, Kind: "rule", Title: textfile.Head(quote, 80), Description: textfile.Head(before.Request, 120)}
}

// Typed reports whether the quote lies in the typed part of the message.
func Typed(message, quote string) bool {
	return quote != "" && strings.Contains(strings.ToLower(message), strings.ToLower(strings.TrimRight(quote, ".")))
}

// Grounded reports whether text says nothing that the message does not.
func Grounded(text, message string) bool { return Typed(message, text) }

// Analysis is a statement taken apart once, to be compared with many.
type Analysis struct{ text string }

// Statement analyses text.
func Statement(text string) Analysis { return Analysis{strings.ToLower(text)} }

// Relation says how a stands to an older statement.
func (a Analysis) Relation(older Analysis) lesson.Relation {
	if a.text == older.text {
		return lesson.Repeat
	}
	return lesson.Unrelated
}
