//go:build integration && linux

package agents

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// stageVariable tells the test binary how far it has got into its namespaces.
const stageVariable = "MAYI_TEST_STAGE"

// isolated runs the tests where there is no network but loopback, so that no
// agent can reach its maker. It takes two steps: only root can bring loopback
// up, and Claude Code has no bypass mode for root.
func isolated(run func() int) int {
	var err error
	switch os.Getenv(stageVariable) {
	case "":
		err = rerun("network", 0, syscall.CLONE_NEWUSER|syscall.CLONE_NEWNET)
	case "network":
		if err = raiseLoopback(); err == nil {
			err = rerun("user", 1000, syscall.CLONE_NEWUSER)
		}
	default:
		return run()
	}
	if err == nil {
		return 0
	}
	if _, reported := errors.AsType[*exec.ExitError](err); !reported {
		fmt.Fprintln(os.Stderr, "entering a private network namespace:", err)
	}
	return 1
}

func rerun(stage string, id int, namespaces uintptr) error {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), stageVariable+"="+stage), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  namespaces,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
	return cmd.Run()
}

// elsewhere is a second address of the namespace's loopback, for a server that must seem to be on another machine.
// It is from the range for documentation.
const elsewhere = "192.0.2.1"

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		return err
	}
	alias, err := unix.NewIfreq("lo:1")
	if err == nil {
		err = alias.SetInet4Addr(netip.MustParseAddr(elsewhere).AsSlice())
	}
	if err != nil {
		return err
	}
	return unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias)
}
