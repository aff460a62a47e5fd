// Package cli is the imback command. Each command parses, calls and prints;
// errors are printed, and exit codes chosen, in one place.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"

	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/actions"
)

const (
	exitFailed = 1
	exitUsage  = 2
	exitStale  = 3
)

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// The first interrupt asks; a second one kills.
	context.AfterFunc(ctx, stop)

	a := &app{stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(a.stderr, "imback:", printable(err.Error()))
	// What fails before a command begins is cobra's parsing.
	_, isMistake := errors.AsType[actions.Mistake](err)
	if _, isUsage := errors.AsType[usageError](err); isUsage || isMistake || !a.began {
		fmt.Fprintf(a.stderr, "Run `%s --help` for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "imback",
		Short: "One shared, trustworthy memory for Claude Code and Codex",
		Long: `imback relays your task between sessions and says STALE when the world has moved,
brings the goal and limits back after a compaction, and offers at most three
notes on each prompt.

Exit codes: 0 fine, 1 failed, 2 wrong usage, 3 STALE.`,
		Example:           "  imback init\n  imback remember \"Use pnpm, never npm\"\n  imback restore",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.begin() },
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set-up:", []*cobra.Command{a.initCommand(), a.uninstallCommand(), a.statusCommand(), a.doctorCommand(), a.mcpCommand(), a.parityCommand(), a.allowCommand(), a.pauseCommand(), a.demoCommand(), a.pluginCommand()}},
		{"Tasks:", []*cobra.Command{a.breakCommand(), a.restoreCommand(), a.snapshotsCommand(), a.finishCommand(), a.anchorCommand()}},
		{"Notes:", []*cobra.Command{a.rememberCommand(), a.forgetCommand(), a.readCommand(), a.cardsCommand(), a.indexCommand(), a.regressCommand()}},
		{"Learning:", []*cobra.Command{a.importCommand(), a.hermesCommand(), a.inboxCommand(), a.shareCommand(), a.verifyCommand(), a.historyCommand(), a.rollbackCommand()}},
		{"Rules:", []*cobra.Command{a.checkCommand(), a.logCommand()}},
		{"Search:", []*cobra.Command{a.libraryCommand(), a.searchCommand()}},
		{"The runtime:", slices.Concat(a.chatCommands(), a.runCommands(), a.patchCommands(), a.routeCommands())},
		{"Continuity:", slices.Concat(a.contextCommands(), a.lifeCommands(), a.refineCommands())},
		{"The server:", slices.Concat(a.serveCommands(), a.wakeCommands(), a.bridgeCommands(), a.operationsCommands())},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.versionCommand(), a.backgroundCommand())
	a.addVersionFlag(root)
	a.addCompletion(root)
	return root
}
