package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// reportedBytes and reportedLines bound the end of the output that is mailed.
	reportedBytes, reportedLines = 64 << 10, 60
	// reportWithin bounds the wait for the report's mail. The daemon goes on trying after that.
	reportWithin = time.Minute
)

// runAndReport exits as the command did, whether or not the report could be mailed.
func runAndReport(cmd *cobra.Command, flags *requestFlags, program string, argv []string) error {
	var output tail
	child := exec.Command(program, argv[1:]...)
	child.Args[0], child.Stdin = argv[0], os.Stdin
	child.Stdout, child.Stderr = io.MultiWriter(&output, os.Stdout), io.MultiWriter(&output, os.Stderr)
	child.WaitDelay = time.Second // what it left in the background may hold the output open
	outliveReader()
	started := time.Now()
	if err := child.Start(); err != nil {
		return exitError{exitNotRun, err}
	}
	defer context.AfterFunc(cmd.Context(), func() { _ = child.Process.Signal(syscall.SIGTERM) })()
	_ = child.Wait() // the state tells how it ended

	state := child.ProcessState
	// The daemon recognises the summary and the detail, and words them in its language.
	report := wire.Request{
		Kind: wire.KindReport, NoReply: true, Summary: fmt.Sprintf("%s: %s", state, clip(oneLine(flags.fields.Command), 200)),
		Detail: wire.Text(fmt.Sprintf("It ran for %s.", time.Since(started).Round(time.Second))), Content: output.markdown(),
		SessionID: flags.session.session(), ProjectID: flags.fields.ProjectID, TaskID: flags.fields.TaskID, Goal: flags.fields.Goal,
	}
	report.Cwd, _ = os.Getwd() // only for the branch
	if err := mailReport(cmd.Context(), &flags.daemon, origin.Describe(report)); err != nil {
		cmd.PrintErrln("mayi: the report was not mailed: " + oneLine(err.Error()))
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitError{code: 128 + int(status.Signal())}
	} else if !state.Success() {
		return exitError{code: state.ExitCode()}
	}
	return nil
}

// mailReport also reports a command that was told to stop, so it outlives ctx.
func mailReport(ctx context.Context, flags *daemonFlags, report wire.Request) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportWithin)
	defer cancel()
	daemon, err := flags.agent()
	if err != nil {
		return err
	}
	defer daemon.Close()
	outcome, err := daemon.Create(ctx, report)
	for err == nil && outcome.Status == wire.StatusPending {
		outcome, err = daemon.Get(ctx, outcome.ID, 10*time.Second)
	}
	if err == nil && outcome.Status != wire.StatusSent {
		err = errors.New(outcome.Reason)
	}
	return err
}

// tail keeps the end of what two streams write to it.
type tail struct {
	mutex sync.Mutex
	text  []byte
	cut   bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = append(t.text, p...)
	if extra := len(t.text) - reportedBytes; extra > 0 {
		t.text, t.cut = t.text[extra:], true
	}
	return len(p), nil
}

// markdown is the last lines as a block of code. Indenting makes one that no output can close.
func (t *tail) markdown() string {
	text := strings.ToValidUTF8(string(t.text), "\ufffd")
	if t.cut { // half a credential would escape the mail's masking
		text = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	lines := strings.Split(strings.TrimRight(colours().ReplaceAllString(text, ""), "\r\n"), "\n")
	if len(lines) > reportedLines {
		lines = append([]string{"…"}, lines[len(lines)-reportedLines:]...)
	}
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = "    " + line[strings.LastIndexByte(line, '\r')+1:] // a progress bar shows its last state
	}
	return strings.Join(lines, "\n")
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })
