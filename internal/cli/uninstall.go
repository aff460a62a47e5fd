package cli

import (
	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/install"
)

func (a *app) uninstallCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Take out what init added, and keep the vault",
		Long:    "Remove imback's rule text, hooks and skills. Edits made since init, and the vault, are kept.",
		Example: "  imback uninstall --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			plan, err := install.Uninstall(a.installOptions())
			if err != nil {
				return err
			}
			return a.carryOut(plan, dryRun, "imback is removed from "+plan.Root+".")
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change and make none")
	return cmd
}
