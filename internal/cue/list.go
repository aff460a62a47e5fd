package cue

import (
	"embed"
	"strings"
	"sync"
	"unicode/utf8"
)

// List is a set of phrases, indexed so that a text is tried only against those
// that could begin one of its words. The zero List is empty.
type List struct {
	// phrases holds each as the pieces that must be found in order.
	phrases [][]string
	index   *[256][]entry
}

// entry is a phrase, filed under the word that lies offset bytes into its first piece.
type entry struct {
	first  string
	offset int
	rest   []string
}

// Load returns a function that reads cues/<name>.txt when first called.
func Load(files *embed.FS, name string) func() List {
	return sync.OnceValue(func() List { return compile(Phrases(files, name)) })
}

// Phrases returns the entries of cues/<name>.txt as they are written.
func Phrases(files *embed.FS, name string) (phrases []string) {
	text, _ := files.ReadFile("cues/" + name + ".txt")
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			phrases = append(phrases, strings.Split(line, ", ")...)
		}
	}
	return phrases
}

const (
	anyWord = "*"
	gerund  = "*ing"
)

func compilePhrase(phrase string) []string {
	for _, tail := range []string{anyWord, gerund} {
		if head, ok := strings.CutSuffix(phrase, " "+tail); ok {
			return append(compilePhrase(head), tail)
		}
	}
	pieces := strings.Split(phrase, " * ")
	for i, piece := range pieces {
		piece = strings.Replace(strings.Replace(piece, "^", "^ |", 1), "$", "| $", 1)
		// Spaces around a phrase make it match whole words. Chinese has none.
		if first, _ := utf8.DecodeRuneInString(piece); !IsHan(first) {
			piece = " " + piece
		}
		if last, _ := utf8.DecodeLastRuneInString(piece); !IsHan(last) {
			piece += " "
		}
		pieces[i] = piece
	}
	return pieces
}

func compile(phrases []string) List {
	list := List{index: new([256][]entry)}
	for _, phrase := range phrases {
		if phrase == "" {
			continue
		}
		pieces := compilePhrase(phrase)
		offset := longestWord(pieces[0])
		slot := &list.index[keyAt(pieces[0], offset)]
		*slot = append(*slot, entry{pieces[0], offset, pieces[1:]})
		list.phrases = append(list.phrases, pieces)
	}
	return list
}

// longestWord returns the offset of the word that is likely to be the rarest.
func longestWord(piece string) (offset int) {
	at, longest := 0, 0
	for word := range strings.SplitSeq(piece, " ") {
		if len(word) > longest {
			offset, longest = at, len(word)
		}
		at += len(word) + 1
	}
	return offset
}

// wide is the least first byte of a Chinese character, any of which may begin a word.
const wide = 0xE0

// keyAt hashes the two bytes that say most about the word at i.
func keyAt(text string, i int) byte {
	if text[i] >= wide && i+2 < len(text) {
		i++
	}
	return text[i]*37 + text[i+1]
}

// Has reports whether any of the list's phrases is found.
func (n Normal) Has(list List) bool { return list.find(string(n), true) }

// find looks for a whole phrase, or only for its first piece.
func (l List) find(text string, whole bool) bool {
	if l.index == nil {
		return false
	}
	before := byte(0)
	for i := range len(text) - 1 {
		begins := before == ' ' || text[i] >= wide
		if before = text[i]; !begins {
			continue
		}
		for _, e := range l.index[keyAt(text, i)] {
			if i < e.offset || !strings.HasPrefix(text[i-e.offset:], e.first) {
				continue
			}
			if !whole || matches(text[i-e.offset+len(strings.TrimSuffix(e.first, " ")):], e.rest) {
				return true
			}
		}
	}
	return false
}

func matches(text string, pieces []string) bool {
	if len(pieces) == 0 {
		return true
	}
	switch next, _, _ := strings.Cut(strings.TrimPrefix(text, " "), " "); pieces[0] {
	case anyWord:
		return next != "|" && next != "$"
	case gerund:
		return strings.HasSuffix(next, "ing")
	}
	for {
		at := strings.Index(text, pieces[0])
		if at < 0 {
			return false
		}
		// The space that ends one piece may begin the next.
		text = text[at+len(strings.TrimSuffix(pieces[0], " ")):]
		if matches(text, pieces[1:]) {
			return true
		}
	}
}

// Without blanks out each of the list's phrases.
func (n Normal) Without(list List) Normal {
	text := string(n)
	if !list.find(text, false) {
		return n
	}
	// Phrases overlap, so they go in the order of the list.
	for _, pieces := range list.phrases {
		for strings.Contains(text, pieces[0]) {
			text = strings.ReplaceAll(text, pieces[0], " ~ ")
		}
	}
	return Normal(text)
}
