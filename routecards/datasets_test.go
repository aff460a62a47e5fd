package routecards_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// dataDir holds the public retrieval sets. Their terms keep them out of the repository.
const dataDir = "../../shared/data"

type dataset struct {
	notes   []setNote
	queries []setQuery
}

type setNote struct {
	ID, Topic, Title, Description, Body string
	Keywords                            []string
}

type setQuery struct {
	Query, Kind string
	// Expect lists the notes that answer the query. If it is empty, silence does.
	Expect []string
	// heldOut marks every second query, which the parameters were not fitted to.
	heldOut bool
}

func (n setNote) markdown() string {
	keywords := must(json.Marshal(append([]string{}, n.Keywords...)))
	return fmt.Sprintf("---\ntitle: %q\ndescription: %q\nkeywords: %s\n---\n\n%s\n", n.Title, n.Description, keywords, n.Body)
}

func files(set []setNote) notes {
	content := notes{}
	for _, note := range set {
		content[note.Topic+"/"+note.ID] = note.markdown()
	}
	return content
}

// padded adds near-duplicates until there are total notes.
func padded(set []setNote, total int) []setNote {
	all := make([]setNote, total)
	for i := range all {
		all[i] = set[i%len(set)]
		if round := i / len(set); round > 0 {
			all[i].ID += fmt.Sprintf("-copy-%d", round)
			all[i].Title += fmt.Sprintf(" (copy %d)", round)
			all[i].Body += fmt.Sprintf("\n\nReference ref%d.", i)
		}
	}
	return all
}

func sharedSet(t testing.TB, name string) dataset {
	set := dataset{
		notes:   readLines[setNote](t, filepath.Join(dataDir, name, "notes.jsonl")),
		queries: readLines[setQuery](t, filepath.Join(dataDir, name, "dev.jsonl")),
	}
	for i := range set.queries {
		set.queries[i].heldOut = i%2 == 1
	}
	return set
}

func readLines[T any](t testing.TB, path string) (records []T) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is absent; docs/cards.md says where the retrieval sets come from", path)
	}
	check(t, err)
	for line := range bytes.Lines(data) {
		var record T
		check(t, json.Unmarshal(line, &record))
		records = append(records, record)
	}
	return records
}

// rememberedSet reads testdata/small.txt.
func rememberedSet() (set dataset) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/small.txt")))) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '+':
			set.queries = append(set.queries, setQuery{Query: line[2:], Kind: "related", Expect: []string{set.notes[len(set.notes)-1].ID}})
		case line[0] == '-':
			set.queries = append(set.queries, setQuery{Query: line[2:], Kind: "unrelated"})
		default:
			title, _, _ := strings.Cut(line, ". ")
			set.notes = append(set.notes, setNote{ID: fmt.Sprintf("n%d", len(set.notes)), Topic: "local", Title: title, Body: line})
		}
	}
	return set
}
