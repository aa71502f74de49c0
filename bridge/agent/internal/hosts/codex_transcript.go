package hosts

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/origin"
)

// codexRecord is a line of Codex's transcript. Each type of line has only some of the fields.
type codexRecord struct {
	Type    string `json:"type"`
	Payload struct {
		Type    string          `json:"type"`
		Cwd     string          `json:"cwd"`
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
		Item    struct {
			ID     string `json:"id"`
			Status string `json:"status"`
		} `json:"item"`
		Sandbox struct {
			Type string `json:"type"`
		} `json:"sandbox_policy"`
	} `json:"payload"`
}

// readCodexRecord gives the zero record for a line that is cut or of another shape.
func readCodexRecord(line []byte) (record codexRecord) {
	if json.Unmarshal(line, &record) != nil {
		return codexRecord{}
	}
	return record
}

func codexPrompt(line []byte) string {
	record := readCodexRecord(line)
	if record.Type != "response_item" || record.Payload.Role != "user" {
		return ""
	}
	if prompt := typed(record.Payload.Content); !strings.HasPrefix(prompt, "# AGENTS.md instructions") {
		return prompt
	}
	return ""
}

// codexRoot ignores the call's folder, which is the workdir that the model chose. The session's own opens
// the transcript. An ephemeral session has no transcript, but Codex starts each hook in the turn's folder.
func codexRoot(c Call) string {
	if file, _ := openTranscript(c.Transcript); file != nil {
		defer file.Close()
		line, _ := bufio.NewReader(io.LimitReader(file, NearEnd)).ReadBytes('\n')
		if record := readCodexRecord(line); record.Type == "session_meta" && record.Payload.Cwd != "" {
			return origin.Root(record.Payload.Cwd)
		}
	}
	folder, _ := os.Getwd()
	return origin.Root(folder)
}

// codexLeaves must look in the transcript before a tool, and there only for the word: a current model's call is JavaScript.
func codexLeaves(c Call) bool {
	call, _ := lastCodexRecord(c, NearEnd, `_call"`, func(r codexRecord) bool { return strings.HasSuffix(r.Payload.Type, "_call") })
	return c.Event == permissionRequest || bytes.Contains(call, []byte("require_escalated"))
}

// codexRetries looks for success, because a command that the sandbox stopped leaves no record of its own.
func codexRetries(c Call, id string) bool {
	_, turn := lastCodexRecord(c, FarBack, `"turn_context"`, func(r codexRecord) bool { return r.Type == "turn_context" })
	success, _ := lastCodexRecord(c, FarBack, id, func(r codexRecord) bool { return r.Payload.Item.ID == id && r.Payload.Item.Status == "completed" })
	return success == nil && slices.Contains([]string{"read-only", "workspace-write"}, turn.Payload.Sandbox.Type)
}

func lastCodexRecord(c Call, within int64, mark string, wanted func(codexRecord) bool) ([]byte, codexRecord) {
	line := lastLine(c.Transcript, within, mark, func(line []byte) bool { return wanted(readCodexRecord(line)) })
	return line, readCodexRecord(line)
}
