package extend

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/imback/imback/internal/block"
	"github.com/imback/imback/internal/harness/tool"
	"github.com/imback/imback/internal/notekind"
	"github.com/imback/imback/internal/redact"
	"github.com/imback/imback/internal/wordset"
)

// ourNames are the runtime's for those of Claude Code's tools that differ by more than case.
const ourNames wordset.Set = " grep=search glob=search ls=search multiedit=edit "

// Subagents returns the vault's definitions, then those in .claude/agents, the nearest first.
func (c *Conversation) Subagents() (subagents []tool.Subagent) {
	all, err := c.fromVault(notekind.Subagent)
	warn(c.w, err)
	var places []place
	for _, p := range slices.Backward(projectPlaces(c.w)) {
		places = append(places, p.in(".claude/agents"))
	}
	for _, p := range append(places, userPlace(c.w, "claude").in("agents")) {
		for _, path := range p.markdown() {
			f, err := p.read(path)
			warn(c.w, err)
			// Without a description it is a README, which Claude Code passes over too.
			if d := f.define(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))); d.keys.Text("description") != "" {
				all = append(all, d)
			}
		}
	}
	for _, d := range firstOfEachName(all) {
		subagents = append(subagents, tool.Subagent{
			Name: block.Escape(d.name), Description: block.Escape(d.description),
			Instructions: block.Escape(redact.Text(d.body)), Tools: toolNames(d.keys.List("tools")),
		})
	}
	return subagents
}

// toolNames keeps a name that the runtime lacks, such as Bash(git:*), so that it allows nothing.
func toolNames(given []string) (names []string) {
	for _, name := range given {
		if !strings.HasPrefix(name, "mcp__") {
			name = strings.ToLower(name)
		}
		if ours, differs := ourNames.Value(name); differs {
			name = ours
		}
		if name != "*" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
