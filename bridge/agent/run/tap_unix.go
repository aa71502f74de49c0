//go:build unix

package run

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

// A pipe holds at most pipeSize bytes, and they can be read within drainWithin.
const pipeSize, drainWithin = 1 << 20, 200 * time.Millisecond

// carryOn copies a pipe for as long as anything writes to it, whatever becomes of the terminal or the reader.
const carryOn = `trap '' HUP INT; cat 2>/dev/null || cat >/dev/null`

// tap returns a writer whose text goes to both kept and to. Call untap once the command has exited.
//
// What the command has left in the background still holds the pipe, and would get SIGPIPE
// once nobody read it. So untap hands such a pipe to a process that outlives this one.
func tap(kept io.Writer, to *os.File) (in io.Writer, untap func(), err error) {
	pipe, end, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	both, done := io.MultiWriter(kept, to), make(chan struct{})
	go func() {
		defer close(done)
		defer pipe.Close()
		if _, err := io.Copy(both, pipe); !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		_ = pipe.SetReadDeadline(time.Now().Add(drainWithin))
		rest, err := io.ReadAll(io.LimitReader(pipe, pipeSize))
		_, _ = both.Write(rest) // a reader that has gone is no failure of the command
		if err != nil || len(rest) == pipeSize {
			copier := exec.Command("/bin/sh", "-c", carryOn)
			copier.Stdin, copier.Stdout, copier.Dir, copier.Env = pipe, to, "/", []string{"PATH=" + os.Getenv("PATH") + ":/bin"}
			_ = copier.Start() // nothing else could be done for them
		}
	}()
	return end, func() {
		_ = end.Close()
		_ = pipe.SetReadDeadline(time.Now()) // it is closed if the copy has ended
		<-done
	}, nil
}
