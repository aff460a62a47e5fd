package e2e

import (
	"testing"

	"github.com/imback/imback/internal/rig"
	"github.com/imback/imback/test/sandbox"
)

const (
	pnpmNote     = "Install dependencies with pnpm, never npm: the lockfile is pnpm-lock.yaml"
	aboutPnpm    = "Install the dependencies with pnpm and refresh the lockfile."
	databaseNote = "Staging database migrations need the VPN and a snapshot first"
)

func TestACardComesWithARelatedPromptOncePerContextWindow(t *testing.T) {
	inBothClients(t, func(t *testing.T, p *project, client rig.Name) {
		p.Imback("remember", pnpmNote, "--topic", "tooling")
		p.Imback("remember", databaseNote, "--topic", "database")
		p.commit()

		sent := p.run(client, rig.Run{
			Prompt: "Write a haiku about autumn.",
			Then:   []string{aboutPnpm, aboutPnpm, rig.Compact, "Thanks.", aboutPnpm},
		})

		unrelated, related, repeated, compacted, again := sent[0], sent[1], sent[2], sent[4], sent[5]
		wantNoBlock(t, unrelated, cardsTag)
		card := wantBlock(t, related, cardsTag, "Install dependencies with pnpm", ".imback/memory/tooling/")
		sandbox.Lacks(t, card, "Staging")
		wantBlock(t, repeated, cardsTag) // still the first
		wantNoBlock(t, compacted, cardsTag)
		wantBlock(t, again, cardsTag, "Install dependencies with pnpm")
	})
}

func TestPinsComeAtTheStartAndAfterACompaction(t *testing.T) {
	inBothClients(t, func(t *testing.T, p *project, client rig.Name) {
		p.Imback("remember", "Releases are cut on Tuesdays", "--pin")
		p.Imback("remember", "Answer in British English", "--pin", "--personal")
		p.Imback("remember", databaseNote)
		p.commit()

		sent := p.run(client, rig.Run{Prompt: "Tidy the README.", Replies: fillContext()})

		pins := wantBlock(t, sent.First(), pinsTag, "Releases are cut on Tuesdays", "Answer in British English")
		sandbox.Lacks(t, pins, "Staging")
		wantBlock(t, sent.AfterCompaction().First(), pinsTag, pins)
	})
}
