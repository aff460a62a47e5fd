package transcript

import (
	"bytes"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	// recentRows is how far back in one read a rewind is found. Two generations
	// of this many are kept, so memory stays flat.
	recentRows = 1 << 15
	// maxSearches bounds the looks into what came before the read.
	maxSearches = 4
)

// branches finds the rewinds in a Claude Code transcript. Its rows form a tree,
// and a prompt whose parent is not the row before it abandons all in between.
type branches struct {
	file *os.File
	// start is where the read began.
	start int64
	// recent and older give the offsets of rows by their id.
	recent, older map[uint64]int64
	last          string
	linked        bool
	searches      int
}

// follow takes note of a row, and puts an Undo before its entries if it is a rewind.
func (b *branches) follow(row claudeRow, offset int64, entries []Entry) []Entry {
	if row.id == "" || row.sidechain {
		return entries
	}
	isPrompt := len(entries) > 0 && entries[0].Kind == User && !entries[0].MidTurn
	if from, rewound := b.abandonedFrom(row, isPrompt); rewound {
		entries = slices.Insert(entries, 0, Entry{Kind: Undo, From: from})
	}
	if b.recent == nil || len(b.recent) == recentRows {
		b.older, b.recent = b.recent, map[uint64]int64{}
	}
	b.recent[xxhash.Sum64String(row.id)] = offset
	b.last, b.linked = row.id, row.parent != "" && (row.parent == b.last || b.last == "")
	return entries
}

func (b *branches) abandonedFrom(row claudeRow, isPrompt bool) (from int64, rewound bool) {
	switch {
	case !isPrompt || row.parent != "" && row.parent == b.last:
		return 0, false
	case row.parent == "":
		// The session's first prompt again: all of it is undone.
		return 0, row.opensSession && (b.linked || b.last == "" && b.linkedBefore())
	}
	for _, rows := range []map[uint64]int64{b.recent, b.older} {
		if parent, found := rows[xxhash.Sum64String(row.parent)]; found {
			return parent + 1, true
		}
	}
	parent := b.searchBack(`"uuid":"` + row.parent + `"`)
	if parent < 0 {
		return 0, false
	}
	// Usually the parent is simply the last row of the previous read.
	return parent + 1, b.last != "" || b.searchBack(`"uuid":"`) > b.endOfLine(parent)
}

func (b *branches) linkedBefore() bool { return b.searchBack(`"parentUuid":"`) >= 0 }

// searchBack returns the last place of text before the read's start, or -1.
func (b *branches) searchBack(text string) int64 {
	if b.searches++; b.searches > maxSearches {
		return -1
	}
	buf := make([]byte, bufferSize+len(text))
	for end := b.start; end > 0; end -= bufferSize {
		from := max(end-bufferSize, 0)
		n, _ := b.file.ReadAt(buf[:min(int64(len(buf)), b.start-from)], from)
		if at := bytes.LastIndex(buf[:n], []byte(text)); at >= 0 {
			return from + int64(at)
		}
	}
	return -1
}

func (b *branches) endOfLine(offset int64) int64 {
	buf := make([]byte, bufferSize)
	for ; offset < b.start; offset += bufferSize {
		n, _ := b.file.ReadAt(buf, offset)
		if at := bytes.IndexByte(buf[:n], '\n'); at >= 0 {
			return offset + int64(at)
		}
	}
	return b.start
}
