// Package mcpserver offers imback's commands as MCP tools. It writes nothing but
// protocol, answers every failure with a result that a model can act on, and
// bounds and escapes all that it returns. Its caller is always an agent, and it
// runs outside that agent's sandbox, so it never runs a stored check command.
package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/imback/imback/internal/actions"
	"github.com/imback/imback/internal/block"
	"github.com/imback/imback/internal/hooklog"
	"github.com/imback/imback/internal/pause"
	"github.com/imback/imback/internal/request"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/internal/textfile"
	"github.com/imback/imback/internal/version"
	"github.com/imback/imback/vault"
)

// A result is at most a body and its remarks, which like a hook's reply stay under 9,000 bytes.
const (
	budget     = 7800
	maxRemarks = 1000
)

var errSilenced = errors.New("the user has paused imback or turned it off; go on without it, and do not try again")

// Server serves the project around Dir, for the user whose home folder is Home.
type Server struct {
	Dir, Home string
	Getenv    func(string) string
}

// Serve speaks MCP until the input or ctx ends.
func (s Server) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	server := mcp.NewServer(
		&mcp.Implementation{Name: "imback", Version: version.Current().Version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}},
	)
	server.AddReceivingMiddleware(tidyFailures)
	add(s, server, cardsTool, cards)
	add(s, server, readTool, read)
	add(s, server, rememberTool, remember)
	add(s, server, breakTool, takeBreak)
	add(s, server, restoreTool, restore)
	add(s, server, anchorTool, keepAnchor)
	add(s, server, libraryTool, searchLibrary)
	if err := server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out}); err != nil && ctx.Err() == nil {
		return fmt.Errorf("serve MCP on standard input, one JSON-RPC message a line: %w", err)
	}
	return nil
}

// tool is what the model is told of one.
type tool struct {
	name, description string
	readOnly          bool
}

// handler does a tool's work, and returns text that is escaped and within the budget.
type handler[In any] func(context.Context, actions.Actor, In) (string, error)

func add[In any](s Server, server *mcp.Server, t tool, handle handler[In]) {
	// Codex asks for approval of a tool that may destroy or reach outside.
	hints := &mcp.ToolAnnotations{ReadOnlyHint: t.readOnly, DestructiveHint: new(false), OpenWorldHint: new(false)}
	mcp.AddTool(server, &mcp.Tool{Name: t.name, Description: t.description, Annotations: hints},
		func(ctx context.Context, req *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			text, err := s.call(ctx, req.Params, func(a actions.Actor) (string, error) { return handle(ctx, a, in) })
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
}

// call opens the vault anew each time: a server outlives an init, a pause and a change of config.
func (s Server) call(ctx context.Context, params *mcp.CallToolParamsRaw, work func(actions.Actor) (string, error)) (string, error) {
	began := time.Now()
	if s.Getenv("IMBACK") == "off" {
		return "", errSilenced
	}
	v, err := vault.Open(s.Dir, s.Home)
	switch {
	case errors.Is(err, vault.ErrNotFound):
		return "", errors.New("this project has no imback vault; go on without it, and run `imback init` only if the user asks")
	case err != nil:
		return "", err
	case pause.Active(v.Dir):
		return "", errSilenced
	}
	var remarks []string
	actor := s.caller(v, params.Meta)
	actor.Note = func(text string) { remarks = append(remarks, text) }
	// What waits in the spool came first.
	if err := request.Drain(ctx, actor.Vault, actor.Dir); err != nil && !safefile.Unwritable(err) {
		actor.Note(err.Error())
	}
	text, err := work(actor)
	if len(remarks) > 0 {
		text += "\nNote: " + short(strings.Join(remarks, "\n"))
	}
	added := len(text)
	if err != nil {
		added = len(short(err.Error()))
	}
	hooklog.Append(v.Dir, hooklog.Line{
		Kind: hooklog.Tool, Time: began, Client: actor.Session.Client, Session: actor.Session.Session,
		Event: params.Name, Latency: time.Since(began), Added: added,
	})
	return text, err
}

// tidyFailures covers the SDK's own complaints too, which quote the arguments,
// and keeps a panic from taking the session's other tools with it.
func tidyFailures(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		if method != "tools/call" {
			return next(ctx, method, req)
		}
		defer func() {
			if cause := recover(); cause != nil {
				result, err = failure(fmt.Errorf("imback broke (%v); use the shell command of the same name", cause)), nil
			}
		}()
		result, err = next(ctx, method, req)
		if r, ok := result.(*mcp.CallToolResult); ok && r != nil && r.GetError() != nil {
			r.Content = failure(r.GetError()).Content
		}
		return result, err
	}
}

func failure(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: short(err.Error())}}}
}

// short makes a message that may quote stored text safe, and keeps its end, which has the way out.
func short(text string) string {
	if text = block.Escape(text); len(text) > maxRemarks {
		return textfile.Clip(text, maxRemarks/2) + textfile.Tail(text, maxRemarks/2)
	}
	return text
}
