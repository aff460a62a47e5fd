package cli

import "github.com/spf13/cobra"

func (a *app) patchCommands() []*cobra.Command { return nil }
