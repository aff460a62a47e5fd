package pause

import (
	"testing"
	"time"

	"github.com/imback/imback/internal/safefile"
)

func at(hour int) time.Time { return time.Date(2026, 1, 2, hour, 0, 0, 0, time.UTC) }

func set(t *testing.T, vault string, paused bool, hour int) Log {
	t.Helper()
	if err := Set(vault, paused, at(hour)); err != nil {
		t.Fatal(err)
	}
	log, err := Load(vault)
	if err != nil || log.Active() != paused {
		t.Fatalf("got %v and %v", log, err)
	}
	return log
}

func TestEveryPausedStretchStaysCovered(t *testing.T) {
	t.Parallel()
	vault := t.TempDir()
	var log Log
	for hour, paused := range []bool{false, true, true, false, false, true} {
		log = set(t, vault, paused, hour)
	}
	for hour, want := range []bool{false, true, true, false, false, true, true} {
		if got := log.Covers(at(hour)); got != want {
			t.Errorf("at %d: got %t", hour, got)
		}
	}
}

func TestADamagedLogIsReportedAndThenStartedAnew(t *testing.T) {
	t.Parallel()
	for _, paused := range []bool{true, false} {
		vault := t.TempDir()
		if err := safefile.Write(file(vault), []byte("[{"), 0o600); err != nil {
			t.Fatal(err)
		}
		if log, err := Load(vault); err == nil {
			t.Errorf("got %v and no error", log)
		}
		set(t, vault, paused, 1)
	}
}
