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
	"imback-anchor", "imback-relay", "imback-cards", "imback-pins", "imback-rules", "imback-attached",
}

// isSetting is true for the commands whose argument is a setting, not a request.
func isSetting(command string) bool {
	switch command {
	case "/compact", "/model", "/effort", "/resume", "/rename", "/export", "/config",
		"/add-dir", "/mcp", "/plugin", "/permissions", "/theme", "/clear":
		return true
	}
	return false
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
		if isSetting(name) || strings.HasPrefix(name, "/imback") {
			return ""
		}
		return args
	}
	if isSetting(prompt) {
		return ""
	}
	return prompt
}

func inside(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	content, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(content)
}

// without drops each closed element. An opening tag that is only mentioned stays.
func without(text, tag string) string {
	var kept strings.Builder
	for closing := "</" + tag + ">"; ; {
		before, after, closed := strings.Cut(text, closing)
		if !closed && kept.Len() == 0 {
			return text
		} else if !closed {
			return kept.String() + text
		}
		if start := strings.LastIndex(before, "<"+tag); start >= 0 {
			kept.WriteString(before[:start])
		} else {
			kept.WriteString(text[:len(before)+len(closing)])
		}
		text = after
	}
}
