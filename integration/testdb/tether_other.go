//go:build !linux

package testdb

import "syscall"

// Tethered returns the attributes of a process. Only Linux can make it end with the tests.
func Tethered() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
