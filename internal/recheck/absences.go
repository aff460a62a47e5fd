package recheck

import (
	"bytes"
	"os"
	"strings"
	"time"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/routecards"
	"github.com/imback/imback/vault"
)

// absences says what became of notes that cases expect and the vault lacks.
type absences struct {
	vault   *vault.Vault
	notes   []routecards.Summary
	changes Changes
	// fates is filled at the first miss, since most runs have none.
	fates map[vault.NoteID]string
}

func (a *absences) why(id string) string {
	if a.fates == nil {
		a.fates = map[vault.NoteID]string{}
		a.readForgotten()
		for file, data := range a.changes {
			if data == nil {
				a.fates[file.ID()] = "this change would remove it"
			}
		}
		a.readSuperseded()
	}
	if fate, known := a.fates[vault.NoteID(id)]; known {
		return fate + "; update or delete the case"
	}
	return "no note has that id; update or delete the case"
}

// readSuperseded looks in the notes themselves, so that a teammate gets the reason too.
func (a *absences) readSuperseded() {
	for _, note := range a.notes {
		data, changed := a.changes[note.File]
		if !changed && !note.Personal {
			data, _ = a.vault.Read(note.File)
		}
		_, rest, _ := bytes.Cut(data, []byte("\nsupersedes:"))
		value, _, _ := bytes.Cut(rest, []byte("\n"))
		for id := range strings.FieldsFuncSeq(string(value), func(r rune) bool { return strings.ContainsRune(` ,"'[]`+"\r", r) }) {
			a.fates[vault.NoteID(id)] = "it was superseded by " + string(note.ID)
		}
	}
}

func (a *absences) readForgotten() {
	entries, _ := os.ReadDir(layout.State.In(a.vault.Dir))
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".forgotten.json") {
			continue
		}
		record, err := safefile.ReadJSON[struct {
			File vault.File `json:"file"`
			At   time.Time  `json:"at"`
		}](layout.State.In(a.vault.Dir, entry.Name()))
		if err == nil {
			a.fates[record.File.ID()] = "it was forgotten on " + record.At.Format(time.DateOnly)
		}
	}
}
