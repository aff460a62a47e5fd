// Package install sets a project up for both clients, and takes that back.
package install

import "errors"

// Options say which project is meant, and for which user.
type Options struct {
	// Dir is any folder of the project.
	Dir string
	// Home is the user's home folder.
	Home string
	// VaultDir, if set, is where Init keeps the vault. It may be relative to Dir.
	VaultDir string
	// BinDir holds the imback and imback-hook programs. Only Init needs it.
	BinDir string
	// Getenv reads the user's environment. Nil means an empty one.
	Getenv func(string) string
}

// Init plans the set-up of the project.
func Init(Options) (Plan, error) { return Plan{}, errors.ErrUnsupported }

// Uninstall plans the removal of everything that Init added, except the vault.
func Uninstall(Options) (Plan, error) { return Plan{}, errors.ErrUnsupported }

// Inspect reports on the project's set-up.
func Inspect(Options) Report { return Report{} }
