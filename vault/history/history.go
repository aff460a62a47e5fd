// Package history keeps each change that imback makes to a note, in a private
// bare git repository inside the vault. It holds only the notes that imback has
// touched, so its cost does not grow with the vault, and it holds no secrets.
package history

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/utils/merkletrie"

	"github.com/imback/imback/vault"
)

// ErrNoEntry means that the history holds nothing by that name.
var ErrNoEntry = errors.New("no such entry in the history")

// Change is a note's content before and after. Nil means that there is no file.
type Change struct {
	File   vault.File `json:"file"`
	Before []byte     `json:"before"`
	After  []byte     `json:"after"`
}

// Entry is one commit.
type Entry struct {
	ID      string         `json:"id"`
	Time    time.Time      `json:"time"`
	Message string         `json:"message"`
	Notes   []vault.NoteID `json:"notes"`
}

const (
	idLength   = 8
	keyTrailer = "\n\nTransaction: "
	// outsideEdit records what a note had become by other hands, so that the
	// change after it can be undone to exactly that.
	outsideEdit = "Keep the note as it was found"
)

// Step is a set of changes that can be undone as one.
type Step struct {
	Message string   `json:"message"`
	Changes []Change `json:"changes"`
}

// Record adds the steps, all or none. The caller must hold the vault's lock.
// Recording under the same key again adds nothing, so a killed run can be replayed.
func Record(v *vault.Vault, key string, steps []Step) error {
	r, err := open(v)
	if err != nil || len(steps) == 0 || r.head != nil && strings.HasSuffix(r.head.Message, keyTrailer+key) {
		return err
	}
	for _, step := range steps {
		before, after := map[vault.File][]byte{}, map[vault.File][]byte{}
		for _, change := range step.Changes {
			before[change.File], after[change.File] = change.Before, change.After
		}
		if err := errors.Join(r.commit(outsideEdit, before), r.commit(step.Message+keyTrailer+key, after)); err != nil {
			return fmt.Errorf("%s: %w", r.dir, err)
		}
	}
	return r.saveHead()
}

// Log returns at most limit entries, newest first. With a note's id, it
// returns only those that changed the note.
func Log(v *vault.Vault, note vault.NoteID, limit int) ([]Entry, error) {
	entries := []Entry{}
	err := walk(v, func(entry Entry, _ object.Changes) (bool, error) {
		if note == "" || slices.Contains(entry.Notes, note) {
			entries = append(entries, entry)
		}
		return len(entries) < limit, nil
	})
	return entries, err
}

// Find returns the entry with this id, or else the last one that changed the
// note with this id, and what it changed.
func Find(v *vault.Vault, id string) (found Entry, changes []Change, err error) {
	err = walk(v, func(entry Entry, diff object.Changes) (bool, error) {
		if entry.ID != id && !slices.Contains(entry.Notes, vault.NoteID(id)) {
			return true, nil
		}
		found = entry
		for _, d := range diff {
			from, to, err := d.Files()
			change := Change{File: fileOf(d)}
			if err == nil {
				change.Before, err = content(from)
			}
			if err == nil {
				change.After, err = content(to)
			}
			if err != nil {
				return false, err
			}
			changes = append(changes, change)
		}
		return false, nil
	})
	if err == nil && found.ID == "" {
		err = fmt.Errorf("%q: %w; `imback history` lists them", id, ErrNoEntry)
	}
	return found, changes, err
}

// walk visits imback's own commits, newest first, while visit asks for more.
func walk(v *vault.Vault, visit func(Entry, object.Changes) (more bool, err error)) error {
	r, err := open(v)
	if err != nil {
		return err
	}
	for commit, more := r.head, true; commit != nil && more; {
		var parent *object.Commit
		if commit.NumParents() > 0 {
			parent, err = commit.Parent(0)
		}
		if message, _, ours := strings.Cut(commit.Message, keyTrailer); ours && err == nil {
			var diff object.Changes
			if diff, err = diffCommits(parent, commit); err == nil {
				entry := Entry{ID: commit.Hash.String()[:idLength], Time: commit.Author.When, Message: message}
				for _, d := range diff {
					entry.Notes = append(entry.Notes, fileOf(d).ID())
				}
				more, err = visit(entry, diff)
			}
		}
		if err != nil {
			return r.damaged(err)
		}
		commit = parent
	}
	return nil
}

func diffCommits(parent, commit *object.Commit) (object.Changes, error) {
	before, beforeErr := treeOf(parent)
	after, afterErr := treeOf(commit)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return object.DiffTree(before, after)
}

func treeOf(commit *object.Commit) (*object.Tree, error) {
	if commit == nil {
		return &object.Tree{Hash: plumbing.ZeroHash}, nil
	}
	return commit.Tree()
}

func fileOf(d *object.Change) vault.File {
	if action, _ := d.Action(); action == merkletrie.Delete {
		return vault.File(d.From.Name)
	}
	return vault.File(d.To.Name)
}

func content(file *object.File) ([]byte, error) {
	if file == nil {
		return nil, nil
	}
	reader, err := file.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}
