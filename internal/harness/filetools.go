package harness

import (
	"os"
	"sync"

	"github.com/imback/imback/internal/harness/bridge"
	"github.com/imback/imback/internal/harness/filetools"
	"github.com/imback/imback/internal/harness/provider"
	"github.com/imback/imback/internal/harness/router"
	"github.com/imback/imback/internal/harness/shell"
	"github.com/imback/imback/internal/layout"
)

func (k *kit) addFileTools() error {
	sh := shell.New(shell.Options{
		Dir:     k.Dir,
		Env:     append(os.Environ(), layout.SessionVariable+"="+k.conversation),
		Secrets: append(provider.KeyVariables(k.Workspace), bridge.TokenVariables(k.Workspace)...),
	})
	k.closers = append(k.closers, sh.Close)
	k.core = append(k.core, filetools.New(k.places(), sh)...)
	return nil
}

func (k *kit) addErrandTools() { k.core = append(k.core, filetools.ForErrands(k.places())...) }

func (k *kit) places() filetools.Places {
	hasClasses := sync.OnceValue(func() bool { return router.HasClasses(k.Workspace) })
	return filetools.Places{Dir: k.Dir, Top: k.Top(), Home: k.Home, Vault: k.Vault.Dir, HasClasses: hasClasses}
}
