package utterance

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/imback/imback/internal/textfile"
)

const (
	// maxSentence is where a run of text with no full stop is split all the same.
	maxSentence = 600
	// wrapWidth is the least length of a line that an editor has wrapped.
	wrapWidth = 60
)

// sentence is a stretch of a message, as byte offsets so that it stays verbatim.
type sentence struct {
	start, end int
	// listed marks an item of a bulleted or numbered list.
	listed bool
}

// sentences splits a message, leaving out fenced code and quoted lines.
func sentences(message string) (all []sentence) {
	var open sentence // the lines that belong together so far
	flush := func() {
		all = append(all, split(message, open)...)
		open = sentence{}
	}
	offset, fenced, wrapped := 0, false, false
	for line := range strings.Lines(message) {
		start, trimmed := offset, strings.TrimSpace(line)
		offset += len(line)
		// An unclosed fence would otherwise hide all that is typed after it.
		isFence := strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1 && (fenced || strings.Contains(message[offset:], "```"))
		if fenced = fenced != isFence; fenced || isFence || trimmed == "" || strings.HasPrefix(trimmed, "> ") {
			flush()
			wrapped = false
			continue
		}
		item := withoutBullet(trimmed)
		if first, _ := utf8.DecodeRuneInString(trimmed); !wrapped || item != trimmed || !unicode.IsLower(first) {
			flush()
			open = sentence{start: start + strings.Index(line, trimmed) + len(trimmed) - len(item), listed: item != trimmed}
		}
		open.end, wrapped = offset, len(trimmed) >= wrapWidth
	}
	flush()
	return all
}

func withoutBullet(line string) string {
	marker, rest, _ := strings.Cut(line, " ")
	if number := strings.TrimLeft(marker, "0123456789"); marker == "-" || marker == "*" || marker == "•" || number != marker && (number == "." || number == ")") {
		return strings.TrimSpace(rest)
	}
	return line
}

func split(message string, lines sentence) (all []sentence) {
	for start := lines.start; start < lines.end; {
		text := message[start:lines.end]
		length := sentenceLength(text)
		if trimmed := strings.TrimSpace(text[:length]); trimmed != "" {
			from := start + strings.Index(text, trimmed)
			all = append(all, sentence{start: from, end: from + len(trimmed), listed: lines.listed})
		}
		start += length
	}
	return all
}

func sentenceLength(text string) int {
	head := textfile.Head(text, maxSentence)
	for i, r := range head {
		end := i + utf8.RuneLen(r)
		switch r {
		case '。', '！', '？':
			return end
		case '.', '!', '?':
			if (end == len(text) || unicode.IsSpace(rune(text[end]))) && !endsInAbbreviation(text[:i]) {
				return end
			}
		}
	}
	if len(head) < len(text) {
		for _, breaks := range []string{",;，；\n", " "} {
			if at := strings.LastIndexAny(head, breaks); at > maxSentence/2 {
				_, size := utf8.DecodeRuneInString(head[at:])
				return at + size
			}
		}
	}
	return max(len(head), 1)
}

// endsInAbbreviation also passes over the dots in "git add ." and "./...".
func endsInAbbreviation(text string) bool {
	switch strings.ToLower(text[strings.LastIndexAny(text, " (\n")+1:]) {
	case "e.g", "i.e", "vs", "cf", "approx", "", "./..":
		return true
	}
	return false
}
