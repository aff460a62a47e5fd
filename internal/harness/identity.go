package harness

import "github.com/imback/imback/internal/harness/identity"

func (k *kit) addIdentity() error {
	id := identity.Of(k.Workspace)
	if !id.On {
		return nil
	}
	system, err := id.System()
	if system != "" {
		k.system = append(k.system, system)
	}
	k.groups = append(k.groups, id.Tools())
	k.sources = append(k.sources, id.Memory)
	k.paths = append(k.paths, id.Sources.Paths()...)
	return err
}
