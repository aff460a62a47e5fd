package cli

import (
	"io"

	"github.com/spf13/cobra"
)

// Commands returns the tree of commands, to be described and not run. Package
// extras makes the man pages from it, so that imback need not link their writer.
func Commands() *cobra.Command {
	a := &app{stdout: io.Discard, stderr: io.Discard, getenv: func(string) string { return "" }}
	return a.rootCommand()
}
