package build

import (
	"github.com/imback/imback/routecards/internal/indexfile"
	"github.com/imback/imback/vault"
)

// previous is the index that the last run wrote. A nil one holds nothing.
type previous struct {
	file    *indexfile.File
	entries []indexfile.Entry
	numbers map[vault.File]int
}

// readPrevious returns nil unless the index is sound: the cure for every fault
// is the same, to build it again.
func readPrevious(path string) *previous {
	file, err := indexfile.Open(path)
	if err != nil {
		return nil
	}
	p := &previous{file: file, entries: make([]indexfile.Entry, file.Entries()), numbers: make(map[vault.File]int, file.Entries())}
	if file.Guard(p.readEntries) != nil {
		p.close()
		return nil
	}
	return p
}

func (p *previous) readEntries() (err error) {
	if err := p.file.Verify(); err != nil {
		return err
	}
	for i := range p.entries {
		if p.entries[i], err = p.file.Entry(i); err != nil {
			return err
		}
		p.numbers[p.entries[i].File] = i
	}
	return nil
}

func (p *previous) len() int {
	if p == nil {
		return 0
	}
	return len(p.entries)
}

// entry returns nil for a file that the last run did not see.
func (p *previous) entry(file vault.File) *indexfile.Entry {
	if p == nil {
		return nil
	}
	if number, ok := p.numbers[file]; ok {
		return &p.entries[number]
	}
	return nil
}

// restoreTerms gives their terms back to the notes that were not parsed again.
// It is put off until now because most runs find nothing to write.
func (p *previous) restoreTerms(notes []indexfile.Note) (ok bool) {
	if p == nil {
		return true
	}
	err := p.file.Guard(func() error {
		terms, err := p.file.Terms()
		if err != nil {
			return err
		}
		for i := range notes {
			if number, ok := p.numbers[notes[i].File]; ok && notes[i].Terms == nil {
				notes[i].Terms = terms[number]
			}
		}
		return nil
	})
	return err == nil
}

func (p *previous) close() {
	if p != nil {
		_ = p.file.Close()
	}
}
