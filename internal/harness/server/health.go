package server

import (
	"net/http"
	"time"

	"github.com/imback/imback/internal/version"
)

// Health is what /health answers. It needs no token, so it holds nothing of the user's.
type Health struct {
	// Status is "ok", or "degraded" while a service is failing.
	Status  string    `json:"status"`
	Version string    `json:"version"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	// Turns counts those that are running. Quiet says that no other work is either.
	Turns    int             `json:"turns"`
	Quiet    bool            `json:"quiet"`
	Services []ServiceStatus `json:"services"`
}

// Health reports on the running process.
func (s *Server) Health() Health {
	h := Health{
		Status: "ok", Version: version.Current().Version, PID: s.Record.PID, Started: s.Record.Started,
		Turns: len(s.Hub.Running()), Services: s.Services(),
	}
	_, h.Quiet = s.Hub.Quiet()
	for _, each := range h.Services {
		if each.State == Retrying || each.State == Failed {
			h.Status = "degraded"
		}
	}
	return h
}

func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	h := s.Health()
	if !hasToken(r, s.Record.Token) {
		// An error may name a path or quote a message.
		for i := range h.Services {
			h.Services[i].Error = ""
		}
	}
	Answer(w, http.StatusOK, h)
}
