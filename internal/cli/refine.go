package cli

import "github.com/spf13/cobra"

func (a *app) refineCommands() []*cobra.Command { return nil }
