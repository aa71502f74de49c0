package rig

import (
	"os"
	"os/exec"
	"strings"
	"time"
)

// Process is a running command.
type Process struct {
	t              T
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Command returns mayi with those arguments, in a scratch home and an otherwise bare environment.
func Command(t T, args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "AppData=" + cmd.Dir}
	for _, name := range []string{"PATH", "TMPDIR", "SystemRoot"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// Launch starts a command, capturing the streams that are not already set. It is killed when the test ends.
func Launch(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	cmd.WaitDelay = time.Second
	Must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Wait reports the exit code
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

// Run runs a command to its end, with stdin as its input.
func Run(t T, cmd *exec.Cmd, stdin string) Result {
	t.Helper()
	cmd.Stdin = strings.NewReader(stdin)
	return Launch(t, cmd).Wait()
}

// Wait waits for the end of the process.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%v does not end; it said:\n%s%s", p.cmd.Args, p.Stdout(), p.Stderr())
	}
	return Result{p.cmd.ProcessState.ExitCode(), p.Stdout(), p.Stderr()}
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	Must(p.t, p.cmd.Process.Signal(signal))
}

// Kill ends the process at once, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// Pid is the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Stdout is what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is what the process has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }
