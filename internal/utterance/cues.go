package utterance

import (
	"embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A cue file lists phrases, separated by commas and lines, that are matched
// against the normal form of a sentence. In a phrase, "|" is the edge of a
// clause, "^" and "$" are the start and end of the text, " * " is any gap, a
// final " *" is at least one more word, and "*ing" is a word with that ending.
//
//go:embed cues/*.txt
var cueFiles embed.FS

// cueList holds each phrase as the pieces that must be found in order.
type cueList [][]string

func load(name string) func() cueList {
	return sync.OnceValue(func() (list cueList) {
		text, _ := cueFiles.ReadFile("cues/" + name + ".txt")
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "#") {
				continue
			}
			for phrase := range strings.SplitSeq(strings.TrimSpace(line), ", ") {
				list = append(list, compilePhrase(phrase))
			}
		}
		return list
	})
}

var (
	maskCues      = load("mask")
	permitCues    = load("permit")
	firmCues      = load("firm")
	likelyCues    = load("likely")
	reportCues    = load("report")
	actionWords   = load("action")
	fillerWords   = load("filler")
	questionCues  = load("question")
	politeCues    = load("polite")
	followUpCues  = load("followup")
	statementCues = load("statement")
	articles      = load("article")
	nonVerbs      = load("nonverb")
	pronounCues   = load("pronoun")
	rejectionCues = load("rejection")
	resumeCues    = load("resume")
	successCues   = load("success")
	commonWords   = load("common")
)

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
		if first, _ := utf8.DecodeRuneInString(piece); !isHan(first) {
			piece = " " + piece
		}
		if last, _ := utf8.DecodeLastRuneInString(piece); !isHan(last) {
			piece += " "
		}
		pieces[i] = piece
	}
	return pieces
}

func isHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

// normal is text in lower case without apostrophes, with single spaces between
// words and "|" between clauses: " ^ | dont push | it breaks | $ ".
type normal string

func normalise(text string) normal {
	var out strings.Builder
	inHan := false
	for _, r := range strings.ToLower(text) {
		if isHan(r) != inHan {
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
	return normal(strings.Join(append(words, "$", ""), " "))
}

// clauses also starts a clause after each word that only leads into one.
func (n normal) clauses() normal {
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
	return normal(strings.Join(kept, " "))
}

func (n normal) has(list cueList) bool {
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

// without blanks out each of the list's phrases.
func (n normal) without(list cueList) normal {
	text := string(n)
	for _, pieces := range list {
		for strings.Contains(text, pieces[0]) {
			text = strings.ReplaceAll(text, pieces[0], " ~ ")
		}
	}
	return normal(text)
}
