package harness

import (
	"context"
	"errors"

	"github.com/imback/imback/internal/harness/llm"
	"github.com/imback/imback/internal/harness/talk"
	"github.com/imback/imback/internal/harness/workspace"
)

var errNoLoop = errors.New("this build has no loop yet")

// Option changes how conversations are opened.
type Option func(*choices)

type choices struct{ model llm.Model }

// WithModel has the caller's model answer everything, so that no provider, key or router is needed.
func WithModel(model llm.Model) Option { return func(c *choices) { c.model = model } }

// Opener returns what starts and resumes the workspace's conversations.
func Opener(w *workspace.Workspace, options ...Option) talk.Opener {
	return func(context.Context, talk.Options) (talk.Conversation, error) { return nil, errNoLoop }
}

// Conversations lists the workspace's conversations, newest first.
func Conversations(w *workspace.Workspace) ([]talk.Status, error) { return nil, nil }

// ModelAt returns the model for side work outside a conversation. The purpose is for the router's log.
func ModelAt(ctx context.Context, w *workspace.Workspace, level llm.Level, purpose string) (llm.Model, error) {
	return nil, errNoLoop
}
