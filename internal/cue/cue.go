// Package cue splits English or Chinese into sentences, which stay verbatim,
// and looks in them for listed phrases. A list costs nothing until it is used.
//
// A cue file lists phrases, separated by commas and lines, that are matched
// against the normal form of a sentence. In a phrase, "|" is the edge of a
// clause, "^" and "$" are the start and end of the text, " * " is any gap, a
// final " *" is at least one more word, and "*ing" is a word with that ending.
package cue

import (
	"embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// List holds each phrase as the pieces that must be found in order.
type List [][]string

// Load returns a function that reads cues/<name>.txt when first called.
func Load(files *embed.FS, name string) func() List {
	return sync.OnceValue(func() (list List) {
		for _, phrase := range Phrases(files, name) {
			list = append(list, compilePhrase(phrase))
		}
		return list
	})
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

// IsHan reports whether r is a Chinese character.
func IsHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

// Normal is text in lower case without apostrophes, with single spaces between
// words and "|" between clauses: " ^ | dont push | it breaks | $ ".
type Normal string

// Normalise puts text into the form that phrases are matched against.
func Normalise(text string) Normal {
	var out strings.Builder
	inHan := false
	for _, r := range strings.ToLower(text) {
		if IsHan(r) != inHan {
			inHan = !inHan
			out.WriteByte(' ')
		}
		switch {
		case r == '\'' || r == '’':
		case strings.ContainsRune(",;:!?()—–…|\n，。；：！？、（）", r):
			out.WriteString(" | ")
		case strings.ContainsRune("\"`*^$“”「」", r):
			out.WriteByte(' ')
		default:
			out.WriteRune(r)
		}
	}
	words := []string{"", "^", "|"}
	for _, word := range append(strings.Fields(out.String()), "|") {
		bare := strings.TrimRight(word, ".")
		isEdge := strings.Trim(bare, "|-") == ""
		if !isEdge {
			words = append(words, bare)
		}
		if (isEdge || bare != word) && words[len(words)-1] != "|" {
			words = append(words, "|")
		}
	}
	return Normal(strings.Join(append(words, "$", ""), " "))
}

// Clauses also starts a clause after each word that only leads into one.
func (n Normal) Clauses() Normal {
	var kept []string
	for _, word := range strings.Split(string(n), " ") {
		switch word {
		case "please", "pls", "plz", "and", "but", "so", "also", "then", "oh", "btw", "kindly", "though":
			word = "|"
		case "just", "ok", "okay", "now", "first", "actually":
			if kept[len(kept)-1] == "|" {
				word = "|"
			}
		}
		if word != "|" || kept[len(kept)-1] != "|" {
			kept = append(kept, word)
		}
	}
	return Normal(strings.Join(kept, " "))
}

// Has reports whether any of the list's phrases is found.
func (n Normal) Has(list List) bool {
	for _, pieces := range list {
		if matches(string(n), pieces) {
			return true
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
	for _, pieces := range list {
		for strings.Contains(text, pieces[0]) {
			text = strings.ReplaceAll(text, pieces[0], " ~ ")
		}
	}
	return Normal(text)
}

// Words counts the words, and takes two Chinese characters for a word.
func (n Normal) Words() (count int) {
	for word := range strings.FieldsSeq(string(n)) {
		if first, _ := utf8.DecodeRuneInString(word); IsHan(first) {
			count += (utf8.RuneCountInString(word) + 1) / 2
		} else if word != "|" && word != "^" && word != "$" {
			count++
		}
	}
	return count
}
