package harness

import (
	"github.com/imback/imback/internal/harness/carry"
	"github.com/imback/imback/internal/harness/identity"
)

// addForeground comes last, when every source has made its claim.
func (k *kit) addForeground() error {
	options := carry.Options{Sources: k.sources}
	if id := identity.Of(k.Workspace); id.On {
		options.Closing, options.RepeatEvery = id.Closing, id.RepeatTokens
	}
	k.carrier = carry.New(options)
	return nil
}
