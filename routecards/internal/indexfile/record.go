package indexfile

import (
	"encoding/binary"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/imback/imback/vault"
)

func (e *Entry) texts() [6]*string {
	return [...]*string{(*string)(&e.File), &e.Title, &e.Description, &e.Source, &e.Pin, &e.Problem}
}

// fixedSize is that of the stamp and the PinCut flag, which open a record.
const fixedSize = 3*8 + 1

func appendRecord(out []byte, e *Entry) []byte {
	out = le.AppendUint64(out, uint64(e.Stamp.Size))
	out = le.AppendUint64(out, uint64(e.Stamp.ModTime))
	out = le.AppendUint64(out, e.Stamp.Sum)
	var cut byte
	if e.PinCut {
		cut = 1
	}
	out = append(out, cut)
	for _, text := range e.texts() {
		out = binary.AppendUvarint(out, uint64(len(*text)))
		out = append(out, *text...)
	}
	return out
}

func readRecord(record []byte) (e Entry, ok bool) {
	if len(record) < fixedSize {
		return Entry{}, false
	}
	e.Stamp = Stamp{Size: int64(le.Uint64(record)), ModTime: int64(le.Uint64(record[8:])), Sum: le.Uint64(record[16:])}
	e.PinCut = record[24] != 0
	record = record[fixedSize:]
	for _, text := range e.texts() {
		size, width := binary.Uvarint(record)
		if width <= 0 || size > uint64(min(maxText, len(record)-width)) {
			return Entry{}, false
		}
		*text, record = string(record[width:][:size]), record[width+int(size):]
		if !isOneLine(*text) {
			return Entry{}, false
		}
	}
	return e, len(record) == 0 && CanHold(e.File) && utf8.RuneCountInString(e.Pin) <= MaxPinRunes
}

func isOneLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// CanHold reports whether file is a markdown file under memory/ whose name can
// be shown on one line.
func CanHold(file vault.File) bool {
	name := string(file)
	ext := path.Ext(name)
	return fs.ValidPath(name) && filepath.IsLocal(name) && len(name) <= maxText && isOneLine(name) &&
		(strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown"))
}
