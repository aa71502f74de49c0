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

// How far back a transcript is read, in bytes. Before every call the look must be cheap.
const (
	NearEnd = 512 << 10
	FarBack = 32 << 20
)

// Goal returns the latest prompt that the user typed, if it stands within so many bytes of the transcript's end.
func (h *Host) Goal(c Call, within int64) string {
	if h.Prompt == nil {
		return ""
	}
	for began := time.Now(); ; time.Sleep(awaitPrompt / 20) {
		goal := h.Prompt(lastLine(c.Transcript, within, h.PromptMark, func(line []byte) bool { return h.Prompt(line) != "" }))
		if goal != "" || !c.hasJustBegun() || time.Since(began) > awaitPrompt {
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

// Woken reports whether one of the call's background commands has ended.
func (c Call) Woken() bool {
	return slices.ContainsFunc(c.Wakers, func(mark string) bool {
		return lastLine(c.Transcript, firstLook, mark, func([]byte) bool { return true }) != nil
	})
}

// openTranscript returns nil for anything but an ordinary file. Reading a pipe would hang.
func openTranscript(path string) (_ *os.File, size int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	file, _ := os.Open(path)
	return file, info.Size()
}

const firstLook = 64 << 10

// lastLine returns the last line with mark that is wanted, or nil. The first line that it tries may lack its start.
func lastLine(transcript string, within int64, mark string, wanted func(line []byte) bool) []byte {
	file, size := openTranscript(transcript)
	if file == nil {
		return nil
	}
	defer file.Close()
	// The line is mostly near the end, so each round reads eight times as far back.
	for look := int64(firstLook); ; look *= 8 {
		tail := make([]byte, min(look, within, size))
		if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
			return nil
		}
		for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
			if bytes.Contains(line, []byte(mark)) && wanted(line) {
				return line
			}
		}
		if look >= min(within, size) {
			return nil
		}
	}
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
