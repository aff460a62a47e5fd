package anchor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/redact"
	"github.com/imback/imback/internal/shellline"
	"github.com/imback/imback/internal/textfile"
	"github.com/imback/imback/internal/transcript"
	"github.com/imback/imback/internal/utterance"
)

// These bound a digest, however long its session runs.
const (
	maxRequest  = 48 << 10
	maxMessage  = 256 << 10
	maxItem     = 600
	maxCommand  = 200
	maxOutput   = 300
	maxLater    = 5
	maxRejected = 40
	maxFiles    = 30
	maxTodos    = 500
	maxCalls    = 32
)

// digest is the mechanical anchor: all that is worth keeping of a transcript,
// folded entry by entry. Everything in it has been redacted.
type digest struct {
	Request string `json:"request,omitempty"`
	// OnlyAsked is set while the request is a mere question.
	OnlyAsked bool `json:"only_asked,omitempty"`
	// Finished is set once the agent has closed the request's task.
	Finished bool              `json:"finished,omitempty"`
	Later    []string          `json:"later,omitempty"`
	Limits   []Limit           `json:"limits,omitempty"`
	Rejected []string          `json:"rejected,omitempty"`
	Files    []string          `json:"files,omitempty"`
	Todos    []transcript.Todo `json:"todos,omitempty"`
	Failure  failure           `json:"failure,omitzero"`
	Said     string            `json:"said,omitempty"`
	// Calls are waiting for their results.
	Calls    []call   `json:"calls,omitempty"`
	Progress Progress `json:"progress"`
}

type call struct {
	ID      string   `json:"id"`
	Tool    string   `json:"tool"`
	Command string   `json:"command,omitempty"`
	Files   []string `json:"files,omitempty"`
}

type failure struct {
	Command string `json:"command"`
	Text    string `json:"text"`
}

func (d *digest) add(entry transcript.Entry, worktree string) {
	switch entry.Kind {
	case transcript.Rewind:
		// Steps go on counting, so that the rewind is seen as news.
		*d = digest{Progress: d.Progress}
	case transcript.User:
		d.step(entry)
		d.addMessage(entry)
	case transcript.Brief:
		d.step(entry)
		d.Request = excerpt(entry.Text, maxRequest)
	case transcript.Assistant:
		d.Said = excerpt(entry.Text, maxItem)
	case transcript.Call:
		d.step(entry)
		started := call{ID: entry.ID, Tool: entry.Tool, Command: excerpt(entry.Command, maxItem), Files: relative(entry.Files, worktree)}
		d.Calls = last(append(d.Calls, started), maxCalls)
	case transcript.Result:
		if at := slices.IndexFunc(d.Calls, func(c call) bool { return c.ID == entry.ID }); at >= 0 {
			d.addResult(d.Calls[at], entry)
			d.Calls = slices.Delete(d.Calls, at, at+1)
		}
	case transcript.Plan:
		d.Todos = nil
		fallthrough
	case transcript.TodoChange:
		d.step(entry)
		for _, todo := range entry.Todos {
			d.addTodo(todo)
		}
	}
}

func (d *digest) step(entry transcript.Entry) {
	d.Progress.Steps++
	d.Progress.Began = cmp.Or(d.Progress.Began, entry.Time)
}

func (d *digest) addMessage(entry transcript.Entry) {
	text := entry.Text
	if len(text) > maxMessage {
		text = textfile.Head(text, maxMessage/2) + "\n\n" + textfile.Tail(text, maxMessage/2)
	}
	text = redact.Text(text)
	d.Limits = utterance.Append(d.Limits, utterance.Limits(text)...)
	rejects := utterance.Rejects(text)
	if rejects {
		d.reject("The user said: " + textfile.Clip(text, maxItem))
	}
	intent := utterance.IntentOf(text)
	hasNoWork := d.Request == "" || d.OnlyAsked || d.Finished
	switch {
	case intent == utterance.Filler || intent == utterance.Rule && d.Request != "":
	case hasNoWork || intent == utterance.Request && !entry.MidTurn && !rejects:
		d.Request, d.Later, d.Said, d.Finished = bothEnds(text, maxRequest), nil, "", false
		if d.OnlyAsked = intent == utterance.Question || intent == utterance.Rule; !d.OnlyAsked {
			d.Progress.Requests++
			d.Progress.Asked = entry.Time
			d.Todos = slices.DeleteFunc(d.Todos, func(todo transcript.Todo) bool { return todo.Done })
		}
	default:
		d.Later = last(append(d.Later, textfile.Clip(text, 2*maxItem)), maxLater)
	}
}

