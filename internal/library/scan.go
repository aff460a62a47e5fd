package library

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/library/internal/parallel"
	"github.com/imback/imback/internal/library/textindex"
	"github.com/imback/imback/vault"
)

// file is a document as the folders list it.
type file struct {
	folder, path string
	stamp        stamp
}

// stamp tells whether a file has changed. The zero stamp matches no file.
type stamp struct{ Size, ModTime int64 }

func (f file) modified() time.Time { return time.Unix(0, f.stamp.ModTime) }

// name is the path in the folder.
func (f file) name() string {
	return strings.TrimPrefix(f.path[len(f.folder):], string(filepath.Separator))
}

func (f file) id() string {
	return filepath.ToSlash(strings.TrimSuffix(f.name(), filepath.Ext(f.path)))
}

// shelf is what the registered folders hold right now.
type shelf struct {
	folders  []Folder
	files    []file
	problems []error
	// visited folders are listed once, though one may be registered inside another.
	visited map[string]bool
}

func scan(v *vault.Vault) (*shelf, error) {
	folders, err := Folders(v)
	if err != nil {
		return nil, err
	}
	// A vault may be kept inside Obsidian. What is in it is not outside material.
	s := &shelf{folders: folders, visited: map[string]bool{v.Dir: true, layout.Memory.In(v.Dir): true}}
	for _, folder := range folders {
		s.list(folder.Path, folder.Path)
	}
	errs := make([]error, len(s.files))
	parallel.Each(len(s.files), func(i int) { errs[i] = s.files[i].stat() })
	for _, err := range errs {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			s.problems = append(s.problems, err)
		}
	}
	s.files = slices.DeleteFunc(s.files, func(f file) bool { return f.path == "" })
	return s, nil
}

// stat stamps the file, or blanks it.
func (f *file) stat() error {
	info, err := os.Lstat(f.path)
	if err != nil {
		*f = file{}
		return err
	}
	f.stamp = stamp{info.Size(), info.ModTime().UnixNano()}
	return nil
}

func (s *shelf) list(folder, dir string) {
	if s.visited[dir] {
		return
	}
	s.visited[dir] = true
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) && dir == folder {
		s.problems = append(s.problems, fmt.Errorf("%s: the folder is gone; bring it back, or run `imback library remove` on it", dir))
	} else if err != nil {
		s.problems = append(s.problems, err)
	}
	prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	for _, entry := range entries {
		switch name, path := entry.Name(), prefix+entry.Name(); {
		case name[0] == '.' || name == "node_modules": // .obsidian, .trash, .git
		case entry.Type()&fs.ModeSymlink != 0:
			if info, err := os.Stat(path); isMarkdown(name) || err == nil && info.IsDir() {
				s.problems = append(s.problems, fmt.Errorf("%s: links are not followed; add the folder that it leads to", path))
			}
		case !entry.IsDir() && !isMarkdown(name):
		case !isShowable(name):
			s.problems = append(s.problems, fmt.Errorf("%q: the name cannot be shown safely; rename it", path))
		case entry.IsDir():
			s.list(folder, path)
		default:
			s.files = append(s.files, file{folder: folder, path: path})
		}
	}
}

func isMarkdown(name string) bool {
	ext := filepath.Ext(name)
	return strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown")
}

// isShowable is false for a name that would have to be escaped, and so could
// no longer be opened or typed.
func isShowable(name string) bool {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '<' }) {
		return true
	}
	return !strings.Contains(name, "\n") && textindex.Inert(name) == strings.TrimSpace(name)
}
