package generation

import (
	"time"

	"github.com/imback/imback/internal/harness/statefile"
	"github.com/imback/imback/internal/harness/workspace"
	"github.com/imback/imback/internal/layout"
)

// Stage is how far a restart has come.
type Stage string

const (
	Waiting   Stage = "waiting"
	Trial     Stage = "trial"
	Probation Stage = "probation"
	GoingBack Stage = "going_back"

	Confirmed Stage = "confirmed"
	// Rejected restarts failed their trial, so the server never stopped.
	Rejected   Stage = "rejected"
	RolledBack Stage = "rolled_back"
	// Abandoned restarts found no quiet, or were overtaken by the server's end.
	Abandoned Stage = "abandoned"
)

// Attempt is one restart.
type Attempt struct {
	Stage Stage     `json:"stage"`
	Asked time.Time `json:"asked"`
	Error string    `json:"error,omitempty"`
	// SetAside names the copies of the config files that were turned down.
	SetAside []string `json:"set_aside,omitempty"`
}

// UnderWay reports whether there is an attempt, and it has not ended.
func (a *Attempt) UnderWay() bool {
	return a != nil && (a.Stage == Waiting || a.Stage == Trial || a.Stage == Probation || a.Stage == GoingBack)
}

// Restarts is what is remembered of a project's restarts.
type Restarts struct {
	Last *Attempt `json:"restart,omitempty"`
	// Failed stays until a later restart is confirmed.
	Failed *Attempt `json:"failed_restart,omitempty"`
}

// RestartsOf returns the project's record.
func RestartsOf(w *workspace.Workspace) statefile.File[Restarts] {
	return statefile.File[Restarts](w.State(layout.Server, "restarts.json"))
}
