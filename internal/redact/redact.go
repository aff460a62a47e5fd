// Package redact removes secrets from text before it is stored. It knows
// secrets by their form or by the name they are assigned to; a bare password
// in a sentence that does not call it one gets through.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// A rule replaces its pattern's first group. Patterns are slow to compile and
// to run, so one is used only on lines that hold one of its lower-case hints.
type rule struct {
	hints   []string
	pattern func() *regexp.Regexp
	// secret, if set, tells a real value from a placeholder or an ordinary word.
	secret func(value string) bool
}

func compile(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const secretName = `(?:passw(?:or)?d|passphrase|[_.-]pwd|[_.-]pass|secret|token|(?:api|access|private|secret|signing|account|encryption)[ _-]?key|credentials?)`

var secretNameHints = []string{"pass", "pwd", "secret", "token", "key", "credential"}

var rules = []rule{
	{
		hints: []string{"sk-", "k_live_", "k_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "xapp-", "npm_", "pypi-", "hf_", "dop_v1_", "gsk_", "xai-", "ya29.", "gocspx-"},
		pattern: compile(`\b((?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|pypi-|hf_|dop_v1_|gsk_|xai-|ya29\.|GOCSPX-)` +
			`[A-Za-z0-9_-]{16,})`),
		secret: func(token string) bool { return looksRandom(token[4:]) || longestRun(token) >= 20 },
	},
	{hints: []string{"akia", "asia", "aiza", "sg."}, pattern: compile(`\b(A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|SG\.[\w-]{16,}\.[\w-]{16,})`)},
	{hints: []string{"eyj"}, pattern: compile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
	{hints: []string{":aa"}, pattern: compile(`(\d{8,10}:AA[\w-]{30,})`)},
	{hints: []string{"hooks.slack.com", "/api/webhooks/"}, pattern: compile(`(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,})`)},
	{hints: []string{"://"}, pattern: compile(`://[^\s:/@]*:([^\s/]+)@`), secret: isLiteral},
	{hints: []string{"curl "}, pattern: compile(`\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`), secret: isLiteral},
	{hints: []string{"bearer ", "basic "}, pattern: compile(`(?i)\b(?:bearer|authorization: *basic) +([\w.~+/=-]{12,})`), secret: looksRandom},
	{hints: secretNameHints, pattern: compile(`(?i)` + secretName + `["']?\s*(?::=|=>|[:=])\s*["']([^"'\n]{6,})["']`), secret: isLiteral},
	{hints: secretNameHints, pattern: compile(`(?i)` + secretName + `=([^\s"'&;` + "`" + `]{6,})`), secret: isLiteral},
	{hints: secretNameHints, pattern: compile(`(?i)` + secretName + `["']?(?: *[:=：] *| is | )["'` + "`" + `]?([!#-&(-_a-~]{6,})`), secret: looksRandom},
	{hints: []string{"密码", "密碼", "密钥", "密鑰", "令牌", "口令"}, pattern: compile(`(?:密码|密碼|密钥|密鑰|令牌|口令) *(?:是|为|為|[:：=]) *([!-~]{6,})`), secret: isLiteral},
}

var privateKey = compile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)`)

// Text returns text with each secret replaced by Mark.
func Text(text string) string {
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey().ReplaceAllLiteralString(text, Mark)
	}
	lower := strings.ToLower(text)
	for _, r := range rules {
		if r.hinted(lower) {
			text = r.apply(text)
		}
	}
	return text
}

// All redacts each of texts into a new slice.
func All(texts []string) []string {
	var out []string
	for _, text := range texts {
		out = append(out, Text(text))
	}
	return out
}

func (r rule) hinted(lower string) bool {
	for _, hint := range r.hints {
		if strings.Contains(lower, hint) {
			return true
		}
	}
	return false
}

func (r rule) apply(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		done := 0
		if r.hinted(strings.ToLower(line)) {
			for _, match := range r.pattern().FindAllStringSubmatchIndex(line, -1) {
				value := strings.TrimRight(line[match[2]:match[3]], ".,;)")
				if strings.Contains(value, Mark) || r.secret != nil && !r.secret(value) {
					continue
				}
				out.WriteString(line[done:match[2]])
				out.WriteString(Mark)
				done = match[2] + len(value)
			}
		}
		out.WriteString(line[done:])
	}
	return out.String()
}

// isLiteral is false for references to a secret: $TOKEN, <password>, {{key}}, os.Getenv(…).
func isLiteral(value string) bool {
	if value == "" || strings.ContainsAny(value[:1], "<{%*") || strings.Contains(value, "(") && !hasDigit(value) {
		return false
	}
	isVariable := value[0] == '$' && len(value) > 1 && !hasDigit(value[1:2])
	return !isVariable && !strings.Contains(value, ".env.")
}

// looksRandom is false for the words, names, paths and figures that follow
// "token" or "password" in ordinary prose.
func looksRandom(value string) bool {
	if !isLiteral(value) || strings.Contains(value, "://") || strings.ContainsAny(value[:1], "/.~") {
		return false
	}
	hasLetter := strings.ToLower(value) != strings.ToUpper(value)
	return hasLetter && hasDigit(value) && longestRun(value) >= 3 && (len(value) >= 7 || value != strings.ToUpper(value)) ||
		longestRun(value) >= 32
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// longestRun is the length of the longest stretch of letters and digits.
func longestRun(s string) (longest int) {
	run := 0
	for _, c := range []byte(s) {
		if run++; (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
