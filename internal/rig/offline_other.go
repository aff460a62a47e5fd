//go:build !linux

package rig

// withoutNetwork only calls start: this system has no network namespaces.
func withoutNetwork(start func() error) (offline bool, err error) { return false, start() }
