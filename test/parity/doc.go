// Package parity tests the audit through the real programs and the pinned
// clients: that a sound set-up passes, and that each seeded breakage is named.
package parity
