package transcript

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

func codexEntries(rowType string, payload gjson.Result) []Entry {
	if rowType == "compacted" {
		return []Entry{{Kind: Compaction}}
	}
	switch payload.Get("type").Str {
	case "item_completed":
		return codexItem(payload.Get("item"))
	case "message":
		if payload.Get("role").Str == "developer" && strings.Contains(payload.Raw, `"hooks.additional_context"`) {
			return []Entry{{Kind: HookOutput, Text: textOf(payload.Get("content"))}}
		}
	case "agent_message":
		// The task itself may be encrypted; the part that is not has only a header.
		if head, task, ok := strings.Cut(textOf(payload.Get("content")), "Payload:\n"); ok && task != "" && strings.Contains(head, "NEW_TASK") {
			return []Entry{{Kind: Brief, Text: task}}
		}
	case "function_call":
		if payload.Get("name").Str == "update_plan" {
			return codexPlan(payload.Get("arguments").Str)
		}
	case "custom_tool_call":
		script := payload.Get("input").Str
		if last := strings.LastIndex(script, "tools.update_plan("); last >= 0 {
			return codexPlan(script[last:])
		}
	case "function_call_output", "custom_tool_call_output":
		if strings.Contains(payload.Raw, "blocked by PreToolUse hook") {
			return []Entry{{Kind: HookOutput, Text: textOf(payload.Get("output"))}}
		}
	}
	return nil
}

func codexItem(item gjson.Result) []Entry {
	call := Entry{Kind: Call, ID: item.Get("id").Str}
	result := Entry{Kind: Result, ID: call.ID}
	switch item.Get("type").Str {
	case "UserMessage":
		if text := typedIn(item.Get("content")); text != "" {
			return []Entry{{Kind: User, ID: call.ID, Text: text}}
		}
		return nil
	case "AgentMessage":
		return []Entry{{Kind: Assistant, Text: textOf(item.Get("content"))}}
	case "CommandExecution":
		call.Tool, call.Command = "Bash", shellLine(item.Get("command").Array())
		result.ExitCode = int(item.Get("exit_code").Int())
		if result.Outcome = exitOutcome(result.ExitCode); result.Outcome != Succeeded {
			result.Text = item.Get("aggregated_output").Str
		}
	case "FileChange":
		call.Tool = "apply_patch"
		for path := range item.Get("changes").ForEach {
			call.Files = append(call.Files, path.Str)
		}
	default:
		return nil
	}
	switch status := item.Get("status").Str; {
	case status == "declined":
		result.Outcome = Refused
	case status == "failed" && result.Outcome == Succeeded:
		result.Outcome = Failed
	}
	return []Entry{call, result}
}

// shellLine takes the line out of ["/bin/bash", "-lc", line].
func shellLine(argv []gjson.Result) string {
	if len(argv) == 3 && (argv[1].Str == "-c" || argv[1].Str == "-lc") {
		return argv[2].Str
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = arg.Str
	}
	return strings.Join(words, " ")
}

// planField matches JSON and JavaScript alike: the default model calls its
// tools from a script, and the rollout has no other record of the plan.
var planField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(step|status)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')`)
})

func codexPlan(source string) []Entry {
	plan := Entry{Kind: Plan}
	fields := map[string]string{}
	for _, match := range planField().FindAllStringSubmatch(source, -1) {
		if fields[match[1]] = unquote(match[2]); len(fields) == 2 {
			plan.Todos = append(plan.Todos, Todo{Text: fields["step"], Done: fields["status"] == "completed"})
			clear(fields)
		}
	}
	if plan.Todos == nil {
		return nil
	}
	return []Entry{plan}
}

// unquote reads a JavaScript string in either kind of quotes.
func unquote(literal string) string {
	asJSON := strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`)
	return gjson.Parse(`"` + asJSON.Replace(literal[1:len(literal)-1]) + `"`).Str
}
