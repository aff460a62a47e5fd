// Command imback gives Claude Code and Codex one shared memory.
package main

import (
	"os"

	"github.com/imback/imback/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
