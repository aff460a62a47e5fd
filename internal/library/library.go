// Package library searches the user's folders of markdown. The folders are
// only ever read, a hit always comes from one that the user registered, and
// whatever is returned is labelled as outside material and has its secrets
// redacted.
package library

import (
	"context"
	"errors"

	"github.com/imback/imback/vault"
)

// Options narrow a search.
type Options struct {
	// Limit is the most hits to return; zero means DefaultLimit.
	Limit int
	// Tags must all be on a hit's document. "db" covers "db/postgres".
	Tags []string
}

// DefaultLimit is the number of hits that a search returns unless told otherwise.
const DefaultLimit = 5

// Excerpt is a passage of a document, and where it came from.
type Excerpt struct {
	// ID is the document's path in its folder, without the extension.
	ID string `json:"id"`
	// Ref names this passage to Passage.
	Ref     string   `json:"ref"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Title   string   `json:"title"`
	Heading string   `json:"heading,omitempty"`
	URL     string   `json:"url,omitempty"`
	Date    string   `json:"date"`
	Tags    []string `json:"tags,omitempty"`
	Text    string   `json:"text"`
}

// Hit is the passage of a document that fits a query best.
type Hit struct {
	Excerpt
	Score float64 `json:"score"`
	// Strong hits count as found. The others merely share a word with the query.
	Strong bool `json:"strong"`
}

// Result is the outcome of a search.
type Result struct {
	// Hits are best first, one for each document.
	Hits []Hit `json:"hits"`
}

// Search returns the passages that fit query.
func Search(context.Context, *vault.Vault, string, Options) (Result, error) {
	return Result{}, nil
}

// Passage reads the passage that ref names from its file.
func Passage(*vault.Vault, string) (Excerpt, error) {
	return Excerpt{}, errors.New("the library is empty")
}
