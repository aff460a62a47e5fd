package cli

import (
	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/spool"
)

func (a *app) forgetCommand() *cobra.Command {
	var personal bool
	cmd := &cobra.Command{
		Use:     "forget ID",
		Short:   "Remove a note",
		Long:    "Remove a note from the vault. A private record keeps its text, in case that was a mistake.",
		Example: "  imback forget tooling/use-pnpm",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := a.findNote(args[0], personal)
			if err != nil {
				return err
			}
			change := spool.NoteChange{Personal: found.personal, Forget: found.file}
			out, err := a.changeNote(cmd.Context(), found.from, found.vault, change)
			if err != nil {
				return err
			}
			result := noteResult{ID: found.file.ID(), Path: found.vault.Path(found.file), Personal: found.personal, Record: out.Record, Queued: out.Queued}
			return report(a, result, func() {
				if a.say("Forgot %s.%s", result.ID, queued(out.Queued)); !out.Queued {
					a.say("Its text is kept in %s.", out.Record)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&personal, "personal", false, "look only in your personal vault")
	return cmd
}
