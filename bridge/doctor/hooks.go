package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/install"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// checkHooks looks for what hosts keep quiet about: a hook that is installed, but that they would not run or obey.
func (e *exam) checkHooks(ctx context.Context) {
	if e.Program == "" {
		return
	}
	installed := false
	for _, host := range install.Hosts() {
		report := install.Check(host, e.Program, ".")
		for _, fault := range report.Faults {
			e.found(host+" hook", Fail, fault.Problem, fault.Fix)
		}
		if report.File != "" && len(report.Faults) == 0 && e.daemonTakes(ctx, host, report.Timeouts) {
			e.ok(host+" hook", "on %s, in %s", strings.Join(report.Events, ", "), report.File)
		}
		for _, notice := range report.Notices {
			e.found(host+" hook", Warn, notice.Limit, notice.Advice)
		}
		installed = installed || report.File != ""
	}
	if !installed {
		e.skip("hooks", "no agent of this user has mayi's hook; 'mayi install HOST' adds it")
	}
}

// daemonTakes tries the hook's timeouts on the daemon, or on its settings while it is not running.
func (e *exam) daemonTakes(ctx context.Context, host string, timeouts []time.Duration) bool {
	for _, timeout := range timeouts {
		if why := e.refusal(ctx, timeout); why != "" {
			e.found(host+" hook", Fail, fmt.Sprintf("the daemon will refuse the hook's timeout of %s, so every call is denied: %s", timeout, why),
				"Install the hook with another --timeout, or widen the daemon's [limits].")
			return false
		}
	}
	return true
}

func (e *exam) refusal(ctx context.Context, timeout time.Duration) string {
	err := e.explain(ctx, wire.Request{Summary: "doctor", TimeoutSeconds: int(timeout.Seconds())})
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeInvalidRequest {
		return refusal.Error()
	}
	if err == nil || e.settings == nil {
		return ""
	}
	if limits := e.settings.Limits; timeout < limits.MinTimeout || timeout > limits.MaxTimeout {
		return fmt.Sprintf("its limits are %s and %s", limits.MinTimeout, limits.MaxTimeout)
	}
	return ""
}

func (e *exam) explain(ctx context.Context, request wire.Request) error {
	if e.Agent == nil {
		return errors.New("no agent key")
	}
	agent, err := e.Agent()
	if err != nil {
		return err
	}
	daemon, err := client.New(agent)
	if err != nil {
		return err
	}
	defer daemon.Close()
	_, err = daemon.Explain(ctx, request)
	return err
}
