package regressions

import (
	"cmp"
	"strings"
)

// outline gives the lines of a document's tables and keys, which the TOML
// library keeps to itself. Unlike the policy's outline it reads each line once,
// since this file may be megabytes long.
type outline struct {
	top   place
	cases []place
}

// place is the first line of a table, and that of each key in it.
type place struct {
	start int
	keys  map[string]int
}

func (p place) of(key string) int { return cmp.Or(p.keys[key], p.start) }

// table falls back on the line of `case = [...]` for tables that are written inline.
func (o outline) table(i int) place {
	if i < len(o.cases) {
		return o.cases[i]
	}
	return place{start: o.top.of("case")}
}

// outlineOf reads a document that is known to be TOML.
func outlineOf(text string) outline {
	o := outline{top: place{start: 1, keys: map[string]int{}}}
	current, number, quote := o.top, 0, ""
	for line := range strings.Lines(text) {
		number++
		trimmed := strings.TrimSpace(line)
		name := trimmed[:strings.IndexAny(trimmed+"=", "=]#")]
		name = strings.Trim(name, "[ \t\"'")
		root, _, _ := strings.Cut(name, ".")
		switch {
		case quote != "":
		case strings.HasPrefix(trimmed, "[[") && name == "case":
			current = place{start: number, keys: map[string]int{}}
			o.cases = append(o.cases, current)
		case strings.HasPrefix(trimmed, "["):
			o.top.keys[root] = cmp.Or(o.top.keys[root], number)
		default:
			current.keys[root] = cmp.Or(current.keys[root], number)
		}
		quote = openAfter(line, quote)
	}
	return o
}

// openAfter returns the quotes of the string that is still open at the end of
// line, given those that were open at its start.
func openAfter(line, quote string) string {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote == "" && c == '#':
			return ""
		case quote == "" && (c == '"' || c == '\''):
			if quote = line[i : i+1]; strings.HasPrefix(line[i:], quote+quote+quote) {
				quote, i = line[i:i+3], i+2
			}
		case quote == "":
		case c == '\\' && quote[0] == '"':
			i++
		case strings.HasPrefix(line[i:], quote):
			// A long string may end in quotes of its own.
			for len(quote) == 3 && i+1 < len(line) && line[i+1] == c {
				i++
			}
			quote = ""
		}
	}
	return quote
}
