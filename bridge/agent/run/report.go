package run

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// reportedBytes and reportedLines bound the end of the output that is mailed.
	reportedBytes, reportedLines = 64 << 10, 60
	// reportWithin bounds the wait for the report's mail. The daemon goes on trying after that.
	reportWithin = time.Minute
)

// Ending is how a command ended.
type Ending struct {
	// Code is the exit code that a shell would give.
	Code int

	line   string
	state  *os.ProcessState
	took   time.Duration
	output string
}

// Watch runs the command on this process's streams, and keeps the end of its output. The end of ctx sends it SIGTERM.
func (c Command) Watch(ctx context.Context) (Ending, error) {
	output := &child.Tail{Keep: reportedBytes}
	started := time.Now()
	state, err := c.runInto(ctx, output)
	if err != nil {
		return Ending{}, err
	}
	return Ending{exitCode(state), c.Line, state, time.Since(started), output.String()}, nil
}

func (c Command) runInto(ctx context.Context, kept io.Writer) (*os.ProcessState, error) {
	stdout, untapStdout, err := tap(kept, os.Stdout)
	if err != nil {
		return nil, err
	}
	defer untapStdout()
	stderr, untapStderr, err := tap(kept, os.Stderr)
	if err != nil {
		return nil, err
	}
	defer untapStderr()
	cmd := &exec.Cmd{Path: c.program, Args: c.argv, Stdin: os.Stdin, Stdout: stdout, Stderr: stderr, WaitDelay: time.Second}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })()
	_ = cmd.Wait() // the state tells how it ended
	return cmd.ProcessState, nil
}

// Mail reports the ending under the labels of the request that was approved. It also reports
// a command that was told to stop, so it outlives ctx.
func (e Ending) Mail(ctx context.Context, daemon *client.Client, approved wire.Request) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportWithin)
	defer cancel()
	report := origin.Describe(wire.Request{
		Kind: wire.KindReport, NoReply: true, Phrase: adapt.Exited("summary.command_exited", e.line, e.state),
		Facts: []wire.Fact{{Phrase: *adapt.Say("fact.ran_for", e.took.Round(time.Second).String())}}, Content: lastLines(e.output),
		SessionID: approved.SessionID, ProjectID: approved.ProjectID, TaskID: approved.TaskID, Goal: approved.Goal, Cwd: approved.Cwd,
	})
	outcome, err := daemon.Create(ctx, facts.OfReport(ctx, report, approved.Head).AddTo(report))
	for err == nil && outcome.Status == wire.StatusPending {
		outcome, err = daemon.Get(ctx, outcome.ID, 10*time.Second)
	}
	if err == nil && outcome.Status != wire.StatusSent {
		err = errors.New(outcome.Reason)
	}
	return err
}

// lastLines is the end of output as a Markdown block of code. Indenting makes one that no output can close.
func lastLines(output string) string {
	if strings.TrimSpace(output) == "" {
		return ""
	}
	lines := strings.Split(strings.TrimRight(colours().ReplaceAllString(output, ""), "\r\n"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar shows its last state
	}
	return "    " + strings.ReplaceAll(display.LastLines(strings.Join(lines, "\n"), reportedLines), "\n", "\n    ")
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })
