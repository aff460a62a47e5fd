package transcript

import "strings"

// clientOpenings begin the prompts that a client writes in the user's name.
var clientOpenings = []string{
	"<task-notification>", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>",
	"<hook_prompt", "<turn_aborted>", "<subagent_notification>", "<teammate-message", "[Request interrupted by user",
}

// injectedTags wrap text that a client or imback put inside a prompt, or that
// the user pasted back. Dropping them keeps an anchor out of the next anchor.
var injectedTags = []string{
	"system-reminder", "ide_selection", "ide_opened_file",
	"imback-anchor", "imback-relay", "imback-cards", "imback-pins", "imback-rules",
}

// settingCommands take a setting as their argument, not a request.
var settingCommands = map[string]bool{
	"/compact": true, "/model": true, "/effort": true, "/resume": true, "/rename": true, "/export": true, "/config": true,
	"/add-dir": true, "/mcp": true, "/plugin": true, "/permissions": true, "/theme": true, "/clear": true,
}

// TypedText returns the part of a prompt that the user wrote, if any.
func TypedText(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	for _, tag := range injectedTags {
		prompt = strings.TrimSpace(without(prompt, tag))
	}
	for _, opening := range clientOpenings {
		if strings.HasPrefix(prompt, opening) {
			return ""
		}
	}
	if strings.HasPrefix(prompt, "<command-") {
		name, args := inside(prompt, "command-name"), inside(prompt, "command-args")
		if settingCommands[name] || strings.HasPrefix(name, "/imback") {
			return ""
		}
		return args
	}
	return prompt
}

func inside(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	content, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(content)
}

func without(text, tag string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "<"+tag)
		_, after, closed := strings.Cut(rest, "</"+tag+">")
		if !closed && kept.Len() == 0 {
			return text
		} else if !closed {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = after
	}
}
