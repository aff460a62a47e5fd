package parse

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// frontMatter holds each key, in lower case, with its value as it was typed:
// the rest of the key's line and the lines that continue it. Values are decoded
// one by one, so that a line which is not YAML spoils no other.
type frontMatter map[string]string

// noteKeys tell front matter from prose after a horizontal rule.
var noteKeys = []string{"title", "description", "keywords", "tags", "aliases", "paths", "kind", "source", "verified", "pinned"}

func splitFrontMatter(text string) (front frontMatter, body string) {
	fence, rest, _ := strings.Cut(skipBlankLines(text), "\n")
	if !isFence(fence) {
		return nil, text
	}
	if block, body, closed := cutAtFence(rest); closed {
		// A rule further down can pass for the closing fence; prose gives it away.
		if front, prose := readKeys(block); prose == "" {
			return front, body
		} else if !strings.Contains(strings.TrimSpace(block), "\n\n") && front.describesNote() {
			return readKeysAroundProse(block), body
		}
	}
	// With no closing fence, the keys end at the first blank line or prose.
	block, _, _ := strings.Cut(rest, "\n\n")
	front, prose := readKeys(block)
	if !front.describesNote() {
		return nil, text
	}
	return front, rest[len(block)-len(prose):]
}

// isFence accepts Hugo's +++ too, and a dash too many.
func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return line == "+++" || len(line) >= 3 && strings.Trim(line, "-") == ""
}

func cutAtFence(text string) (before, after string, found bool) {
	offset := 0
	for line := range strings.Lines(text) {
		if !isIndented(line) && (isFence(line) || strings.TrimSpace(line) == "...") {
			return text[:offset], text[offset+len(line):], true
		}
		offset += len(line)
	}
	return "", "", false
}

// readKeys reads keys up to the first line that is neither a key, a comment nor
// part of a value, and returns the text from that line on.
func readKeys(block string) (front frontMatter, prose string) {
	front = frontMatter{}
	var key string
	var start, offset int
	for line := range strings.Lines(block) {
		trimmed := strings.TrimSpace(line)
		continues := key != "" && (isIndented(line) || strings.HasPrefix(trimmed, "- ") || trimmed == "-" || trimmed == "]")
		if name, value, ok := cutKey(line); ok && !continues {
			key, start = name, offset+len(line)-len(value)
		} else if !continues && trimmed != "" && trimmed[0] != '#' {
			return front, block[offset:]
		}
		offset += len(line)
		if key != "" && !strings.HasPrefix(line, "#") {
			front[key] = block[start:offset]
		}
	}
	return front, ""
}

// readKeysAroundProse skips the stray lines of a block that is surely front matter.
func readKeysAroundProse(block string) frontMatter {
	front := frontMatter{}
	for block != "" {
		keys, prose := readKeys(block)
		maps.Copy(front, keys)
		_, block, _ = strings.Cut(prose, "\n")
	}
	return front
}

// cutKey splits "key: value", also when typed with a full-width colon or "=".
func cutKey(line string) (key, value string, ok bool) {
	end := strings.IndexAny(line, ":：=")
	if end < 0 {
		return "", "", false
	}
	key = strings.Trim(line[:end], " \t\"'")
	_, width := utf8.DecodeRuneInString(line[end:])
	value = line[end+width:]
	const maxKeyWords = 3 // Obsidian allows "date last modified"
	if key == "" || key[0] == '-' || strings.ContainsFunc(key, isNotInKey) || strings.Count(key, " ") >= maxKeyWords || strings.HasPrefix(value, "//") {
		return "", "", false
	}
	return strings.ToLower(key), value, true
}

func isNotInKey(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" _-./$@", r)
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}

func (f frontMatter) describesNote() bool {
	return slices.ContainsFunc(noteKeys, func(key string) bool { return f[key] != "" })
}
