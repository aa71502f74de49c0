package child

import (
	"bytes"
	"fmt"
	"os"

	"github.com/mitchellh/go-ps"
)

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Kill ends the program and all that it has started, at once. A process group would
// not do: agents give each of their commands a group of its own.
func (p *Process) Kill() {
	processes, _ := ps.Processes()   // without the list, the program itself still ends
	if p.cmd.Process.Kill() == nil { // else it has exited, and its id may be another's by now
		killTrees(processes, func(each ps.Process) bool { return each.PPid() == p.cmd.Process.Pid })
	}
}

// KillMarked ends every process whose environment has mark, as in "NAME=value", and all that those have started.
// It thus finds commands whose parents are gone. Only Linux shows a process's environment; elsewhere it finds none.
func KillMarked(mark string) {
	for range 3 { // one may start another between the look and the kill
		processes, _ := ps.Processes()
		found := killTrees(processes, func(each ps.Process) bool {
			env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", each.Pid()))
			return bytes.Contains(append([]byte{0}, env...), []byte("\x00"+mark+"\x00"))
		})
		if !found {
			return
		}
	}
}

// killTrees kills the chosen processes and their descendants, but never this one.
func killTrees(processes []ps.Process, chosen func(ps.Process) bool) (found bool) {
	var doomed []int
	children := map[int][]int{}
	for _, each := range processes {
		if each.Pid() == os.Getpid() {
			continue
		}
		children[each.PPid()] = append(children[each.PPid()], each.Pid())
		if chosen(each) {
			doomed, found = append(doomed, each.Pid()), true
		}
	}
	for ; len(doomed) > 0; doomed = doomed[1:] {
		if process, err := os.FindProcess(doomed[0]); err == nil {
			_ = process.Kill() // it may have exited
			_ = process.Release()
		}
		doomed = append(doomed, children[doomed[0]]...)
		delete(children, doomed[0]) // Windows keeps the ids of dead parents, which can make a loop
	}
	return found
}
