// Package clients pins the versions of Claude Code and Codex CLI that the tests drive.
// Nothing is ever installed in this folder: rigtest copies the pins to the user's cache.
//
// To move a pin, edit package.json and run
//
//	npm install --package-lock-only --omit-lockfile-registry-resolved
package clients

import "embed"

// Pins holds package.json and package-lock.json.
//
//go:embed package.json package-lock.json
var Pins embed.FS
