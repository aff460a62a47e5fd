package routecards

import (
	"io/fs"
	"os"
	"path"
	"sync"

	"github.com/imback/imback/routecards/internal/indexfile"
	"github.com/imback/imback/vault"
)

// shelf is one vault and its index.
type shelf struct {
	vault *vault.Vault
	file  *indexfile.File

	listOnce sync.Once
	listed   map[vault.File]bool
}

func (s *shelf) personal() bool { return s.vault.Root == "" }

// holds reports whether file is a note of the vault right now.
func (s *shelf) holds(file vault.File) bool {
	for part := string(file); part != "."; part = path.Dir(part) {
		info, err := os.Lstat(s.vault.Path(vault.File(part)))
		switch {
		case err != nil:
			return false
		case info.Mode()&fs.ModeSymlink != 0:
			return s.holdsLinked(file)
		case part == string(file) && !info.Mode().IsRegular():
			return false
		}
	}
	return true
}

// holdsLinked leaves it to the vault to say which links may be followed: an
// index that came with a clone could name any.
func (s *shelf) holdsLinked(file vault.File) bool {
	s.listOnce.Do(func() {
		files, _ := s.vault.Files()
		s.listed = make(map[vault.File]bool, len(files))
		for _, file := range files {
			s.listed[file] = true
		}
	})
	_, err := os.Stat(s.vault.Path(file))
	return err == nil && s.listed[file]
}
