package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/vault"
)

const seenSuffix = ".seen"

// Forever keeps a mark until the context window ends.
const Forever = 100 * 365 * 24 * time.Hour

func (s Session) seenFile(v *vault.Vault) string {
	return layout.State.In(v.Dir, s.Key.String()+seenSuffix)
}

// FirstSight reports for each item whether this context window has not been
// shown it within the given time, and marks it as shown. Of two hooks that ask
// at once, one gets true. On an error, every item counts as new.
func (s Session) FirstSight(v *vault.Vault, within time.Duration, items ...string) ([]bool, error) {
	path := s.seenFile(v)
	var marks []byte
	unlock, err := safefile.Lock(path, time.Second)
	if err == nil {
		defer unlock()
		marks, err = safefile.Read(path, 16<<20)
	}
	first, now := make([]bool, len(items)), time.Now()
	var added []byte
	for i, item := range items {
		// A rewind starts a new transcript, and what the old one showed may be undone.
		mark := "\n" + strconv.FormatUint(xxhash.Sum64String(s.Transcript+"\x00"+item), 36) + " "
		if first[i] = now.Sub(lastShown(string(marks), mark)) > within; first[i] {
			added = fmt.Appendf(added, "%s%d", mark, now.UnixMilli())
		}
	}
	if err == nil && added != nil {
		err = safefile.Append(path, added)
	}
	return first, err
}

func lastShown(marks, mark string) time.Time {
	at := strings.LastIndex(marks, mark)
	if at < 0 {
		return time.Time{}
	}
	digits, _, _ := strings.Cut(marks[at+len(mark):], "\n")
	milliseconds, _ := strconv.ParseInt(digits, 10, 64)
	return time.UnixMilli(milliseconds)
}

// NewWindow forgets what was shown, since a compaction has dropped it.
func (s Session) NewWindow(v *vault.Vault) error {
	if err := os.Remove(s.seenFile(v)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
