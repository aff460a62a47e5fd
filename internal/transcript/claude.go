package transcript

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// claudeRow holds the top-level fields of a row, gathered in one pass because
// a row can be megabytes long.
type claudeRow struct {
	content, attachment, toolUseResult, decision gjson.Result

	subtype, promptSource, feedback, callEnded, denialKind string
	injected, sidechain, personsWords                      bool

	id, parent, prompt string
	opensSession       bool
}

func readClaudeRow(line gjson.Result) (row claudeRow) {
	for key, value := range line.ForEach {
		switch key.Str {
		case "message":
			row.content = value.Get("content")
		case "uuid":
			row.id = value.Str
		case "parentUuid":
			row.parent = value.Str
		case "promptId":
			row.prompt = value.Str
		case "turnPosition":
			row.opensSession = value.Get("turnIndex").Int() == 1
		case "attachment":
			row.attachment = value
		case "toolUseResult":
			row.toolUseResult = value
		case "permissionDecision":
			row.decision = value
		case "subtype":
			row.subtype = value.Str
		case "promptSource":
			row.promptSource = value.Str
		case "userFeedback":
			row.feedback = value.Str
		case "toolCallEnded":
			row.callEnded = value.Str
		case "toolDenialKind":
			row.denialKind = value.Str
		case "origin":
			row.injected = row.injected || !fromPerson(value)
		case "isMeta", "isCompactSummary", "isApiErrorMessage":
			row.injected = row.injected || value.Bool()
		case "isSidechain":
			row.sidechain = value.Bool()
		case "holdsPersonsWords":
			row.personsWords = value.Bool()
		}
	}
	return row
}

func (row claudeRow) entries(rowType string) []Entry {
	switch {
	case rowType == "user":
		return row.userEntries()
	case rowType == "assistant" && !row.injected:
		return row.assistantEntries()
	case rowType == "attachment":
		return row.attachmentEntries()
	case row.subtype == "compact_boundary":
		return []Entry{{Kind: Compaction}}
	}
	return nil
}

func (row claudeRow) userEntries() (entries []Entry) {
	if row.content.IsArray() {
		for _, part := range row.content.ForEach {
			if part.Get("type").Str == "tool_result" {
				entries = append(entries, row.resultEntries(part)...)
			}
		}
	}
	if entries != nil || row.injected || row.promptSource == "system" {
		return entries
	}
	switch text := typedIn(row.content); {
	case text == "":
		return nil
	case row.sidechain:
		return []Entry{{Kind: Brief, Text: text}}
	default:
		return []Entry{{Kind: User, Text: text}}
	}
}

// fromPerson is false for an origin such as a notification or another agent.
// Headless prompts have none.
func fromPerson(origin gjson.Result) bool {
	kind := origin.Get("kind").Str
	return kind == "" || kind == "human"
}

func (row claudeRow) resultEntries(part gjson.Result) []Entry {
	result := Entry{Kind: Result, ID: part.Get("tool_use_id").Str}
	if !isSet(part, "is_error") {
		if isSet(row.toolUseResult, "interrupted") {
			result.Outcome, result.Text = Interrupted, textOf(part.Get("content"))
		}
		if !strings.Contains(row.toolUseResult.Raw, `"task"`) {
			return []Entry{result}
		}
		if task := row.toolUseResult.Get("task"); task.Get("subject").Exists() && !task.Get("status").Exists() {
			created := Todo{ID: task.Get("id").String(), Text: task.Get("subject").Str}
			return []Entry{result, {Kind: TodoChange, Todos: []Todo{created}}}
		}
		return []Entry{result}
	}
	text, source := textOf(part.Get("content")), row.decision.Get("source").Str
	switch {
	case source == "hook":
		result.Outcome = Blocked
		return []Entry{result, {Kind: HookOutput, Text: text}}
	case row.callEnded == "stopped_during_run":
		result.Outcome = Interrupted
	case row.feedback != "":
		result.Outcome, result.Text = Refused, TypedText(row.feedback)
	case source == "user_reject" || row.denialKind == "user-rejected":
		if result.Outcome = Refused; row.personsWords {
			result.Text = TypedText(text)
		}
	case row.decision.Get("decision").Str == "reject":
		result.Outcome = Blocked
	default:
		result.Outcome, result.Text = Failed, text
		head, output, _ := strings.Cut(text, "\n")
		if code, err := strconv.Atoi(strings.TrimPrefix(head, "Exit code ")); err == nil {
			result.Outcome, result.ExitCode, result.Text = exitOutcome(code), code, output
		}
	}
	return []Entry{result}
}

// isSet spares walking a tool's whole output: most results have no true in them at all.
func isSet(object gjson.Result, key string) bool {
	return strings.Contains(object.Raw, "true") && object.Get(key).Bool()
}

func (row claudeRow) assistantEntries() (entries []Entry) {
	for _, part := range row.content.ForEach {
		switch part.Get("type").Str {
		case "text":
			entries = append(entries, Entry{Kind: Assistant, Text: part.Get("text").Str})
		case "tool_use":
			entries = append(entries, claudeCall(part.Get("id").Str, part.Get("name").Str, part.Get("input")))
		}
	}
	return entries
}

func claudeCall(id, tool string, input gjson.Result) Entry {
	call := Entry{Kind: Call, ID: id, Tool: tool}
	switch tool {
	case "Bash":
		call.Command = input.Get("command").Str
	case "Write", "Edit", "MultiEdit":
		call.Files = []string{input.Get("file_path").Str}
	case "NotebookEdit":
		call.Files = []string{input.Get("notebook_path").Str}
	case "TodoWrite":
		plan := Entry{Kind: Plan}
		for _, todo := range input.Get("todos").ForEach {
			plan.Todos = append(plan.Todos, Todo{Text: todo.Get("content").Str, Done: todo.Get("status").Str == "completed"})
		}
		return plan
	case "TaskUpdate":
		if status := input.Get("status").Str; status != "" {
			change := Todo{ID: input.Get("taskId").String(), Text: input.Get("subject").Str, Done: status == "completed", Deleted: status == "deleted"}
			return Entry{Kind: TodoChange, Todos: []Todo{change}}
		}
	}
	return call
}

func (row claudeRow) attachmentEntries() []Entry {
	switch row.attachment.Get("type").Str {
	case "hook_additional_context":
		return []Entry{{Kind: HookOutput, Text: textOf(row.attachment.Get("content"))}}
	case "hook_success": // plain output; a JSON reply gets a row of the kind above
		if text := row.attachment.Get("content").Str; text != "" {
			return []Entry{{Kind: HookOutput, Text: text}}
		}
	case "queued_command":
		text := typedIn(row.attachment.Get("prompt"))
		typed := row.attachment.Get("commandMode").Str == "prompt" && fromPerson(row.attachment.Get("origin"))
		if text != "" && typed && !row.sidechain {
			return []Entry{{Kind: User, Text: text, MidTurn: true}}
		}
	}
	return nil
}

// textOf joins the text of a string, or of a list of strings and text parts.
func textOf(content gjson.Result) string {
	return joinParts(content, func(text string) string { return text })
}

// typedIn judges each part alone: a client puts its own ahead of the user's.
func typedIn(content gjson.Result) string { return joinParts(content, TypedText) }

func joinParts(content gjson.Result, keep func(string) string) string {
	if !content.IsArray() {
		return keep(content.Str)
	}
	var parts []string
	for _, part := range content.ForEach {
		if part.IsObject() {
			part = part.Get("text")
		}
		if text := keep(part.Str); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}
