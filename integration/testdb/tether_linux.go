package testdb

import "syscall"

// Tethered returns the attributes of a process that ends with the tests, even if they crash.
func Tethered() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
