package trigger

import (
	"path"
	"slices"
	"strings"
)

const (
	// maxWrapping bounds how many programs may each run the next.
	maxWrapping = 6
	// maxWords bounds the arguments that are read of one command.
	maxWords = 64
)

// command is one run of a program, spelled the same however it was typed.
type command struct {
	program string
	// operands start with the subcommand, if the program has such.
	operands, flags []string
}

func (c command) subcommand() string {
	if len(c.operands) == 0 {
		return ""
	}
	return c.operands[0]
}

// deeds says what a command does, whichever program does it: "deploy" for
// `fly deploy`, `npm run deploy:prod` and `./deploy.sh`.
func (c command) deeds() (found []string) {
	if routine.has(c.program) || c.program == "git" {
		return nil
	}
	for _, name := range []string{c.program, c.subcommand()} {
		for part := range strings.FieldsFuncSeq(path.Base(name), func(r rune) bool { return strings.ContainsRune(":-_.", r) }) {
			if deeds.has(part) {
				found = append(found, part)
			}
		}
	}
	return found
}

// hasFlag also finds -rf in "-f -r", and --force in --force-with-lease.
func (c command) hasFlag(flag string) bool {
	if slices.ContainsFunc(c.flags, func(given string) bool { return given == flag || strings.HasPrefix(given, flag+"-") }) {
		return true
	}
	return isCluster(flag) && all(strings.Split(flag[1:], ""), func(letter string) bool {
		return slices.ContainsFunc(c.flags, func(given string) bool { return isCluster(given) && strings.Contains(given, letter) })
	})
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

// isCluster tells -rf from -race.
func isCluster(flag string) bool { return len(flag) <= 4 && flag[1] != '-' }

// unwrap returns the command that words spell, and then those that it runs in turn.
func unwrap(words []string, depth int) []command {
	for len(words) > 0 && strings.Contains(words[0], "=") {
		words = words[1:]
	}
	if len(words) == 0 || depth == 0 {
		return nil
	}
	c, args := command{program: programName(words[0])}, words[1:min(len(words), maxWords)]
	rest := c.skipOptions(args)
	switch {
	case c.program == "command" && len(rest) < len(args): // only asks where a program is
		return nil
	case wrappers.has(c.program):
		return append([]command{c}, unwrap(rest, depth-1)...)
	case shells.has(c.program) && len(rest) > 0:
		var inner []command
		for _, words := range splitLine(strings.Join(rest, " ")) {
			inner = append(inner, unwrap(words, depth-1)...)
		}
		return inner
	case c.program == "python" && len(args) > 1 && args[0] == "-m":
		return unwrap(args[1:], depth-1)
	}
	c.read(args[:len(args)-len(rest)], rest)
	if len(rest) > 1 && runners.has(c.program+":"+rest[0]) {
		return append([]command{c}, unwrap(c.skipOptions(rest[1:]), depth-1)...)
	}
	return []command{c}
}

func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	if plain := strings.TrimRight(name, "0123456789."); plain == "python" || plain == "pip" {
		return plain
	}
	return name
}

// skipOptions returns args from the subcommand on, or from the program that a wrapper runs.
func (c command) skipOptions(args []string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || c.program == "timeout" && strings.IndexAny(args[0], "0123456789") == 0) {
		if len(args) > 1 && valued.has(c.program+":"+args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func (c *command) read(options, rest []string) {
	for i, word := range slices.Concat(options, rest) {
		switch {
		case isFlag(word):
			name, _, _ := strings.Cut(word, "=")
			c.flags = append(c.flags, name)
		case i >= len(options) && word != "--" && word != "":
			c.operands = append(c.operands, word)
		}
	}
	if packageManagers.has(c.program) {
		if c.subcommand() == "run" && len(c.operands) > 1 {
			c.operands = c.operands[1:]
		} else if c.subcommand() == "i" {
			c.operands[0] = "install"
		}
	}
	if c.program == "docker-compose" {
		c.program, c.operands = "docker", slices.Insert(c.operands, 0, "compose")
	}
	if short := slices.Index(c.flags, "-f"); short >= 0 && c.program == "git" && c.subcommand() == "push" {
		c.flags[short] = "--force"
	}
}

// splitLine cuts a line into simple commands. Notes hold fragments and
// placeholders that no shell would parse, so this only knows quotes and operators.
func splitLine(line string) (commands [][]string) {
	var words []string
	for line = strings.TrimLeft(line, " \t"); line != "" && line[0] != '#'; line = strings.TrimLeft(line, " \t") {
		end := strings.IndexAny(line, " \t\n;&|")
		if closer := closerOf(line); closer != "" {
			if at := strings.Index(line[1:], closer); at >= 0 {
				end = 1 + at + len(closer)
			}
		}
		switch {
		case end == 0:
			commands, words, line = append(commands, words), nil, line[1:]
		case end < 0:
			words, line = append(words, line), ""
		default:
			words, line = append(words, line[:end]), line[end:]
		}
	}
	return append(commands, words)
}

// closerOf returns what ends the quotation or placeholder that text opens, if any.
func closerOf(text string) string {
	switch {
	case text[0] == '"' || text[0] == '\'':
		return text[:1]
	case strings.HasPrefix(text, "{{"):
		return "}}"
	}
	return ""
}
