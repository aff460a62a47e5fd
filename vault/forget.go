package vault

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/redact"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/internal/textfile"
)

// forgotten is the private record of a note that was removed. It is never pruned.
type forgotten struct {
	File File      `json:"file"`
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// Forget removes a note, and returns the path of the private record that keeps
// its text, less any secrets.
func (v *Vault) Forget(file File) (record string, err error) {
	if !filepath.IsLocal(string(file)) || !isMarkdown(string(file)) {
		return "", fmt.Errorf("%q is not a note in %s", file, v.Path(""))
	}
	unlock, err := v.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := v.confine(v.Path(file)); err != nil {
		return "", err
	}
	// A note that is too large or is not text can be forgotten all the same.
	data, _ := v.Read(file)
	text, _ := textfile.Plain(data)
	now := time.Now()
	record = layout.State.In(v.Dir, fmt.Sprintf("%d-%s.forgotten.json", now.UnixMilli(), slugify(string(file.ID()), "note")))
	if err := safefile.WriteJSON(record, forgotten{File: file, At: now, Text: redact.Text(text)}); err != nil {
		return "", err
	}
	return record, os.Remove(v.Path(file))
}
