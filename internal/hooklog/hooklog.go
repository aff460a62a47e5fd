// Package hooklog keeps one line for each time that imback answered a client:
// when, to what, how quickly and at what length, and never any text. The log
// stays within about 2 MiB, and writing to it costs a hook microseconds.
package hooklog

import (
	"strconv"
	"strings"
	"time"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/safefile"
)

const (
	fileName = "hooks.log"
	// maxLog is the size at which the log is set aside.
	maxLog   = 1 << 20
	maxField = 80
)

// Kind is a line's first field. A reader passes over the kinds that it does not know.
type Kind string

const (
	// Hook is one run of a hook.
	Hook Kind = "hook"
	// Tool is one call of an MCP tool, whose name is the Event.
	Tool Kind = "tool"
)

// Line is stored as its fields in this order, with tabs between. A later
// release may add more at the end.
type Line struct {
	Kind Kind
	// Time is kept to the millisecond, and Latency to the microsecond.
	Time                   time.Time
	Client, Session, Event string
	Latency                time.Duration
	// Added is the number of bytes handed to the model.
	Added int
}

const fields = 7

// Append adds a line to the log of the vault at vaultDir. A line that cannot be
// written is dropped: what broke shows in the work that matters.
func Append(vaultDir string, l Line) {
	_ = safefile.AppendLog(layout.State.In(vaultDir, fileName), l.encode(), maxLog)
}

func (l Line) encode() []byte {
	b := appendText(make([]byte, 0, 128), string(l.Kind))
	b = append(strconv.AppendInt(b, l.Time.UnixMilli(), 10), '\t')
	b = appendText(appendText(appendText(b, l.Client), l.Session), l.Event)
	b = append(strconv.AppendInt(b, l.Latency.Microseconds(), 10), '\t')
	return append(strconv.AppendInt(b, int64(l.Added), 10), '\n')
}

// appendText keeps a field that came from a payload short, and within its column.
func appendText(b []byte, text string) []byte {
	for i := range min(len(text), maxField) {
		c := text[i]
		if c < ' ' || c > '~' {
			c = '?'
		}
		b = append(b, c)
	}
	return append(b, '\t')
}

// Read returns the whole lines that the log still holds, oldest first.
func Read(vaultDir string) (lines []Line) {
	for text := range strings.Lines(string(safefile.ReadLog(layout.State.In(vaultDir, fileName)))) {
		if l, ok := decode(text); ok {
			lines = append(lines, l)
		}
	}
	return lines
}

func decode(text string) (l Line, ok bool) {
	text, whole := strings.CutSuffix(text, "\n")
	f := strings.Split(text, "\t")
	if !whole || len(f) < fields || Kind(f[0]) != Hook && Kind(f[0]) != Tool {
		return Line{}, false
	}
	ok = true
	number := func(field string) int64 {
		n, err := strconv.ParseInt(field, 10, 64)
		ok = ok && err == nil && n >= 0
		return n
	}
	l = Line{
		Kind: Kind(f[0]), Time: time.UnixMilli(number(f[1])), Client: f[2], Session: f[3], Event: f[4],
		Latency: time.Duration(number(f[5])) * time.Microsecond, Added: int(number(f[6])),
	}
	return l, ok
}
