package block

import (
	"strings"
	"unicode"
)

// guardedTags are ours, and the one in which Claude Code wraps hook output.
var guardedTags = []string{"imback", "system-reminder"}

// Escape makes stored text safe inside a block or on a terminal: it cannot
// open or close a tag of ours, its later lines are indented so that none passes
// for a heading, and control characters are gone.
func Escape(text string) string {
	var out strings.Builder
	text = strings.TrimSpace(text)
	for i, r := range text {
		switch {
		case r == '\n' || r == '\u2028' || r == '\u2029':
			out.WriteString("\n  ")
		case r == '<' && opensGuardedTag(text[i+1:]):
			out.WriteString("&lt;")
		case r == '\t' || !unicode.IsControl(r):
			out.WriteRune(r)
		case r != '\r':
			out.WriteRune(unicode.ReplacementChar)
		}
	}
	return out.String()
}

func opensGuardedTag(rest string) bool {
	rest = strings.TrimLeft(rest, "/ \t\r\n")
	rest = strings.ReplaceAll(rest[:min(len(rest), 64)], "\r", "")
	for _, tag := range guardedTags {
		if len(rest) >= len(tag) && strings.EqualFold(rest[:len(tag)], tag) {
			return true
		}
	}
	return false
}
