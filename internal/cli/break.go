package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/request"
	"github.com/imback/imback/snapshot"
	"github.com/imback/imback/vault"
)

type taskResult struct {
	ID     snapshot.ID `json:"id"`
	Queued bool        `json:"queued,omitempty"`
}

func (a *app) breakCommand() *cobra.Command {
	var flags workFlags
	cmd := &cobra.Command{
		Use:   "break",
		Short: "Save the task for the next session",
		Long: `Save the task with a fingerprint of the working tree. The next session in either
client gets it, marked FRESH or STALE.

A new goal starts a new task; the same goal, or none, updates the current one.
Limits, rejected routes and files add up. --next and --stuck replace the last.`,
		Example: `  imback break --goal "Add retries to the uploader" \
    --done "Backoff helper" --check "go test ./backoff" \
    --next "Wire it into upload.go" --file upload.go --limit "Do not touch config.yaml"`,
		Args: cobra.NoArgs,
		RunE: a.inVault(func(ctx context.Context, v *vault.Vault, _ []string) error {
			work, err := a.work(&flags, v)
			if err != nil {
				return err
			}
			s := a.session(v)
			a.warn(s.SaveNow(ctx, v))
			prepared, err := snapshot.Prepare(ctx, v, snapshot.Break{
				Session: s.Session, Client: s.Client, Work: work, Checks: flags.checks, Transcript: s.Heard(ctx, v),
			})
			if errors.Is(err, snapshot.ErrNoTask) {
				return usagef("there is no open task to update; give --goal")
			} else if err != nil {
				return err
			}
			out, err := request.Do(ctx, v, a.dir, request.Request{Break: &prepared})
			if err != nil {
				return err
			}
			result := taskResult{ID: cmp.Or(out.Task, prepared.ID), Queued: out.Queued}
			return report(a, result, func() { a.say("Saved task %s.%s", result.ID, queued(out.Queued)) })
		}),
	}
	flags.register(cmd)
	a.sessionFlag(cmd)
	return cmd
}
