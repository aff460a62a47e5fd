package cli

import (
	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/request"
)

func (a *app) forgetCommand() *cobra.Command {
	var personal bool
	cmd := &cobra.Command{
		Use:     "forget ID",
		Short:   "Remove a note",
		Long:    "Remove a note. The same words are not learned again; `imback rollback ID` brings it back.",
		Example: "  imback forget tooling/use-pnpm",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := a.findNote(args[0], personal)
			if err != nil {
				return err
			}
			forget := request.Forget{File: found.file, Personal: found.personal}
			out, err := request.Do(cmd.Context(), found.from, a.dir, request.Request{Forget: &forget})
			if err != nil {
				return err
			}
			result := noteResult{ID: found.file.ID(), Path: found.vault.Path(found.file), Personal: found.personal, Queued: out.Queued}
			return report(a, result, func() { a.say("Forgot %s.%s", result.ID, queued(out.Queued)) })
		},
	}
	cmd.Flags().BoolVar(&personal, "personal", false, "look only in your personal vault")
	return cmd
}