func (d *digest) addResult(c call, result transcript.Entry) {
	command := textfile.Clip(textfile.OneLine(c.Command), maxCommand)
	switch result.Outcome {
	case transcript.Succeeded:
		for _, file := range c.Files {
			d.Files = last(append(slices.DeleteFunc(d.Files, func(f string) bool { return f == file }), file), maxFiles)
		}
		// Work has begun, so the question was a request after all.
		if d.OnlyAsked && len(c.Files) > 0 {
			d.OnlyAsked = false
			d.Progress.Requests++
			d.Progress.Asked = result.Time
		}
		if strings.Contains(command, "finish") && shellline.Parse(c.Command).Imback("finish") != nil {
			d.Finished = true
		}
		if command == d.Failure.Command {
			d.Failure = failure{}
		}
	case transcript.Refused:
		route := fmt.Sprintf("The user refused %s `%s`", c.Tool, cmp.Or(command, strings.Join(c.Files, " ")))
		if result.Text != "" {
			words := excerpt(result.Text, maxRequest)
			route += ": " + textfile.Clip(words, maxItem)
			d.Limits = utterance.Append(d.Limits, utterance.Limits(words)...)
		}
		d.reject(strings.Replace(route, " ``", "", 1))
	case transcript.Failed, transcript.Interrupted:
		// grep finding nothing is no failure of the work.
		if command != "" && !shellline.Parse(c.Command).OnlyReads() {
			d.Failure = failure{Command: command, Text: describeFailure(command, result)}
		}
	}
}

func describeFailure(command string, result transcript.Entry) string {
	text := "`" + command + "` failed"
	if result.Outcome == transcript.Interrupted {
		text = "`" + command + "` was interrupted"
	}
	if result.ExitCode != 0 {
		text += fmt.Sprintf(" (exit %d)", result.ExitCode)
	}
	// Redaction sees more than is kept, so that no cut leaves half a secret.
	if output := strings.TrimSpace(redact.Text(textfile.Tail(result.Text, 16<<10))); output != "" {
		text += "; its output ended: " + textfile.Tail(output, maxOutput)
	}
	return text
}

func (d *digest) reject(route string) {
	d.Rejected = last(union(d.Rejected, []string{route}), maxRejected)
}

func (d *digest) addTodo(todo transcript.Todo) {
	todo.Text = excerpt(todo.Text, maxItem)
	switch at := slices.IndexFunc(d.Todos, func(t transcript.Todo) bool { return t.ID != "" && t.ID == todo.ID }); {
	case at >= 0 && todo.Deleted:
		d.Todos = slices.Delete(d.Todos, at, at+1)
	case at >= 0:
		d.Todos[at].Text, d.Todos[at].Done = cmp.Or(todo.Text, d.Todos[at].Text), todo.Done
	case todo.Text != "" && len(d.Todos) < maxTodos:
		d.Todos = append(d.Todos, todo)
	}
}

func (d *digest) anchor() Anchor {
	a := Anchor{
		Request: d.Request, Goal: d.Request, Later: d.Later, Limits: d.Limits, Rejected: d.Rejected,
		Files: d.Files, Failure: d.Failure.Text, Said: d.Said, Progress: d.Progress,
	}
	for _, todo := range d.Todos {
		if todo.Done {
			a.Done = append(a.Done, todo.Text)
		} else {
			a.Next = append(a.Next, todo.Text)
		}
	}
	return a
}

// excerpt redacts more than it keeps, so that the cut leaves no half secret.
func excerpt(text string, limit int) string {
	return textfile.Clip(redact.Text(textfile.Head(strings.TrimSpace(text), limit+1024)), limit)
}

// bothEnds keeps the start and the end of a long message, where the request is.
func bothEnds(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return textfile.Head(text, limit/2) + "\n[… the middle is only in the transcript …]\n" + textfile.Tail(text, limit/2)
}

// relative keeps the paths that are in the working tree.
func relative(paths []string, worktree string) (inside []string) {
	for _, path := range paths {
		if name, ok := layout.InWorktree(worktree, path); ok {
			inside = append(inside, redact.Text(name))
		}
	}
	return inside
}

func last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }
