package build

import (
	"github.com/imback/imback/routecards/internal/indexfile"
	"github.com/imback/imback/vault"
)

// Verify reads a vault's index through, and changes nothing. Its error wraps
// routecards.ErrNoIndex or routecards.ErrCorrupt where one of them is the cause.
func Verify(v *vault.Vault) (notes int, err error) {
	file, err := indexfile.Open(indexfile.Path(v))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Notes(), file.Guard(file.Verify)
}
