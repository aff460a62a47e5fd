package anchor

import (
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Key names one context window: a session's main agent, or one of its subagents.
type Key struct {
	Session string `json:"session"`
	Agent   string `json:"agent,omitempty"`
}

// String returns the key in a form that is safe in a file name and in a shell line.
func (k Key) String() string {
	if k.Agent == "" {
		return safeName(k.Session)
	}
	return safeName(k.Session) + "+" + safeName(k.Agent)
}

// safeName keeps an ordinary id as it is, so that it is its own safe name.
func safeName(id string) string {
	odd := strings.ContainsFunc(id, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '-' && r != '_'
	})
	if id == "" || len(id) > 80 || odd {
		return "x" + strconv.FormatUint(xxhash.Sum64String(id), 16)
	}
	return id
}
