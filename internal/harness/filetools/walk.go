package filetools

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/imback/imback/internal/gitrepo"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/internal/textfile"
)

const maxIgnoreFile = 1 << 20

// walker visits the files that git would not ignore, in order of name. It follows no link.
type walker struct {
	// skip leaves out a file or a whole folder.
	skip func(path string) bool
	// visit returns false to end the walk.
	visit func(path string) bool
	// unreadable counts folders.
	unreadable int
}

// folder is one on the walk, with the ignore rules in force above it.
type folder struct {
	path string
	// names lead to it from where the rules start.
	names []string
	rules []gitignore.Pattern
}

func (f folder) child(name string) folder {
	return folder{filepath.Join(f.path, name), append(slices.Clip(f.names), name), f.rules}
}

func (f folder) isIgnored(isDir bool) bool {
	return gitignore.NewMatcher(f.rules).Match(f.names, isDir)
}

// withRules adds those of a file, if it exists.
func (f folder) withRules(path string) folder {
	data, _ := safefile.Read(path, maxIgnoreFile)
	text, _ := textfile.Plain(data)
	f.rules = slices.Clip(f.rules)
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			f.rules = append(f.rules, gitignore.ParsePattern(line, f.names))
		}
	}
	return f
}

// startAt gathers the rules from the top of the repository down to root. If they
// ignore root itself, it was asked for in spite of them.
func startAt(root string) folder {
	checkout, found := gitrepo.Find(root)
	rel, err := filepath.Rel(checkout.Dir, root)
	if !found || err != nil {
		return folder{path: root}
	}
	f := folder{path: checkout.Dir}.withRules(filepath.Join(checkout.CommonDir, "info", "exclude"))
	if rel == "." {
		return f
	}
	for name := range strings.SplitSeq(rel, string(filepath.Separator)) {
		if f = f.withRules(filepath.Join(f.path, ".gitignore")).child(name); f.isIgnored(true) {
			return folder{path: root}
		}
	}
	return f
}

func (w *walker) walk(ctx context.Context, f folder) bool {
	entries, err := os.ReadDir(f.path)
	if err != nil {
		w.unreadable++
	}
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == ".gitignore" }) {
		f = f.withRules(filepath.Join(f.path, ".gitignore"))
	}
	for _, entry := range entries {
		child := f.child(entry.Name())
		switch {
		case entry.Name() == ".git" || child.isIgnored(entry.IsDir()) || w.skip(child.path):
		case entry.IsDir() && !w.walk(ctx, child), entry.Type().IsRegular() && !w.visit(child.path):
			return false
		}
	}
	return ctx.Err() == nil
}

// globs choose files by their names or, with a slash, their paths. The syntax is .gitignore's, with {a,b}.
type globs struct {
	gitignore.Matcher
}

func parseGlob(glob string) globs {
	var patterns []gitignore.Pattern
	if strings.HasPrefix(glob, "!") {
		patterns = append(patterns, gitignore.ParsePattern("*", nil))
	}
	for _, alternative := range expandBraces(strings.TrimPrefix(glob, "./")) {
		patterns = append(patterns, gitignore.ParsePattern(alternative, nil))
	}
	return globs{gitignore.NewMatcher(patterns)}
}

// choose reports whether the path fits, from where the search starts.
func (g globs) choose(root, path string) bool {
	rel, _ := filepath.Rel(root, path)
	return g.Match(strings.Split(rel, string(filepath.Separator)), false)
}

const maxAlternatives = 256

func expandBraces(glob string) (expanded []string) {
	inside, after, closed := strings.Cut(glob, "}")
	open := strings.LastIndexByte(inside, '{')
	if !closed || open < 0 {
		return []string{glob}
	}
	for choice := range strings.SplitSeq(inside[open+1:], ",") {
		if len(expanded) < maxAlternatives {
			expanded = append(expanded, expandBraces(inside[:open]+choice+after)...)
		}
	}
	return expanded
}
