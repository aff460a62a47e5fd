// Package terms turns text into the terms that notes and prompts are matched
// on. It builds no table at start-up.
package terms

import (
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
)

// Key stands for a term in the index.
type Key uint64

// KeyOf returns the key of a term.
func KeyOf(term string) Key { return Key(xxhash.Sum64String(term)) }

// Of returns the terms of text.
func Of(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
