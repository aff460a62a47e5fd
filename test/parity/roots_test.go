package parity

import (
	"strings"
	"testing"

	"github.com/imback/imback/test/sandbox"
)

const rootText = "# Wren\r\n\r\nYou are Wren, and you say \"no\" when the answer is no.\r\n"

func TestTheAuditSaysWhetherTheRootsReachBothClientsWhole(t *testing.T) {
	p := newProject(t)
	p.write("~/me.md", "你叫鹪鹩。\n")
	p.write("~/.local/share/imback/personal/config.toml", "format = 1\n[identity]\nroots = ['~/me.md']\n")
	p.add(".imback/config.toml", "[identity]\nroots = ['who.md']\n")
	sandbox.Has(t, wantRow(t, p.audit(), "broken", "contracts/roots", "").Evidence, "who.md does not exist")

	p.write("who.md", rootText)
	rows := p.audit()
	sandbox.Has(t, wantRow(t, rows, "verified", "contracts/roots", "claude").Evidence, "2 roots")
	wantRow(t, rows, "verified", "contracts/roots", "codex")

	p.write("who.md", strings.Repeat(rootText, 100))
	if row := wantRow(t, p.audit(), "broken", "contracts/roots", "codex"); row.File != "who.md" {
		t.Errorf("blames %s", row.File)
	}
}
