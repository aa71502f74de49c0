package hosts

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/facts"
)

// Commands returns those that the end of the call's transcript shows to have run.
func (h *Host) Commands(c Call) *facts.Commands {
	const reach = 8 << 20
	ran := new(facts.Commands)
	file, size := openTranscript(c.Transcript)
	if file == nil {
		return ran
	}
	defer file.Close()
	lines := bufio.NewScanner(io.NewSectionReader(file, max(size-reach, 0), reach))
	for lines.Buffer(nil, reach+1); h.NoteCommands != nil && lines.Scan(); {
		h.NoteCommands(lines.Bytes(), ran)
	}
	return ran
}

// The readers below take what they can of a line: the same field has other types in other records.

// NoteClaudeCommands reads a line of Claude Code's transcript, or of its stream.
func NoteClaudeCommands(line []byte, ran *facts.Commands) {
	type result struct {
		Interrupted      bool
		BackgroundTaskID string
	}
	var record struct {
		Message struct {
			Content []struct {
				Type, ID, Name string
				Input          struct{ Command string }
				Answers        string `json:"tool_use_id"`
				IsError        bool   `json:"is_error"`
				Content        string
			}
		}
		InTranscript result `json:"toolUseResult"`
		InStream     result `json:"tool_use_result"`
	}
	if bytes.Contains(line, []byte(`"tool_use`)) {
		_ = json.Unmarshal(line, &record)
	}
	for _, block := range record.Message.Content {
		switch {
		case block.Type == "tool_use" && block.Name == "Bash":
			ran.Began(block.ID, block.Input.Command)
		case block.Type != "tool_result":
		case block.IsError && strings.HasPrefix(block.Content, "Exit code "):
			ran.Ended(block.Answers, facts.Failed)
		case block.IsError: // it was refused
		case record.InTranscript != result{} || record.InStream != result{}:
			ran.Ended(block.Answers, facts.Unseen)
		default:
			ran.Ended(block.Answers, facts.Passed)
		}
	}
}

func noteCodexCommands(line []byte, ran *facts.Commands) {
	var record struct {
		Payload struct {
			Item struct {
				Type, ID string
				// Command is a shell, its option and the script.
				Command  []string
				ExitCode *int `json:"exit_code"`
			}
		}
	}
	if bytes.Contains(line, []byte(`"CommandExecution"`)) {
		_ = json.Unmarshal(line, &record)
	}
	if item := record.Payload.Item; item.Type == "CommandExecution" && len(item.Command) > 0 && item.ExitCode != nil {
		ran.Began(item.ID, item.Command[len(item.Command)-1])
		ran.Ended(item.ID, facts.ResultOf(*item.ExitCode))
	}
}

func noteGeminiCommands(line []byte, ran *facts.Commands) {
	var record struct {
		ToolCalls []struct {
			ID, Name, Status string
			Args             struct {
				Command    string
				Background bool `json:"is_background"`
			}
			Result []struct {
				FunctionResponse struct{ Response struct{ Output string } }
			}
		}
	}
	if bytes.Contains(line, []byte(`"run_shell_command"`)) {
		_ = json.Unmarshal(line, &record)
	}
	for _, call := range record.ToolCalls {
		if call.Name != "run_shell_command" || call.Status != "success" || len(call.Result) == 0 {
			continue
		}
		ran.Began(call.ID, call.Args.Command)
		switch output := call.Result[0].FunctionResponse.Response.Output; {
		case strings.Contains(output, "\nExit Code: ") || strings.Contains(output, "\nSignal: "): // it names none that is zero
			ran.Ended(call.ID, facts.Failed)
		case call.Args.Background || !strings.Contains(output, "\nProcess Group PGID: "):
			ran.Ended(call.ID, facts.Unseen)
		default:
			ran.Ended(call.ID, facts.Passed)
		}
	}
}

func noteCopilotCommands(line []byte, ran *facts.Commands) {
	var record struct {
		Type string
		Data struct {
			ToolCallID, ToolName string
			Arguments            struct{ Command string }
			Success              bool
			ShellExecution       struct{ ExitCode *int }
		}
	}
	if bytes.Contains(line, []byte(`"tool.execution_`)) {
		_ = json.Unmarshal(line, &record)
	}
	switch data := record.Data; {
	case record.Type == "tool.execution_start" && data.ToolName == "bash":
		ran.Began(data.ToolCallID, data.Arguments.Command)
	case data.ShellExecution.ExitCode != nil:
		ran.Ended(data.ToolCallID, facts.ResultOf(*data.ShellExecution.ExitCode))
	case data.Success:
		ran.Ended(data.ToolCallID, facts.Unseen)
	}
}
