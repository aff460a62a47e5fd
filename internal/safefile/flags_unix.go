//go:build unix

package safefile

import "syscall"

const (
	noFollow = syscall.O_NOFOLLOW
	// noBlock keeps the opening of a named pipe from waiting for its other end.
	noBlock = syscall.O_NONBLOCK
)
