package cli

import "github.com/spf13/cobra"

func (a *app) wakeCommands() []*cobra.Command { return nil }
