package textindex

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestQueryTerms(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"The elections were running":      "elect run",
		"parseHTTPHeader grace_ends URLs": "parsehttphead pars http header grace end url",
		"C++ and C#, not C":               "c++ c# c",
		"don’t touch Bob's Café":          "touch bob cafe",
		"ＰＮＰＭ装依赖，锁":                       "pnpm 装依 依赖 锁",
		"[[Raft paper|raft]] #db/wal":     "raft paper db wal",
		strings.Repeat("x", maxWord+1):    "",
	} {
		var got []string
		for _, term := range queryTerms(text) {
			got = append(got, term.text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzTerms(f *testing.F) {
	f.Add("parseHTTPHeader isn't C++ 装依赖 e\u0301 \xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range queryTerms(text) {
			if term.text == "" || !utf8.ValidString(term.text) {
				t.Errorf("%q gives the term %q", text, term.text)
			}
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("\n\n one\n\n" + strings.Repeat("two words. ", 200) + "\n" + strings.Repeat("长", 900))
	f.Add(strings.Repeat("\x80", 2*maxPassage))
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		var all strings.Builder
		for line, piece := range Split(text) {
			first, _, _ := strings.Cut(piece, "\n")
			if piece == "" || len(piece) > maxPassage || !strings.Contains(lines[line], first) {
				t.Errorf("line %d gives %q", line, piece)
			}
			all.WriteString(piece)
		}
		if unspaced := strings.NewReplacer(" ", "", "\t", "", "\n", "").Replace; unspaced(all.String()) != unspaced(text) {
			t.Errorf("%q became %q", text, all.String())
		}
		inert := Inert(text)
		if strings.Contains(inert, "<imback") || strings.ContainsFunc(inert, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("not inert: %q", inert)
		}
	})
}
