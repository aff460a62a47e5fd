// Package pause silences imback, and remembers which stretches of each
// transcript were written meanwhile, so that they are never picked up later.
package pause

import (
	"errors"
	"io/fs"
	"os"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/safefile"
)

func flag(vaultDir string) string { return layout.State.In(vaultDir, "paused") }

// Active reports whether the vault at vaultDir is paused.
func Active(vaultDir string) bool {
	_, err := os.Lstat(flag(vaultDir))
	return err == nil
}

// Set begins or ends a pause.
func Set(vaultDir string, paused bool) error {
	if paused {
		return safefile.Write(flag(vaultDir), nil, 0o600)
	}
	if err := os.Remove(flag(vaultDir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
