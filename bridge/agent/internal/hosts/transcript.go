package hosts

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Hosts write their transcripts a moment late, so the first call of a run may come before its prompt is there.
const (
	newFor      = 2 * time.Second
	awaitPrompt = 400 * time.Millisecond
)

// Goal returns the latest prompt that the user typed, if it stands within the last reach bytes of the transcript.
func (h *Host) Goal(c Call, reach int64) string {
	for began := time.Now(); ; time.Sleep(awaitPrompt / 20) {
		goal := h.readGoal(c.Transcript, reach)
		if goal != "" || h.Prompt == nil || !c.hasJustBegun() || time.Since(began) > awaitPrompt {
			return goal
		}
	}
}

func (c Call) hasJustBegun() bool {
	if c.Session == "" || !strings.Contains(c.Transcript, c.Session) {
		return false
	}
	if info, err := os.Stat(c.Transcript); err == nil {
		return info.Size() < 4<<10 && time.Since(info.ModTime()) < newFor
	}
	folder, err := os.Stat(filepath.Dir(c.Transcript))
	return err == nil && time.Since(folder.ModTime()) < newFor
}

func (h *Host) readGoal(transcript string, reach int64) string {
	info, err := os.Stat(transcript)
	if h.Prompt == nil || err != nil || !info.Mode().IsRegular() { // reading a pipe would hang
		return ""
	}
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	// The prompt is mostly near the end, so each round reads eight times as far back.
	for size := int64(64 << 10); ; size *= 8 {
		tail := make([]byte, min(size, reach, info.Size()))
		if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
			return ""
		}
		if goal := h.lastPrompt(tail); goal != "" || int64(len(tail)) == min(reach, info.Size()) {
			return goal
		}
	}
}

// lastPrompt may be given text that starts within a line. That line is no JSON, and so no prompt.
func (h *Host) lastPrompt(text []byte) string {
	for _, line := range slices.Backward(bytes.Split(text, []byte("\n"))) {
		if !bytes.Contains(line, []byte(h.PromptMark)) {
			continue
		}
		if prompt := h.Prompt(line); prompt != "" {
			return prompt
		}
	}
	return ""
}

// typed is a message's content, which is a string or a list of blocks, without what the host
// added. Hosts wrap their additions in a tag, as in <environment_context> or <system-reminder>.
func typed(content json.RawMessage) string {
	type block struct {
		Text string `json:"text"`
	}
	blocks := make([]block, 1)
	if json.Unmarshal(content, &blocks[0].Text) != nil && json.Unmarshal(content, &blocks) != nil {
		return ""
	}
	var texts []string
	for _, block := range blocks {
		if text := strings.TrimSpace(block.Text); text != "" && !isWrapped(text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func isWrapped(text string) bool {
	return strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">") && strings.Contains(text, "</")
}
