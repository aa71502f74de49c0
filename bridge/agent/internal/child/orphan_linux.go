package child

import "syscall"

// endsWithUs has the kernel end the program if this process is killed. It sends
// SIGTERM, which a launcher such as npm's passes on to the real program.
func endsWithUs() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
