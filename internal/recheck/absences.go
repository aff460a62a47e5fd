package recheck

import (
	"os"
	"strings"
	"time"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/vault"
)

// absences says what became of notes that cases expect and the vault lacks.
type absences struct {
	vault   *vault.Vault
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
	}
	if fate, known := a.fates[vault.NoteID(id)]; known {
		return fate + "; update or delete the case"
	}
	return "it was renamed, superseded or never here; update or delete the case"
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
