package live

import (
	"context"
	"slices"

	"github.com/imback/imback/internal/rig"
	"github.com/imback/imback/parity/internal/finding"
	"github.com/imback/imback/parity/internal/setup"
	"github.com/imback/imback/parity/internal/static"
)

// otherHooksTrust asks Codex which of other people's hooks have changed since
// the user trusted them. Listing runs none, but arms the stage, so it comes last.
func (s *Stage) otherHooksTrust(ctx context.Context) (rows []finding.Row) {
	inv := s.theatre.Inventory
	others := slices.DeleteFunc(slices.Clone(inv.Hooks), func(h setup.Hook) bool { return h.Client != setup.Codex || h.Ours() })
	if s.client != setup.Codex || len(others) == 0 {
		return nil
	}
	list, err := s.listHooks(ctx)
	if err != nil {
		return []finding.Row{finding.Hooks.Row("others", s.client, "").Is(finding.NotChecked, "Codex did not list its hooks: %s", brief(err))}
	}
	for _, hook := range others {
		key, _ := s.Mirror(hook.TrustKey())
		if slices.ContainsFunc(list.Hooks, func(h rig.Hook) bool { return h.Key == key && h.Trust == rig.Modified }) {
			row := finding.Hooks.Row(static.HookName(inv.Place, hook), s.client, inv.Show(hook.Path))
			row.Personal = hook.Personal
			rows = append(rows, row.Broken(static.TrustAgain, "Codex silently skips it, as it changed or moved after you trusted it"))
		}
	}
	return rows
}

func (s *Stage) listHooks(ctx context.Context) (rig.HookList, error) {
	driver, err := s.driver(setup.Codex)
	if err == nil {
		err = s.RestoreCodexHooks()
	}
	if err != nil {
		return rig.HookList{}, err
	}
	return driver.(rig.HookReviewer).Hooks(ctx, "")
}

// DistrustsProject reports whether Codex would leave the project's config unread.
func (s *Stage) DistrustsProject() bool {
	inv := s.theatre.Inventory
	return inv.Codex.Projects[inv.Root].Level != string(rig.Trusted)
}
