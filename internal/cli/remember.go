package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/imback/imback/anchor"
	"github.com/imback/imback/internal/hermes"
	"github.com/imback/imback/internal/request"
	"github.com/imback/imback/internal/session"
	"github.com/imback/imback/vault"
)

type noteResult struct {
	// ID and Path are empty when no note was made yet.
	ID       vault.NoteID `json:"id"`
	Path     string       `json:"path"`
	Personal bool         `json:"personal,omitempty"`
	Redacted bool         `json:"redacted,omitempty"`
	// Proposal is the id in the inbox, and Reason says why the text waits there.
	Proposal string `json:"proposal,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Queued   bool   `json:"queued,omitempty"`
}

func (a *app) rememberCommand() *cobra.Command {
	var draft hermes.Draft
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Store a note",
		Long: `Store TEXT as a markdown note, without any secrets in it. It is offered as a card
when a prompt is about it; a pinned note is given to every session.

When an agent runs this, --quote must be words that the user typed in its session,
and TEXT must say no more than they do. Otherwise the note waits in the inbox.`,
		Example: "  imback remember \"Use pnpm to install dependencies, never npm\" --topic tooling\n  imback remember \"Answer in British English\" --personal --pin",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if draft.Text = strings.TrimSpace(strings.Join(args, " ")); draft.Text == "" {
				return usagef("there is nothing to remember: TEXT is empty")
			}
			v, err := vault.Open(a.dir, a.home)
			if draft.Personal && errors.Is(err, vault.ErrNotFound) {
				v, err = vault.OpenPersonal(a.home)
			}
			if err != nil {
				return err
			}
			result, err := a.remember(cmd.Context(), v, draft)
			if err != nil {
				return err
			}
			return report(a, result, func() {
				switch {
				case result.Queued:
					a.say("Noted.%s", queuedText)
				case result.ID != "":
					a.say("Remembered %s in %s.", result.ID, result.Path)
				case result.Proposal != "":
					a.say("Proposed as %s, since %s. The user can accept it with `imback inbox accept %s`.", result.Proposal, result.Reason, result.Proposal)
				default:
					a.say("Not remembered, since %s.", result.Reason)
				}
				if result.Redacted {
					a.say("What looked like a secret was left out.")
				}
			})
		},
	}
	cmd.Flags().StringVar(&draft.Quote, "quote", "", "the user's own `WORDS`, kept with the note")
	cmd.Flags().StringVar(&draft.Topic, "topic", "", "the `FOLDER` under memory/ (default general)")
	cmd.Flags().BoolVar(&draft.Pinned, "pin", false, "give it to every session, and again after each compaction")
	cmd.Flags().BoolVar(&draft.Personal, "personal", false, "keep it in your personal vault, for all your projects")
	a.sessionFlag(cmd)
	return cmd
}

func (a *app) remember(ctx context.Context, v *vault.Vault, draft hermes.Draft) (noteResult, error) {
	draft.Quote = strings.TrimSpace(draft.Quote)
	redacted, s := draft.Redacted(), a.session(v)
	if s.Agent != "" {
		// The user typed into the parent's session.
		s = session.Identify(v, anchor.Key{Session: s.Session}, a.getenv)
	}
	out, err := request.Do(ctx, v, a.dir, request.Request{Session: s, Remember: &redacted})
	result := noteResult{Personal: draft.Personal, Redacted: redacted != draft, Proposal: out.Proposal, Reason: out.Reason, Queued: out.Queued}
	if err == nil && out.File != "" {
		if v, err = a.target(v, draft.Personal); err == nil {
			result.ID, result.Path = out.File.ID(), v.Path(out.File)
		}
	}
	return result, err
}

func (a *app) target(v *vault.Vault, personal bool) (*vault.Vault, error) {
	if personal {
		return vault.OpenPersonal(a.home)
	}
	return v, nil
}
