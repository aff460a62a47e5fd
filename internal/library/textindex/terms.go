package textindex

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blugelabs/bluge/analysis/lang/en"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxWord is the length in bytes past which a word is a hash or a blob.
	maxWord = 64
	// maxQueryTerms bounds the time that a pasted page takes as a query.
	maxQueryTerms = 64
	maxStemCache  = 50_000
)

type termKind uint8

const (
	// word is the stem of a word or of part of one, or a lone CJK character.
	word termKind = iota
	// pair is two neighbouring characters of a script that has no spaces.
	pair
	// partOfPair is one of those, kept so that a query of one character finds it.
	partOfPair
)

type queryTerm struct {
	text string
	kind termKind
}

func queryTerms(text string) (terms []queryTerm) {
	a := newAnalyser()
	defer a.release()
	a.terms(text, func(term string, kind termKind) {
		if t := (queryTerm{term, kind}); kind != partOfPair && len(terms) < maxQueryTerms && !slices.Contains(terms, t) {
			terms = append(terms, t)
		}
	})
	return terms
}

// analyser turns text into terms. It remembers stems, which take most of the time.
type analyser struct {
	stemmer snowballstem.Env
	stems   map[string]string
}

var (
	analysers = sync.Pool{New: func() any { return &analyser{stems: map[string]string{}} }}
	stopWords = sync.OnceValue(en.StopWords)
)

func newAnalyser() *analyser { return analysers.Get().(*analyser) }
func (a *analyser) release() { analysers.Put(a) }

func (a *analyser) terms(text string, emit func(string, termKind)) {
	for text = norm.NFKC.String(text); text != ""; {
		r, end := utf8.DecodeRuneInString(text)
		switch {
		case isCJK(r):
			end = span(text, isCJK)
			pairs(text[:end], emit)
		case isWordRune(r):
			end = span(text, isWordRune)
			end += len(suffixOf(text[:end], text[end:]))
			a.word(text[:end], emit)
		}
		text = text[end:]
	}
}

func span(text string, in func(rune) bool) int {
	for i, r := range text {
		if !in(r) {
			return i
		}
	}
	return len(text)
}

// suffixOf keeps C++ and C# apart from C, and "don't" and "it's" in one piece.
func suffixOf(word, rest string) string {
	suffixes := []string{"'t", "’t", "'s", "’s", "'m", "’m", "'d", "’d", "'re", "’re", "'ve", "’ve", "'ll", "’ll"}
	if word == "C" || word == "c" {
		suffixes = []string{"++", "#"}
	} else if rest == "" || rest[0] == ' ' {
		return ""
	}
	for _, suffix := range suffixes {
		if after, ok := strings.CutPrefix(rest, suffix); ok && span(after, isWordRune) == 0 {
			return suffix
		}
	}
	return ""
}

// word emits the whole of parseHTTPHeader, and then its parts.
func (a *analyser) word(text string, emit func(string, termKind)) {
	if len(text) > maxWord {
		return
	}
	a.stem(text, emit)
	start := 0
	for i := 1; i < len(text); i++ {
		// Two small letters must follow an acronym's end, so that URLs stays whole.
		endsAcronym := i+2 < len(text) && isLower(text[i+1]) && isLower(text[i+2])
		if isUpper(text[i]) && (isLower(text[i-1]) || endsAcronym) {
			a.stem(text[start:i], emit)
			start = i
		}
	}
	if start > 0 {
		a.stem(text[start:], emit)
	}
}

func (a *analyser) stem(text string, emit func(string, termKind)) {
	stem, known := a.stems[text]
	if !known {
		text = strings.Clone(text) // the cache must not pin a whole document
		if folded := fold(text); !stopWords()[folded] {
			a.stemmer.SetCurrent(folded)
			english.Stem(&a.stemmer)
			stem = a.stemmer.Current()
		}
		if len(a.stems) == maxStemCache {
			clear(a.stems)
		}
		a.stems[text] = stem
	}
	if stem != "" {
		emit(stem, word)
	}
}

// fold drops case and accents.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036F' {
			return -1
		} else if r == '’' {
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

func pairs(text string, emit func(string, termKind)) {
	if utf8.RuneCountInString(text) == 1 {
		emit(text, word)
		return
	}
	previous := -1
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		emit(text[i:end], partOfPair)
		if previous >= 0 {
			emit(text[previous:end], pair)
		}
		previous = i
	}
}

func isUpper(b byte) bool { return b >= 'A' && b <= 'Z' }
func isLower(b byte) bool { return b >= 'a' && b <= 'z' }

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isLower(byte(r)) || isUpper(byte(r)) || r >= '0' && r <= '9'
	}
	return !isCJK(r) && unicode.In(r, unicode.L, unicode.Nd, unicode.M) && !unicode.Is(unicode.Variation_Selector, r)
}

func isCJK(r rune) bool {
	return r >= 0x3000 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}
