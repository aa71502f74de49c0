// Package codex answers the approval requests of `codex app-server` by mail,
// either between it and another client ([Proxy]) or as its only client ([Driver]).
package codex

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/driver/relay"
	"github.com/mayi/mayi/bridge/agent/install"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	title = "Codex"
	// The one policy that asks about every command and patch, and the one reviewer that is not a model.
	policy   = "untrusted"
	reviewer = "user"
)

// Driver runs Codex in the sandbox that lets it write in its folder.
var Driver = Setup{Sandbox: "workspace-write"}.Driver()

// Setup says how Codex is run.
type Setup struct {
	// Sandbox is "read-only", "workspace-write" or "danger-full-access".
	Sandbox string
	// HookOptional is for Windows, and for a server of the user's choice, which need not be able to list its hooks.
	// If mayi's is not loaded, only what the server asks about is judged.
	HookOptional bool
}

// Driver runs Codex so.
func (s Setup) Driver() *driver.Driver {
	return &driver.Driver{
		Name: "codex", Title: title, Command: []string{"codex", "app-server"}, Open: s.open, CanConfine: canConfine,
		// Codex's shared server would keep the thread after the person has left, and no reply could resume it.
		Interactive: func(id string) []string { return []string{"codex", "resume", "--no-daemon", id} },
	}
}

// threadParams serve thread/start and thread/resume. Codex remembers none of them. The folder is left
// to be the server's own: a repository that is named here, Codex marks as trusted in the user's settings.
type threadParams struct {
	Thread       string       `json:"threadId,omitempty"`
	ExcludeTurns bool         `json:"excludeTurns,omitempty"`
	Policy       string       `json:"approvalPolicy"`
	Reviewer     string       `json:"approvalsReviewer"`
	Sandbox      string       `json:"sandbox"`
	Config       threadConfig `json:"config"`
}

// threadConfig wins over the user's and the project's settings, and changes neither.
type threadConfig struct {
	*install.CodexHook
	// Terminal stays off: what is typed into an approved terminal would run unasked.
	Terminal bool `json:"features.unified_exec_tty"`
	// RetriesForEver stays off, so that an endpoint which cannot be reached ends the turn, and is reported.
	RetriesForEver bool `json:"features.unbounded_connection_retries"`
	// WebSearch runs at the provider, where no hook sees it. So it is "disabled" unless a search would pass unasked.
	WebSearch string `json:"web_search,omitempty"`
}

func (s Setup) open(ctx context.Context, run *driver.Run) (driver.Agent, error) {
	process, err := run.Start(run.Command, gitVariables(run)...)
	if err != nil {
		return nil, err
	}
	a := &agent{run: run, server: rpc.NewPeer(process, ""), ended: make(chan error, 1)}
	a.gate = newGate(run.Life, a.server, a)
	go a.serve()
	gate, err := relay.Listen(run, a.answerHook)
	if err != nil {
		return nil, err
	}
	if run.Sandbox != nil {
		s.Sandbox, s.HookOptional = noSandbox, false
	}
	var config threadConfig
	if search, _ := adapt.ToolCall("web_search", nil, run.Dir); run.Explain(ctx, search).Status != wire.StatusApproved {
		config.WebSearch = "disabled"
	}
	entry, err := gate.Entry(&hosts.Codex)
	if err == nil {
		config.CodexHook = new(install.CodexHookForRun(entry))
	} else if !s.HookOptional {
		return nil, err
	}
	if err := a.initialize(ctx, run.Version); err != nil {
		return nil, err
	}
	if err := a.openThread(ctx, threadParams{
		Thread: run.Resume, ExcludeTurns: run.Resume != "", Policy: policy, Reviewer: reviewer, Sandbox: s.Sandbox, Config: config,
	}); err != nil {
		return nil, err
	}
	if s.HookOptional {
		return a, nil
	}
	return a, a.checkHook(ctx, entry.Command)
}

func (a *agent) initialize(ctx context.Context, version string) error {
	var hello struct {
		Client struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"clientInfo"`
		Capabilities struct {
			Experimental bool `json:"experimentalApi"`
		} `json:"capabilities"`
	}
	hello.Client.Name, hello.Client.Version = "mayi", version
	hello.Capabilities.Experimental = true // for holding the model while a hook waits
	if err := a.server.Call(ctx, "initialize", hello, nil); err != nil {
		return err
	}
	a.server.Notify("initialized")
	return nil
}

func (a *agent) openThread(ctx context.Context, params threadParams) error {
	method := "thread/start"
	if params.Thread != "" {
		method = "thread/resume"
	}
	opened := struct {
		Thread                            struct{ ID string }
		ApprovalPolicy, ApprovalsReviewer string
	}{ApprovalPolicy: policy, ApprovalsReviewer: reviewer}
	switch err := a.server.Call(ctx, method, params, &opened); {
	case rpc.Refused(err) && strings.Contains(err.Error(), "no rollout found"):
		return fmt.Errorf("%w: %w", driver.ErrForgotten, err)
	case rpc.Refused(err) && strings.Contains(err.Error(), policy):
		return fmt.Errorf("the app-server refuses the policy %q, without which Codex acts unasked; use 'mayi install codex' and 'codex exec' instead: %w", policy, err)
	case err != nil:
		return err
	case opened.ApprovalPolicy != policy || opened.ApprovalsReviewer != reviewer:
		return fmt.Errorf("the app-server did not take the policy %q with the reviewer %q, so it would act unasked", policy, reviewer)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.thread = opened.Thread.ID
	return nil
}

// checkHook is needed because Codex skips a hook without a word.
func (a *agent) checkHook(ctx context.Context, command string) error {
	type listedHook struct {
		Command, TrustStatus string
		Enabled              bool
	}
	var listed struct {
		Data []struct{ Hooks []listedHook }
	}
	if err := a.server.Call(ctx, "hooks/list", turnParams{Thread: a.ID()}, &listed); err != nil {
		return fmt.Errorf("checking that Codex has loaded mayi's hook: %w", err)
	}
	if len(listed.Data) == 0 || !slices.Contains(listed.Data[0].Hooks, listedHook{command, "trusted", true}) {
		return errors.New("mayi's hook was not loaded, so Codex would run some tools unasked; its managed settings may forbid hooks")
	}
	return nil
}
