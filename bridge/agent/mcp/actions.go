package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	defaultRunSeconds = 120
	maxRunSeconds     = 3600
)

type commandArguments struct {
	Command string `json:"command" jsonschema:"a command line for sh"`
	Cwd     string `json:"cwd,omitempty" jsonschema:"the folder to run it in; by default the server's"`
	Seconds int    `json:"timeout_seconds,omitempty" jsonschema:"how long it may run once approved: 120 by default, 3600 at most"`
	Reason  string `json:"reason,omitempty" jsonschema:"why, for the person who is asked"`
}

type fileArguments struct {
	Path    string `json:"path" jsonschema:"the file to create or replace; missing folders are made"`
	Content string `json:"content" jsonschema:"its whole new text, up to 1 MiB"`
	Reason  string `json:"reason,omitempty" jsonschema:"why, for the person who is asked"`
}

// The handlers' "any" tells the SDK that they return text alone.
func (s *server) addActions(protocol *sdk.Server) {
	sdk.AddTool(protocol, &sdk.Tool{
		Name:        "run_command",
		Description: "Ask a person by mail for permission to run a shell command, and run it only if they agree. It gets no input, and what it leaves in the background is killed. Returns the exit status and up to 64 KiB of output.",
	}, s.runCommand)
	sdk.AddTool(protocol, &sdk.Tool{
		Name:        "write_file",
		Description: "Ask a person by mail for permission to write a file, and write it only if they agree.",
	}, s.writeFile)
}

func (s *server) runCommand(ctx context.Context, _ *sdk.CallToolRequest, in commandArguments) (*sdk.CallToolResult, any, error) {
	if strings.TrimSpace(in.Command) == "" {
		return nil, nil, errors.New("the command is empty")
	}
	if in.Seconds < 0 || in.Seconds > maxRunSeconds {
		return nil, nil, fmt.Errorf("timeout_seconds must be from 1 to %d", maxRunSeconds)
	}
	request := adapt.Explain(adapt.Command(in.Command, adapt.Absolute(s.cwd, in.Cwd)), in.Reason)
	request.Tool = "run_command"
	approval := s.ask(ctx, request)
	if !approval.Allowed {
		return nil, nil, errors.New("The command was not run. " + adapt.Refusal(approval))
	}
	output, err := run(ctx, request.Command, request.Cwd, time.Duration(cmp.Or(in.Seconds, defaultRunSeconds))*time.Second)
	if err != nil {
		return nil, nil, errors.New(remarked(approval, err.Error()+"\n"+output))
	}
	return text(remarked(approval, "exit status 0\n"+output)), nil, nil
}

func (s *server) writeFile(ctx context.Context, _ *sdk.CallToolRequest, in fileArguments) (*sdk.CallToolResult, any, error) {
	path := adapt.Absolute(s.cwd, in.Path)
	shown, err := s.writeRequest(path, in)
	if err != nil {
		return nil, nil, err
	}
	approval := s.ask(ctx, shown)
	if !approval.Allowed {
		return nil, nil, errors.New("The file was not written. " + adapt.Refusal(approval))
	}
	if err := s.writeAsShown(ctx, path, in, shown); err != nil {
		return nil, nil, errors.New(remarked(approval, err.Error()))
	}
	return text(remarked(approval, fmt.Sprintf("Wrote %d bytes to %s", len(in.Content), path))), nil, nil
}

// writeAsShown looks again first: an answer may take hours, and it covers only the change that was shown.
func (s *server) writeAsShown(ctx context.Context, path string, in fileArguments, shown wire.Request) error {
	now, err := s.writeRequest(path, in)
	if err != nil || now.Phrase.Code != shown.Phrase.Code || now.Content != shown.Content || !slices.Equal(now.Paths, shown.Paths) {
		return fmt.Errorf("%s changed while the request waited, and was not written: read it, then ask again", path)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(in.Content), 0o666)
}

// remarked puts the note of a yes before the result, where no command's output can pass for it.
func remarked(approval wire.Approval, result string) string {
	return strings.TrimPrefix(adapt.Remark(approval)+"\n\n"+result, "\n\n")
}

func (s *server) writeRequest(path string, in fileArguments) (wire.Request, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return wire.Request{}, fmt.Errorf("%s is not an ordinary file", path)
	}
	request := adapt.Explain(adapt.FileChanges(s.cwd, []adapt.Change{adapt.Write(s.cwd, path, in.Content)}), in.Reason)
	request.Tool = "write_file"
	return request, nil
}
