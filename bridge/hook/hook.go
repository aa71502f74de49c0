// Package hook answers the before-tool and PermissionRequest hooks of Claude
// Code, Codex, Gemini CLI and ZCode.
//
// These hosts run the tool when a hook crashes, times out or prints a stray
// line. So every way through this package ends in a whole Reply, in time.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// overtime is how long past the request's timeout the client may take to learn the outcome.
	overtime = 12 * time.Second
	// windDown is how long it then has to withdraw the request.
	windDown = 5 * time.Second
	// Overrun is the most that Answer takes beyond the request's timeout. The
	// host's own timeout must leave room for it.
	Overrun = inputWithin + overtime + windDown
)

// Options say who calls the hook and whom it asks.
type Options struct {
	// Host is "claude", "codex", "gemini" or "zcode".
	Host string
	// Base gives every request its tier, labels and timeout, which must be set.
	// A session named here replaces the host's, and means that nobody sits at the host's own prompt.
	Base wire.Request
	// Connect is called only if the daemon has to be asked.
	Connect func() (*client.Client, error)
}

// Reply is what the process must print, and nothing else, and how it must exit.
type Reply struct {
	Stdout   []byte
	Stderr   string
	ExitCode int
}

// Answer reads one call from stdin and decides it. When ctx ends, the request is withdrawn and the call denied.
func Answer(ctx context.Context, stdin io.Reader, options Options) Reply {
	call, err := readCall(ctx, stdin)
	speech := dialect{host: options.Host, event: call.Event}
	if err == nil {
		err = errors.Join(speech.check(), call.check())
	}
	if err != nil {
		return speech.deny(fault(err))
	}
	if call.Event != permissionRequest && call.readOnly(options.Host) {
		return Reply{}
	}
	approval := decide(ctx, call, options)
	switch {
	case approval.Allowed:
		return speech.allow()
	case call.Event == permissionRequest && approval.Via == wire.ViaTransport && options.Base.SessionID == "":
		// The host then asks whoever is at its own prompt, and refuses if it has none.
		return Reply{Stderr: "mayi has no opinion. " + approval.Reason}
	default:
		return speech.deny(approval)
	}
}

// Reject denies the call on stdin because the hook itself was started wrongly.
func Reject(ctx context.Context, stdin io.Reader, host string, cause error) Reply {
	call, _ := readCall(ctx, stdin) // without the event's name, the denial takes the before-tool form
	return dialect{host: host, event: call.Event}.deny(fault(cause))
}

func fault(cause error) wire.Approval {
	return adapt.Refuse(fmt.Sprintf("Nobody was asked, because the hook failed: %v. Tell the user; `mayi doctor` checks the set-up.", cause))
}

// decide returns in time whatever ask does: it may panic, or hang on a dead file system.
func decide(ctx context.Context, call call, options Options) wire.Approval {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(options.Base.TimeoutSeconds)*time.Second+overtime)
	defer cancel()
	outcome := make(chan wire.Approval, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				outcome <- fault(fmt.Errorf("panic: %v", cause))
			}
		}()
		outcome <- ask(ctx, call, options)
	}()
	select {
	case approval := <-outcome:
		return approval
	case <-ctx.Done():
	}
	select {
	case <-outcome:
	case <-time.After(windDown):
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return wire.Approval{Via: wire.ViaTransport, Reason: "The daemon gave no outcome by the deadline. Nobody refused; ask again."}
	}
	return wire.Approval{Via: wire.ViaCancelled, Reason: "The hook was told to stop, and withdrew its request."}
}

func ask(ctx context.Context, call call, options Options) wire.Approval {
	request, err := call.request()
	if _, ok := errors.AsType[unshowable](err); ok {
		return adapt.Refuse("Nobody was asked: " + err.Error())
	} else if err != nil {
		return fault(err)
	}
	daemon, err := options.Connect()
	if err != nil {
		return fault(err)
	}
	defer daemon.Close()
	return adapt.Ask(ctx, daemon, options.Base, request)
}
