package cli

import "github.com/spf13/cobra"

func (a *app) operationsCommands() []*cobra.Command { return nil }
