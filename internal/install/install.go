// Package install sets a project up for both clients, and takes that back.
// Other programs' files keep every byte that is not ours, a second Init changes
// nothing, and a run that is killed at any point can simply be run again.
//
// Init and Uninstall only read. Nothing is written until Plan.Apply.
package install

import (
	"fmt"
	"path/filepath"

	"github.com/imback/imback/vault"
)

// Options say which project is meant, and for which user.
type Options struct {
	// Dir is any folder of the project.
	Dir string
	// Home is the user's home folder.
	Home string
	// VaultDir, if set, is where Init keeps the vault. It may be relative to Dir.
	VaultDir string
	// BinDir holds the imback and imback-hook programs. Only Init needs it.
	BinDir string
	// Getenv reads the user's environment. Nil means an empty one.
	Getenv func(string) string
}

// Init plans the set-up of the project. It fails only if there can be no vault;
// any other file that cannot be changed is one of the plan's Problems.
func Init(opts Options) (Plan, error) {
	p, err := locate(opts)
	if err != nil {
		return Plan{}, err
	}
	if sameFile(p.root, p.home) {
		return Plan{}, fmt.Errorf("%s is your home folder, where the clients keep their settings for every project; run `imback init` in a project's own repository", p.root)
	}
	vaultDir := opts.VaultDir
	if vaultDir != "" && !filepath.IsAbs(vaultDir) {
		if vaultDir, err = filepath.Abs(filepath.Join(opts.Dir, vaultDir)); err != nil {
			return Plan{}, err
		}
	}

	d := newDraft(p)
	d.plan.groundwork = []step{p.userDir().EnsureKey}
	d.addLauncher(opts.BinDir)
	if err := d.addVault(vaultDir); err != nil {
		return Plan{}, err
	}
	d.loadRecord()
	d.addRules()
	d.addExclusion()
	for _, c := range clients {
		d.addHooks(c)
		d.addSkills(c)
	}
	d.addCodexFolders()
	d.record.store()
	d.planFiles()
	d.notifyOfChecks()
	return d.plan, nil
}

// notifyOfChecks tells the user what will still be amiss after the plan, apart
// from what a Problem already explains.
func (d *draft) notifyOfChecks() {
	for _, check := range d.checks() {
		explained := check.State == Missing && len(d.plan.Problems) > 0 ||
			check.State == Broken && check.Part != ProjectTrust
		if check.State != OK && !explained {
			d.notify(check.Remedy, "%s", check.Detail)
		}
	}
}

// Uninstall plans the removal of what Init added to the project. The vault
// stays, and so does the launcher, which other projects use.
func Uninstall(opts Options) (Plan, error) {
	p, err := locateExisting(opts)
	if err != nil {
		return Plan{}, err
	}
	d := newDraft(p)
	if v, err := vault.Open(p.root, p.home); err == nil && v.Root == p.root {
		d.plan.Vault = v.Dir
	}
	d.loadRecord()
	d.removeHooks(claude)
	d.removeCodexHooks()
	d.removeExclusion()
	d.removeRules()
	for _, c := range clients {
		d.removeSkills(c)
	}
	d.planFiles()
	d.pruneFolders(append(d.folders, d.codexFolders()...))
	d.discardRecord()
	return d.plan, nil
}

// Inspect reports on the project's set-up, and changes nothing.
func Inspect(opts Options) Report {
	p, err := locateExisting(opts)
	if err != nil {
		return Report{Checks: []Check{Check{Part: Project}.failed(Broken, "run imback in the project's folder", "%v", err)}}
	}
	d := newDraft(p)
	checks := append([]Check{d.checkLauncher()}, d.checks()...)
	if len(d.worktrees()) > 0 {
		checks = append(checks, d.checkWorktrees())
	}
	return Report{Root: p.root, Checks: checks}
}

// checks reports on the project's files as the draft has them.
func (d *draft) checks() []Check {
	checks := append(d.checkRules(), d.checkImport())
	for _, c := range clients {
		checks = append(checks, d.checkHooks(c), d.checkSkills(c))
	}
	return append(checks, d.checkCodexTrust()...)
}
