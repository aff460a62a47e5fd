package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/spool"
	"github.com/imback/imback/routecards/build"
	"github.com/imback/imback/vault"
)

type noteResult struct {
	ID       vault.NoteID `json:"id"`
	Path     string       `json:"path"`
	Personal bool         `json:"personal,omitempty"`
	Redacted bool         `json:"redacted,omitempty"`
	// Record is where a forgotten note's text is kept.
	Record string `json:"record,omitempty"`
	Queued bool   `json:"queued,omitempty"`
}

func (a *app) rememberCommand() *cobra.Command {
	var draft vault.Draft
	var personal bool
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Store a note",
		Long: `Store TEXT as a markdown note, without any secrets in it. It is offered as a card
when a prompt is about it; a pinned note is given to every session.`,
		Example: "  imback remember \"Use pnpm to install dependencies, never npm\" --topic tooling\n  imback remember \"Answer in British English\" --personal --pin",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if draft.Text = strings.TrimSpace(strings.Join(args, " ")); draft.Text == "" {
				return usagef("there is nothing to remember: TEXT is empty")
			}
			v, err := vault.Open(a.dir, a.home)
			if personal && errors.Is(err, vault.ErrNotFound) {
				v, err = vault.OpenPersonal(a.home)
			}
			if err != nil {
				return err
			}
			result, err := a.remember(cmd.Context(), v, draft, personal)
			if err != nil {
				return err
			}
			return report(a, result, func() {
				a.say("Remembered %s in %s.%s", result.ID, result.Path, queued(result.Queued))
				if result.Redacted {
					a.say("What looked like a secret was left out.")
				}
			})
		},
	}
	cmd.Flags().StringVar(&draft.Quote, "quote", "", "the user's own `WORDS`, kept with the note")
	cmd.Flags().StringVar(&draft.Topic, "topic", "", "the `FOLDER` under memory/ (default general)")
	cmd.Flags().BoolVar(&draft.Pinned, "pin", false, "give it to every session, and again after each compaction")
	cmd.Flags().BoolVar(&personal, "personal", false, "keep it in your personal vault, for all your projects")
	return cmd
}

func (a *app) remember(ctx context.Context, v *vault.Vault, draft vault.Draft, personal bool) (noteResult, error) {
	if draft.Source = "user"; a.session(v).Client != "" {
		draft.Source = "agent (" + a.session(v).Client + ")"
	}
	draft.Quote = strings.TrimSpace(draft.Quote)
	redacted := draft.Redacted()
	target, err := a.target(v, personal)
	if err != nil {
		return noteResult{}, err
	}
	file, _, err := target.Place(redacted)
	if err != nil {
		return noteResult{}, err
	}
	out, err := a.changeNote(ctx, v, target, spool.NoteChange{Personal: personal, Remember: &redacted})
	file = cmp.Or(out.Note, file)
	return noteResult{ID: file.ID(), Path: target.Path(file), Personal: personal, Redacted: redacted != draft, Queued: out.Queued}, err
}

func (a *app) target(v *vault.Vault, personal bool) (*vault.Vault, error) {
	if personal {
		return vault.OpenPersonal(a.home)
	}
	return v, nil
}

// changeNote makes a change to target, and has the very next prompt see it.
func (a *app) changeNote(ctx context.Context, v, target *vault.Vault, change spool.NoteChange) (spool.Outcome, error) {
	out, err := spool.Do(ctx, v, a.dir, spool.Request{Note: &change})
	if err == nil && !out.Queued {
		_, indexErr := build.Update(target)
		a.warn(indexErr)
	}
	return out, err
}
