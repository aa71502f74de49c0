package rig

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/config"
)

// Every daemon knows these keys, each under its own text as its name.
const (
	AgentKey  = "agent" // workspace tier, as is OtherKey
	OtherKey  = "other"
	PlanKey   = "plan"
	FullKey   = "full"
	AdminKey  = "admin"
	ViewerKey = "viewer"
)

// Setup is a daemon's settings, as pieces of TOML.
type Setup struct {
	Mail Mail
	// Top stands at the top level. If it is empty, Alice is the approver.
	Top string
	// InMail and InLimits are added to those tables. The shortest timeout is a second.
	InMail, InLimits string
	// Tables comes last: [store], [[rules]] and the like.
	Tables string
}

// Daemon is a mayi daemon in a folder of its own. It keeps its address through restarts.
type Daemon struct {
	*Process
	Setup
	Dir, Address, URL string
	t                 T
}

// Start returns a daemon that has read its inbox.
func Start(t T, setup Setup) *Daemon {
	t.Helper()
	d := Prepare(t, setup)
	d.Up()
	d.AwaitReady()
	return d
}

// Prepare writes a daemon's files, and starts nothing.
func Prepare(t T, setup Setup) *Daemon {
	t.Helper()
	d := &Daemon{Setup: setup, Dir: t.TempDir(), Address: FreeAddress(t), t: t}
	d.URL = "http://" + d.Address
	d.WriteConfig()
	Must(t, os.WriteFile(filepath.Join(d.Dir, config.AdminKeyFile), []byte(AdminKey+"\n"), 0o600))
	return d
}

// ConfigPath is the settings file.
func (d *Daemon) ConfigPath() string { return filepath.Join(d.Dir, "mayi.toml") }

// DataDir is the data folder.
func (d *Daemon) DataDir() string { return filepath.Join(d.Dir, "data") }

// WriteConfig writes the settings file again, from Setup.
func (d *Daemon) WriteConfig() {
	d.t.Helper()
	account := d.Mail.Account(Bridge)
	var text strings.Builder
	fmt.Fprintf(&text, "listen = %q\n%s\n", d.Address, cmp.Or(d.Top, fmt.Sprintf("approvers = [%q]", Alice)))
	fmt.Fprintf(&text, "[mail]\naddress = %q\npassword = %q\nsmtp = %q\nimap = %q\nca_file = %q\n%s\n",
		Bridge, account.Password.Reveal(), account.SMTP.URL("smtp"), account.IMAP.URL("imap"), account.CAFile, d.InMail)
	fmt.Fprintf(&text, "[limits]\nmin_timeout = \"1s\"\n%s\n", d.InLimits)
	for _, key := range [][2]string{
		{AgentKey, `tier = "workspace"`}, {OtherKey, `tier = "workspace"`}, {PlanKey, `tier = "plan"`}, {FullKey, `tier = "full"`}, {AdminKey, `role = "admin"`},
		{ViewerKey, `role = "viewer"`},
	} {
		fmt.Fprintf(&text, "[[keys]]\nname = %q\n%s\nsha256 = %q\n", key[0], key[1], config.HashKey(key[0]))
	}
	Must(d.t, os.WriteFile(d.ConfigPath(), []byte(text.String()+d.Tables+"\n"), 0o600))
}

// Up starts the process, and waits until it serves.
func (d *Daemon) Up() {
	d.t.Helper()
	d.UpAs(Command(d.t, "serve", "--config", d.ConfigPath()))
}

// UpAs is Up with a command of the caller's making.
func (d *Daemon) UpAs(serve *exec.Cmd) {
	d.t.Helper()
	process := Launch(d.t, serve)
	d.Process = process
	d.t.Cleanup(func() {
		if log := process.Stderr(); d.t.Failed() {
			d.t.Logf("the log of the daemon at %s ends:\n%s", d.Address, log[max(0, len(log)-4000):])
		}
	})
	Eventually(d.t, "the daemon to serve", func() bool {
		if process.Exited() {
			d.t.Fatalf("the daemon did not start: %s", process.Stderr())
		}
		return strings.Contains(process.Stderr(), "serving")
	})
}

// Probe returns the status of a GET without a key, or 0 if there is no answer.
func (d *Daemon) Probe(path string) int {
	response, err := (&http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}).Get(d.URL + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// AwaitReady waits for /readyz.
func (d *Daemon) AwaitReady() {
	d.t.Helper()
	Eventually(d.t, "the daemon to be ready", func() bool { return d.Probe("/readyz") == http.StatusOK })
}

// Stop drains the daemon, which must exit cleanly.
func (d *Daemon) Stop() {
	d.t.Helper()
	d.Signal(syscall.SIGTERM)
	if result := d.Wait(); result.Code != 0 {
		d.t.Fatalf("the daemon exited with %d: %s", result.Code, result.Stderr)
	}
}

// Client returns a Go client with that key.
func (d *Daemon) Client(key string) *client.Client {
	d.t.Helper()
	c, err := client.New(client.Config{URL: d.URL, Key: key})
	Must(d.t, err)
	d.t.Cleanup(c.Close)
	return c
}

// As returns a mayi command that finds this daemon, and that key, in its environment.
func (d *Daemon) As(key string, args ...string) *exec.Cmd {
	cmd := Command(d.t, args...)
	cmd.Env = append(cmd.Env, "MAYI_URL="+d.URL, "MAYI_KEY="+key)
	return cmd
}

// Admin runs a mayi command as the operator would, with nothing but the settings file.
func (d *Daemon) Admin(args ...string) Result {
	d.t.Helper()
	return Run(d.t, Command(d.t, append(args, "--config", d.ConfigPath())...), "")
}
