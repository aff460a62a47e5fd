//go:build !unix

package detach

import "syscall"

func ownSession() *syscall.SysProcAttr { return nil }
