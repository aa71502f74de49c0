package hook

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// These are the failures that cannot be brought about from outside the process, or not quickly.

const aCall = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"make"}}`

func wantDenial(t *testing.T, response Response, reason string) {
	t.Helper()
	if response.ExitCode != 2 || !strings.Contains(response.Stderr, reason) || !strings.Contains(string(response.Stdout), `"permissionDecision":"deny"`) {
		t.Errorf("exit %d, stdout %s, stderr %s", response.ExitCode, response.Stdout, response.Stderr)
	}
}

func TestAPanicDenies(t *testing.T) {
	options := Options{Host: "claude", Connect: func() (*client.Client, error) { panic("boom") }}
	wantDenial(t, Answer(t.Context(), strings.NewReader(aCall), options), "boom")
}

func TestAHangDeniesBeforeTheHostGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := Options{Host: "claude", Base: wire.Request{TimeoutSeconds: 540}, Connect: func() (*client.Client, error) {
			<-t.Context().Done()
			return nil, t.Context().Err()
		}}
		start := time.Now()
		wantDenial(t, Answer(t.Context(), strings.NewReader(aCall), options), "deadline")
		if took := time.Since(start); took < 540*time.Second || took > 540*time.Second+Overrun {
			t.Errorf("it took %s", took)
		}
	})
}

func TestInputThatNeverEndsDenies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, host := io.Pipe()
		defer host.Close()
		wantDenial(t, Answer(t.Context(), stdin, Options{Host: "claude"}), "did not end")
	})
}

func TestInputPastTheLimitDenies(t *testing.T) {
	wantDenial(t, Answer(t.Context(), strings.NewReader(aCall+strings.Repeat(" ", maxInput)), Options{Host: "claude"}), "32 MiB")
}

func TestAnUnclearPathIsNotBlamedOnTheSetUp(t *testing.T) {
	const write = `{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"~/a","content":""}}`
	response := Answer(t.Context(), strings.NewReader(write), Options{Host: "claude", Ask: func(context.Context, wire.Request) wire.Approval {
		return wire.Approval{Allowed: true}
	}})
	if wantDenial(t, response, "give the plain, absolute path"); strings.Contains(response.Stderr, "doctor") {
		t.Errorf("stderr %s", response.Stderr)
	}
}

func TestAServersToolNamedAsAPatchGetsNoPath(t *testing.T) {
	c := hosts.Call{Event: "PermissionRequest", Tool: "apply_patch", Input: []byte(`{"command":"*** Add File: a.md"}`), MCPServer: new(json.RawMessage)}
	codex, _ := hosts.Named("codex")
	if request, err := codex.Request(c); err != nil || len(request.Paths) > 0 {
		t.Errorf("paths %q, error %v", request.Paths, err)
	}
}

func TestAnInstalledHookStandsBackOnlyFromTheHeldConversation(t *testing.T) {
	held := filepath.Join(t.TempDir(), "held")
	if err := os.WriteFile(held, []byte("ours\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("MAYI_HELD", held)
	answer := func(session string, options Options) Response {
		return Answer(t.Context(), strings.NewReader(`{"session_id":"`+session+`",`+aCall[1:]), options)
	}
	installed := Options{Host: "claude", Connect: func() (*client.Client, error) { return nil, errors.New("it got this far") }}
	if response := answer("ours", installed); response.Stdout != nil || response.ExitCode != 0 {
		t.Errorf("the hook had an opinion: %+v", response)
	}
	wantDenial(t, answer("nested", installed), "it got this far")
	holder := Options{Host: "claude", Ask: func(context.Context, wire.Request) wire.Approval { return wire.Approval{Reason: "the holder's no"} }}
	wantDenial(t, answer("ours", holder), "the holder's no")
}

func TestAFailureIsReportedThoughTheHostEndsItsHooks(t *testing.T) {
	ctx, signal := context.WithCancel(t.Context())
	defer signal()
	reported := false
	ask := func(ctx context.Context, request wire.Request) wire.Approval {
		signal()
		reported = request.NoReply && ctx.Err() == nil
		return wire.Approval{Status: wire.StatusSent}
	}
	Answer(ctx, strings.NewReader(`{"hook_event_name":"StopFailure","cwd":"/repo","last_assistant_message":"429"}`), Options{Host: "claude", Ask: ask})
	if !reported {
		t.Error("the report was withdrawn")
	}
}
