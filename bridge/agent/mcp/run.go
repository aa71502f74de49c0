package mcp

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// keptOutput is how much is kept of the start of a command's output, and again of its end.
const keptOutput = 32 << 10

// run returns the command's stdout and stderr together. It starts nothing if ctx has ended.
func run(ctx context.Context, command, dir string, limit time.Duration) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("killed at its time limit of %s", limit))
	defer cancel()
	var output ends
	// Always sh, since that is the language in which rules have read the command.
	cmd := exec.CommandContext(ctx, "sh", "-c", "--", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.WaitDelay = time.Second // a child in the background may hold the output open
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return "", err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // for what it left behind; usually there is nothing
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		err = nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return output.String(), err
}

// ends keeps the start and the end of what is written to it.
type ends struct {
	head, tail []byte
	total      int64
}

func (e *ends) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	room := min(len(p), keptOutput-len(e.head))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)
	e.tail = e.tail[max(0, len(e.tail)-keptOutput):]
	return len(p), nil
}

func (e *ends) String() string {
	if dropped := e.total - int64(len(e.head)+len(e.tail)); dropped > 0 {
		return fmt.Sprintf("%s\n[output truncated: %d bytes left out]\n%s", e.head, dropped, e.tail)
	}
	return string(e.head) + string(e.tail)
}
