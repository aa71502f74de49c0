package mcp

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

type approvalArguments struct {
	Summary string    `json:"summary" jsonschema:"what you want to do, in one line; it is the subject of the mail"`
	Detail  string    `json:"detail,omitempty" jsonschema:"why, and what could go wrong"`
	Command string    `json:"command,omitempty" jsonschema:"the exact shell command, if there is one"`
	Paths   []string  `json:"paths,omitempty" jsonschema:"the files that would change"`
	Content string    `json:"content,omitempty" jsonschema:"their new text, or a diff"`
	Tool    string    `json:"tool,omitempty" jsonschema:"the tool that you would use; a reply of 'always' covers its later requests"`
	Kind    wire.Kind `json:"kind,omitempty" jsonschema:"command, file_change, permissions or elicitation; usually left out"`
}

type questionArguments struct {
	Question string `json:"question" jsonschema:"the question, in one line; never ask for a password or other secret"`
	Detail   string `json:"detail,omitempty" jsonschema:"what the person must know to answer, and any choices"`
}

// outcome is the part of an approval that a model needs.
type outcome struct {
	ID      string      `json:"id"`
	Allowed bool        `json:"allowed" jsonschema:"go ahead only if this is true"`
	Status  wire.Status `json:"status"`
	Via     wire.Via    `json:"via" jsonschema:"the cause of the outcome"`
	Reason  string      `json:"reason"`
	Note    string      `json:"note" jsonschema:"what the person typed"`
	Stop    bool        `json:"stop" jsonschema:"the person wants you to stop working altogether"`
}

func outcomeOf(a wire.Approval) outcome {
	return outcome{ID: a.ID, Allowed: a.Allowed, Status: a.Status, Via: a.Via, Reason: a.Reason, Note: a.Note, Stop: a.Stop}
}

func (s *server) addQuestions(protocol *sdk.Server) {
	sdk.AddTool(protocol, &sdk.Tool{
		Name:        "request_approval",
		Description: "Ask a person, by mail, for permission to do something, and wait for the reply, which may take long. Go ahead only if the result has allowed: true. Otherwise read reason and note, and do not try another way to the same end.",
	}, s.requestApproval)
	sdk.AddTool(protocol, &sdk.Tool{
		Name:        "ask_human",
		Description: "Ask a person a question by mail, and wait for the reply, which may take long. If status is answered, note holds their words. An answer is not a permission: use request_approval for that.",
	}, s.askHuman)
}

func (s *server) requestApproval(ctx context.Context, _ *sdk.CallToolRequest, in approvalArguments) (*sdk.CallToolResult, outcome, error) {
	summary, whole := adapt.Question(in.Summary)
	request := wire.Request{
		Summary: summary, Kind: in.Kind, Tool: cmp.Or(in.Tool, "request_approval"),
		Command: in.Command, Paths: in.Paths, Cwd: s.cwd, Content: in.Content,
	}
	switch {
	case in.Command != "":
		request.Kind = cmp.Or(in.Kind, wire.KindCommand)
	case len(in.Paths) > 0:
		request.Kind = cmp.Or(in.Kind, wire.KindFileChange)
	}
	return nil, outcomeOf(s.ask(ctx, adapt.Explain(request, whole, in.Detail))), nil
}

func (s *server) askHuman(ctx context.Context, _ *sdk.CallToolRequest, in questionArguments) (*sdk.CallToolResult, outcome, error) {
	summary, whole := adapt.Question(in.Question)
	detail := wire.Text(strings.TrimSpace(whole + "\n" + in.Detail))
	return nil, outcomeOf(s.ask(ctx, wire.Request{Summary: summary, Detail: detail, Kind: wire.KindUserInput, Cwd: s.cwd})), nil
}
