// Package doctor tries each thing that mayi depends on, and says how to fix what fails.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

// Status is how a check came out.
type Status string

// Only Fail makes the whole examination fail.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Finding is one result of a check. Its text may quote a server or a mail.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Fix goes with every Fail and Warn.
	Fix string `json:"fix,omitempty"`
}

// Options says what to examine.
type Options struct {
	ConfigPath string
	// ConfigNamed says that the path is not merely the default, so the file must exist.
	ConfigNamed bool
	// ClientPath is the agents' client file, which need not exist.
	ClientPath string
	// Program is the running mayi, and Version its version. With no Program, agents and the runner are not checked.
	Program, Version string
	// Agent says how this user's agents reach the daemon. It is nil if the user has no agent key.
	Agent func() (client.Config, error)
	// Packaged says that this user is the package's, which runs the daemon and no agent.
	Packaged bool

	// Reply asks for a round trip with an approver: ReplyFrom, or else the first.
	Reply     bool
	ReplyFrom string
	// SelfWait and ReplyWait bound the waits for mail.
	SelfWait, ReplyWait time.Duration
	// LookupTXT replaces the system's resolver.
	LookupTXT func(ctx context.Context, name string) ([]string, error)

	// Found gets each finding as it is made, and Waiting says why the next may take a while.
	Found   func(Finding)
	Waiting func(why string)
}

// exam is one run of the checks.
type exam struct {
	Options
	settings *config.Config // nil unless they load
	failed   bool
}

// Run makes every check, and reports whether none failed.
func Run(ctx context.Context, options Options) (healthy bool) {
	e := &exam{Options: options}
	// To add a check, add its method here. It may run where there are no settings, as on an agent's host.
	for _, check := range []func(context.Context){
		e.checkSettings,
		e.checkFiles,
		e.checkUsers,
		e.checkHooks,
		e.checkStore,
		e.checkDaemon,
		e.checkRunner,
		e.checkMail,
	} {
		check(ctx)
	}
	return !e.failed
}

func (e *exam) found(check string, status Status, detail, fix string) {
	e.failed = e.failed || status == Fail
	e.Found(Finding{Check: check, Status: status, Detail: detail, Fix: fix})
}

func (e *exam) ok(check, format string, args ...any) {
	e.found(check, OK, fmt.Sprintf(format, args...), "")
}

func (e *exam) skip(check, why string) { e.found(check, Skip, why, "") }

func (e *exam) checkSettings(context.Context) {
	settings, err := config.Load(e.ConfigPath)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case missing && !e.ConfigNamed && e.Agent != nil:
		e.skip("config", "this user has an agent key and no daemon settings, so the mailbox is not checked")
	case missing:
		e.found("config", Fail, e.ConfigPath+" does not exist", "Run 'mayi init ADDRESS', or name the settings with --config.")
	case errors.Is(err, fs.ErrPermission):
		e.found("config", Fail, err.Error(), "Run doctor as the daemon's user.")
	case err != nil:
		e.found("config", Fail, err.Error(), "Correct each fault; 'mayi config check' checks the file again.")
	default:
		e.settings = settings
		e.ok("config", "%s is valid", e.ConfigPath)
		for _, warning := range grants.Warnings(settings) {
			if !strings.Contains(warning, ": chmod ") { // checkFiles has more to say of those.
				e.found("config", Warn, warning, "Edit the file, unless that is what you meant.")
			}
		}
	}
}
