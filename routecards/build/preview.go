package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/imback/imback/routecards"
	"github.com/imback/imback/routecards/internal/indexfile"
	"github.com/imback/imback/routecards/internal/shelf"
	"github.com/imback/imback/vault"
)

// Preview returns what the hooks would search after an Update, were these
// files of v written first: v's notes, and then the personal vault's. A nil
// content removes the file. It takes no lock and writes nothing, so it also
// serves where there is no index and none can be written.
func Preview(v *vault.Vault, changes map[vault.File][]byte) (*routecards.Index, error) {
	own, err := draft(v, changes)
	if err != nil {
		return nil, err
	}
	row := &shelf.Row{}
	row.Add(own)
	// The hooks, too, go on without a personal vault that does not open.
	if personal, err := vault.OpenPersonal(v.Home); err == nil && !own.Personal() {
		if beside, err := draft(personal, nil); err == nil {
			row.Add(beside)
		}
	}
	return (*routecards.Index)(row), nil
}

func draft(v *vault.Vault, changes map[vault.File][]byte) (*shelf.Shelf, error) {
	path := indexfile.Path(v)
	old := readPrevious(path)
	found := scan(v, old)
	if old != nil && !found.changed() && len(changes) == 0 {
		return &shelf.Shelf{Vault: v, File: old.file}, nil
	}
	defer old.close()
	if !old.restoreTerms(found.notes) {
		found = scan(v, nil)
	}
	notes := slices.DeleteFunc(found.notes, func(note indexfile.Note) bool {
		_, changed := changes[note.File]
		return changed
	})
	unwritten := map[vault.File]bool{}
	for file, data := range changes {
		if !indexfile.CanHold(file) {
			return nil, fmt.Errorf("%q is not the name of a note in %s; give a markdown file's path under that folder", file, v.Path(""))
		}
		if data != nil {
			place, _ := slices.BinarySearchFunc(notes, file, inWalkOrder)
			notes, unwritten[file] = slices.Insert(notes, place, digest(file, data)), true
		}
	}
	file, err := indexfile.InMemory(path, notes)
	return &shelf.Shelf{Vault: v, File: file, Unwritten: unwritten}, err
}

// inWalkOrder places a file where a scan would find it, since place breaks ties.
func inWalkOrder(note indexfile.Note, file vault.File) int {
	return slices.Compare(strings.Split(string(note.File), "/"), strings.Split(string(file), "/"))
}
