package parse

import "github.com/imback/imback/internal/textfile"

// Keys is a note's front matter, for the keys that vault.Note has no field for.
// They are named in lower case, and read as leniently as the others.
type Keys struct {
	front frontMatter
	rest  string
}

// KeysOf returns the front matter in the bytes of a file, which may have none.
func KeysOf(data []byte) Keys {
	text, _ := textfile.Plain(data)
	front, rest := splitFrontMatter(text)
	return Keys{front, rest}
}

// Body returns the markdown after the keys, without parsing it.
func (k Keys) Body() string { return trimBody(k.rest) }

// Text returns a key's value on one line.
func (k Keys) Text(key string) string { return k.front.text(key) }

// List returns the items of a YAML list, or of a string with commas.
func (k Keys) List(key string) []string { return k.front.list(key) }

// Flag reports whether a key says yes.
func (k Keys) Flag(key string) bool { return k.front.flag(key) }
