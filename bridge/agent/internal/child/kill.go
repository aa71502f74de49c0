package child

import (
	"os"

	"github.com/mitchellh/go-ps"
)

// Kill ends the program and all that it has started, at once. A process group would
// not do: agents give each of their commands a group of its own.
func (p *Process) Kill() {
	children := map[int][]int{}
	processes, _ := ps.Processes() // without the list, the program itself still ends
	for _, each := range processes {
		children[each.PPid()] = append(children[each.PPid()], each.Pid())
	}
	if p.cmd.Process.Kill() != nil {
		return // it has exited, and its id may be another's by now
	}
	for doomed := children[p.cmd.Process.Pid]; len(doomed) > 0; doomed = doomed[1:] {
		if process, err := os.FindProcess(doomed[0]); err == nil {
			_ = process.Kill() // it may have exited
			_ = process.Release()
		}
		doomed = append(doomed, children[doomed[0]]...)
		delete(children, doomed[0]) // Windows keeps the ids of dead parents, which can make a loop
	}
}
