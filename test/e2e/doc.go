// Package e2e runs imback inside the real Claude Code and Codex CLI, against the
// stand-in model, and asserts on the requests that the model receives.
//
// A request holds the user's words for many reasons: Codex keeps every prompt
// through a compaction, Claude Code keeps the last exchange, and the rule text
// names imback's tags. So the tests look inside imback's own blocks.
package e2e
