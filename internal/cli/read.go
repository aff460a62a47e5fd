package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/session"
	"github.com/imback/imback/internal/textfile"
	"github.com/imback/imback/vault"
	"github.com/imback/imback/vault/parse"
)

type readResult struct {
	vault.Note
	Path     string `json:"path"`
	Personal bool   `json:"personal,omitempty"`
}

func (a *app) readCommand() *cobra.Command {
	var personal bool
	cmd := &cobra.Command{
		Use:     "read ID",
		Short:   "Print a note",
		Long:    "Print a note as UTF-8. ID may also be its path, a [[wikilink]], or a slug that only one topic has.",
		Example: "  imback read tooling/use-pnpm\n  imback read use-pnpm --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			found, err := a.findNote(args[0], personal)
			if err != nil {
				return err
			}
			data, err := found.vault.Read(found.file)
			if err != nil {
				return err
			}
			result := readResult{Path: found.vault.Path(found.file), Personal: found.personal}
			if result.Note, err = parse.Note(found.file.ID(), data); err != nil {
				return fmt.Errorf("%s: %w", result.Path, err)
			}
			if !found.personal {
				a.warn(session.MarkUsed(found.vault, found.file))
			}
			return report(a, result, func() {
				text, _ := textfile.Plain(data) // it has just parsed
				a.say("%s", strings.TrimSuffix(text, "\n"))
			})
		},
	}
	cmd.Flags().BoolVar(&personal, "personal", false, "look only in your personal vault")
	return cmd
}

type foundNote struct {
	// from is the vault of the folder that the command runs in; vault holds the note.
	from, vault *vault.Vault
	file        vault.File
	personal    bool
}

// findNote looks in the project, then in the personal vault.
func (a *app) findNote(name string, onlyPersonal bool) (foundNote, error) {
	project, projectErr := vault.Open(a.dir, a.home)
	if projectErr == nil && !onlyPersonal {
		var file vault.File
		if file, projectErr = project.Find(name); projectErr == nil {
			return foundNote{from: project, vault: project, file: file}, nil
		}
	}
	if projectErr != nil && !errors.Is(projectErr, vault.ErrNoNote) && !errors.Is(projectErr, vault.ErrNotFound) {
		return foundNote{}, projectErr
	}
	personal, err := vault.OpenPersonal(a.home)
	if err != nil {
		return foundNote{}, err
	}
	file, err := personal.Find(name)
	if errors.Is(err, vault.ErrNoNote) && !onlyPersonal {
		err = projectErr
	}
	return foundNote{from: cmp.Or(project, personal), vault: personal, file: file, personal: true}, err
}
