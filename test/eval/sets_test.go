package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// dataDir holds the retrieval sets. Their terms keep them out of the repository.
const dataDir = "../../../shared/data"

type note struct {
	ID, Topic, Title, Description, Body string
	Keywords                            []string
}

func (n note) markdown() string {
	keywords, _ := json.Marshal(append([]string{}, n.Keywords...)) // strings always encode
	return fmt.Sprintf("---\ntitle: %q\ndescription: %q\nkeywords: %s\n---\n\n%s\n", n.Title, n.Description, keywords, n.Body)
}

type query struct {
	Query, Kind string
	// Expect lists the notes that answer the query. If it is empty, silence does.
	Expect []string
}

func readShared(t *testing.T, name ...string) []byte {
	path := filepath.Join(dataDir, filepath.Join(name...))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is absent; docs/cards.md says where the retrieval sets come from", path)
	} else if err != nil {
		t.Fatal(err)
	}
	return data
}

func readLines[T any](t *testing.T, name ...string) (records []T) {
	for line := range bytes.Lines(readShared(t, name...)) {
		var record T
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

// baseline is a published method's figures, by set and row, as in "toole hit@3".
type baseline struct {
	method  string
	figures map[string]string
}

// readBaselines reads the table in the sets' README, and its sentence on engineering.
func readBaselines(t *testing.T) (baselines []baseline) {
	text := string(readShared(t, "README.md"))
	var header []string
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.Trim(line, "| \r\n"), " | ")
		switch {
		case cells[0] == "Method":
			header = cells
		case strings.HasPrefix(line, "| ") && len(cells) == len(header):
			b := baseline{cells[0], map[string]string{}}
			for i, column := range header {
				b.figures[column] = cells[i]
			}
			baselines = append(baselines, b)
		}
	}
	prose := regexp.MustCompile(`gate cuts that to (\d+)% at (\d+)% silence, and to (\d+)% on Chinese and (\d+)% on long`).FindStringSubmatch(text)
	if len(baselines) == 0 || prose == nil {
		t.Fatalf("%s/README.md no longer gives the baselines as this test reads them", dataDir)
	}
	// The last method is the one with a single gate for every set.
	for i, row := range []string{hit, silence, "cjk", "long"} {
		baselines[len(baselines)-1].figures["engineering "+row] = prose[i+1]
	}
	return baselines
}
