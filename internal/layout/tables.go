package layout

// MaxConfig is the size limit of Config, in bytes.
const MaxConfig = 64 << 10

// Table is a top-level table of Config that the runtime reads, and hooks pass over.
type Table string

const (
	Runtime   Table = "runtime"
	Providers Table = "providers"
	Models    Table = "models"
	Router    Table = "router"
	Data      Table = "data"
	MCP       Table = "mcp"
	Life      Table = "life"
	Refine    Table = "refine"
	Wakes     Table = "wakes"
	Telegram  Table = "telegram"
	Discord   Table = "discord"
)

// NeedsConsent reports whether the table can run a command, send data
// somewhere or spend money unasked, so that a clone's needs `imback allow`.
func (t Table) NeedsConsent() bool {
	switch t {
	case Runtime, Providers, Models, Router, MCP, Life, Refine, Wakes, Telegram, Discord:
		return true
	}
	return false
}

// IsKnown reports whether the runtime has such a table.
func (t Table) IsKnown() bool { return t.NeedsConsent() || t == Data }
