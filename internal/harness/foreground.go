package harness

import "github.com/imback/imback/internal/harness/carry"

// addForeground comes last, when every source has made its claim.
func (k *kit) addForeground() error {
	k.carrier = carry.New(carry.Options{Sources: k.sources})
	return nil
}
