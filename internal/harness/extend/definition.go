package extend

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/imback/imback/internal/harness/workspace"
	"github.com/imback/imback/internal/notekind"
	"github.com/imback/imback/internal/redact"
	"github.com/imback/imback/internal/textfile"
	"github.com/imback/imback/routecards"
	"github.com/imback/imback/routecards/build"
	"github.com/imback/imback/vault"
	"github.com/imback/imback/vault/parse"
)

// The keys of front matter that say where a definition applies, and how much it matters.
const (
	SessionKey    = "session"
	ModelKey      = "for_model"
	ImportanceKey = "importance"
)

// Importance runs from 1 to MaxImportance.
const (
	MaxImportance   = 5
	usualImportance = 3
)

const maxDescription = 500

// definition is a skill, a subagent or a prompt, from a note or a client's file.
type definition struct {
	name, description, body, path string
	keys                          parse.Keys
	// unlisted is a skill that is used only when the user names it.
	unlisted bool
}

// define reads a definition, whose name is its file's unless it gives one.
func define(f file, name string) definition {
	note, _ := parse.Note(vault.NoteID(name), []byte(f.text)) // it is text
	keys := parse.KeysOf([]byte(f.text))
	return definition{
		name:        cmp.Or(keys.Text("name"), name),
		description: textfile.Clip(redact.Text(cmp.Or(note.Description, note.Title)), maxDescription),
		body:        note.Body, path: f.path, keys: keys,
		unlisted: keys.Flag("disable-model-invocation"),
	}
}

// Importance reads a note's, which is middling unless it says otherwise.
func Importance(keys parse.Keys) int {
	if given, err := strconv.Atoi(keys.Text(ImportanceKey)); err == nil {
		return min(max(given, 1), MaxImportance)
	}
	return usualImportance
}

// IsFor reports whether what names the wanted model, or none, applies to a
// model. A name without a provider fits that model at any provider.
func IsFor(wanted, model string) bool {
	wanted, model = strings.ToLower(wanted), strings.ToLower(model)
	return wanted == "" || strings.HasSuffix("/"+model, "/"+wanted)
}

// Notes lists the project's and then the personal notes of these kinds, as they were last indexed.
func Notes(w *workspace.Workspace, kinds ...notekind.Kind) ([]notekind.Note, error) {
	vaults := slices.Compact([]*vault.Vault{w.Vault, w.Personal})
	index, err := routecards.Open(vaults...)
	if err != nil {
		// A fresh clone has no index yet.
		_ = index.Close()
		for _, v := range vaults {
			_, _ = build.Update(v) // opening it says what is wrong
		}
		index, err = routecards.Open(vaults...)
	}
	defer index.Close()
	notes, listErr := index.OfKind(notekind.Query{Kinds: kinds})
	return notes, errors.Join(err, listErr)
}

// fromVault returns the definitions of one kind that hold in a conversation:
// the most important first, and among equals the narrowest in scope.
func fromVault(w *workspace.Workspace, kind notekind.Kind, conversation string) ([]definition, error) {
	notes, errs := Notes(w, kind)
	var ofSession, lasting []definition
	for _, note := range notes {
		d, err := readNote(note)
		switch session := d.keys.Text(SessionKey); {
		case err != nil:
			errs = errors.Join(errs, err)
		case session == "":
			lasting = append(lasting, d)
		case session == conversation:
			ofSession = append(ofSession, d)
		}
	}
	all := slices.Concat(ofSession, lasting)
	slices.SortStableFunc(all, func(a, b definition) int { return Importance(b.keys) - Importance(a.keys) })
	return all, errs
}

func readNote(note notekind.Note) (definition, error) {
	if err := note.Vault.Confine(note.File); err != nil {
		return definition{}, err
	}
	data, err := note.Vault.Read(note.File)
	if err != nil {
		return definition{}, err
	}
	f := file{path: note.Vault.Path(note.File)}
	if f.text, err = textfile.Plain(data); err != nil {
		return definition{}, fmt.Errorf("%s: %w", f.path, err)
	}
	return define(f, path.Base(string(note.File.ID()))), nil
}

func forModel(all []definition, model string) []definition {
	return slices.DeleteFunc(all, func(d definition) bool { return !IsFor(d.keys.Text(ModelKey), model) })
}

// firstOfEachName lets an earlier definition hide the later ones of its name.
func firstOfEachName(all []definition) []definition {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(d definition) bool {
		name := strings.ToLower(d.name)
		hidden := seen[name]
		seen[name] = true
		return hidden
	})
}
