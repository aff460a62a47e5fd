// Package shellline says what a shell line does, by parsing it. Whatever it
// cannot show to be harmless, it counts as a write.
package shellline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxLine bounds the parser's recursion, whose overflow no one can recover from.
const maxLine = 64 << 10

// unknown stands for a word whose value is only known when the line runs.
const unknown = "\x00"

// Line is a parsed shell line.
type Line struct {
	// commands holds the words of each simple command, nested ones included.
	commands [][]string
	// opaque is set when the line does more than run those commands.
	opaque bool
}

// Parse reads a line as bash would. One that does not parse counts as a write.
func Parse(line string) Line {
	if len(line) > maxLine {
		return Line{opaque: true}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return Line{opaque: true}
	}
	var parsed Line
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			parsed.opaque = parsed.opaque || !joinsStreams(node)
		case *syntax.FuncDecl, *syntax.DeclClause, *syntax.CoprocClause:
			parsed.opaque = true
		case *syntax.CallExpr:
			// A variable such as GIT_EXTERNAL_DIFF makes a reader run anything.
			parsed.opaque = parsed.opaque || len(node.Assigns) > 0
			if len(node.Args) > 0 {
				parsed.commands = append(parsed.commands, literals(node.Args))
			}
		}
		return true
	})
	return parsed
}

// joinsStreams passes 2>&1 and 2>/dev/null, which touch no file.
func joinsStreams(redirect *syntax.Redirect) bool {
	target := literal(redirect.Word.Parts)
	return target == "/dev/null" || redirect.Op == syntax.DplOut && (target == "1" || target == "2")
}

func literals(words []*syntax.Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = literal(word.Parts)
	}
	return values
}

func literal(parts []syntax.WordPart) string {
	var value strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			if part.Dollar {
				value.WriteString(unknown)
			}
			value.WriteString(part.Value)
		case *syntax.DblQuoted:
			value.WriteString(literal(part.Parts))
		default:
			value.WriteString(unknown)
		}
	}
	return value.String()
}

// OnlyReads reports whether every command in the line is imback or a known
// reader, with no redirection to or from a file.
func (l Line) OnlyReads() bool {
	return !l.opaque && !slices.ContainsFunc(l.commands, func(words []string) bool {
		return !isImback(words) && !reads(words)
	})
}

// Imback returns the arguments after subcommand in each call of it in the line.
func (l Line) Imback(subcommand ...string) (calls [][]string) {
	for _, words := range l.commands {
		if args := words[1:]; isImback(words) && len(args) >= len(subcommand) && slices.Equal(args[:len(subcommand)], subcommand) {
			calls = append(calls, args[len(subcommand):])
		}
	}
	return calls
}

func isImback(words []string) bool { return path.Base(words[0]) == "imback" }
