package acp

import (
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
)

// SessionUpdate collects the agent's words, and what it tells of each call before it asks.
func (s *session) SessionUpdate(_ context.Context, news sdk.SessionNotification) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch update := news.Update; {
	case update.AgentMessageChunk != nil && update.AgentMessageChunk.Content.Text != nil && news.SessionId == s.id:
		s.saying.WriteString(update.AgentMessageChunk.Content.Text.Text)
	case update.ToolCall != nil:
		s.endMessage()
		s.calls[update.ToolCall.ToolCallId] = announced(update.ToolCall)
	case update.ToolCallUpdate != nil:
		u := update.ToolCallUpdate
		if status, _ := u.Status.Value(); status == sdk.ToolCallStatusCompleted || status == sdk.ToolCallStatusFailed {
			delete(s.calls, u.ToolCallId)
			break
		}
		s.calls[u.ToolCallId] = s.calls[u.ToolCallId].with(sdk.ToolCallUpdate{
			Kind: u.Kind, Title: u.Title, RawInput: u.RawInput, Content: u.Content, Locations: u.Locations,
		})
	}
	return nil
}

// RequestPermission only ever chooses "once": an agent's "always" may reach the whole project or user, and would bypass mayi from then on.
func (s *session) RequestPermission(ctx context.Context, asked sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error) {
	s.asking.Add(1)
	defer s.asking.Done()
	s.mu.Lock()
	s.endMessage()
	call, agentName := s.calls[asked.ToolCall.ToolCallId].with(asked.ToolCall), s.agentName
	s.mu.Unlock()

	cancelled := sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
	choose := func(kind sdk.PermissionOptionKind) (sdk.RequestPermissionResponse, bool) {
		i := slices.IndexFunc(asked.Options, func(option sdk.PermissionOption) bool { return option.Kind == kind })
		if i < 0 {
			return cancelled, false
		}
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(asked.Options[i].OptionId)}, true
	}
	yes, canAllow := choose(sdk.PermissionOptionKindAllowOnce)
	no, _ := choose(sdk.PermissionOptionKindRejectOnce)
	request := call.request(agentName, s.Cwd)
	if !canAllow {
		s.Report(adapt.Name(request) + ": declined. The agent offers no way to allow it just once.")
		return no, nil
	}
	request.DropsNote, request.DropsReason = true, true // an answer has no field for words
	switch approval := s.ask(ctx, request); {
	case approval.Allowed:
		return yes, nil
	case approval.Stop:
		s.mu.Lock()
		s.stopped = true
		s.mu.Unlock()
		_ = s.connection.Cancel(ctx, sdk.CancelNotification{SessionId: asked.SessionId}) // the daemon denies whatever it asks next
		return cancelled, nil
	}
	return no, nil
}

// unsupported refuses what mayi does not offer an agent: files, terminals and forms.
type unsupported struct{}

func refuse[Response any](method string) (none Response, err error) {
	return none, sdk.NewMethodNotFound(method)
}

func (unsupported) CreateElicitation(context.Context, sdk.CreateElicitationRequest) (sdk.CreateElicitationResponse, error) {
	return refuse[sdk.CreateElicitationResponse]("elicitation/create")
}

func (unsupported) ReadTextFile(context.Context, sdk.ReadTextFileRequest) (sdk.ReadTextFileResponse, error) {
	return refuse[sdk.ReadTextFileResponse]("fs/read_text_file")
}

func (unsupported) WriteTextFile(context.Context, sdk.WriteTextFileRequest) (sdk.WriteTextFileResponse, error) {
	return refuse[sdk.WriteTextFileResponse]("fs/write_text_file")
}

func (unsupported) CreateTerminal(context.Context, sdk.CreateTerminalRequest) (sdk.CreateTerminalResponse, error) {
	return refuse[sdk.CreateTerminalResponse]("terminal/create")
}

func (unsupported) KillTerminal(context.Context, sdk.KillTerminalRequest) (sdk.KillTerminalResponse, error) {
	return refuse[sdk.KillTerminalResponse]("terminal/kill")
}

func (unsupported) TerminalOutput(context.Context, sdk.TerminalOutputRequest) (sdk.TerminalOutputResponse, error) {
	return refuse[sdk.TerminalOutputResponse]("terminal/output")
}

func (unsupported) ReleaseTerminal(context.Context, sdk.ReleaseTerminalRequest) (sdk.ReleaseTerminalResponse, error) {
	return refuse[sdk.ReleaseTerminalResponse]("terminal/release")
}

func (unsupported) WaitForTerminalExit(context.Context, sdk.WaitForTerminalExitRequest) (sdk.WaitForTerminalExitResponse, error) {
	return refuse[sdk.WaitForTerminalExitResponse]("terminal/wait_for_exit")
}

func (unsupported) CompleteElicitation(context.Context, sdk.CompleteElicitationNotification) error {
	return nil
}
