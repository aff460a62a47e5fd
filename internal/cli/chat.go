package cli

import "github.com/spf13/cobra"

func (a *app) chatCommands() []*cobra.Command { return nil }
