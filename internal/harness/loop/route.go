package loop

import (
	"context"
	"fmt"
	"slices"

	"github.com/imback/imback/internal/harness/llm"
	"github.com/imback/imback/internal/harness/runlog"
	"github.com/imback/imback/internal/harness/talk"
)

// Router chooses the models of a conversation.
type Router interface {
	// Expect says which model is likely to answer, or why none can. It asks no model.
	Expect(model string, level llm.Level) (llm.Info, error)
	// Route fails if no model may be sent data of the class.
	Route(context.Context, Need) (Route, error)
	ClassOf(paths []string) llm.Class
}

// Need is what a model is chosen for.
type Need struct {
	// Model and Level are set if the user chose them.
	Model  string
	Level  llm.Level
	Class  llm.Class
	Prompt string
	// Escalate asks for the level above, as the criteria failed at this one.
	Escalate bool
}

// Route is a chosen model.
type Route struct {
	Model  llm.Model
	Level  llm.Level
	Effort llm.Effort
}

func higher(a, b llm.Class) llm.Class {
	order := []llm.Class{llm.Public, llm.Internal, llm.Secret}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// choose routes the turn, and routes it again if the user has pinned another model since.
func (t *turn) choose(ctx context.Context) error {
	pinned, _ := t.choices()
	if t.route.Model != nil && pinned == t.need.Model {
		return nil
	}
	return t.reroute(ctx, Need{Model: pinned, Level: t.setup.Options.Level, Class: t.class, Prompt: t.prompt})
}

func (t *turn) reroute(ctx context.Context, need Need) error {
	route, err := t.setup.Router.Route(ctx, need)
	if err != nil {
		return err
	}
	// Later choices in this turn start from the level that it has reached.
	need.Level, need.Escalate = route.Level, false
	t.need, t.route, t.class = need, route, need.Class
	t.mu.Lock()
	defer t.mu.Unlock()
	t.model = route.Model.Info()
	return nil
}

// admit lets data of a class into the conversation, if a model may be sent it.
// The class never falls again: even a summary may tell of the data.
func (t *turn) admit(ctx context.Context, class llm.Class) error {
	t.shared.Lock()
	defer t.shared.Unlock()
	need := t.need
	if need.Class = higher(t.class, class); need.Class == t.class {
		return nil
	}
	if err := t.reroute(ctx, need); err != nil {
		return fmt.Errorf("the output is withheld, as it holds %s data: %w. Do not get at it another way", class, err)
	}
	return nil
}

// keepEpoch begins a new epoch if the request would not begin as the last one did.
func (t *turn) keepEpoch() error {
	state, info := t.run.State(), t.route.Model.Info()
	if t.need.Model != state.Pinned {
		if err := t.save(runlog.Record{Event: talk.Event{Kind: runlog.Pinned}, Model: t.need.Model}); err != nil {
			return err
		}
	}
	if state.Model == info.Name && state.Prefix == t.prefix && !t.run.Window().Altered {
		return nil
	}
	return t.save(runlog.Record{Event: talk.Event{Kind: runlog.Epoch}, Model: info.Name, Window: info.Window, Prefix: t.prefix, Class: t.class})
}
