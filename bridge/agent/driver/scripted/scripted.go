// Package scripted is the demo's agent. It has no program and no model, and runs nothing: it only asks and reports.
package scripted

import (
	"context"
	"strings"
	"unicode"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
)

// Driver is the scripted agent.
var Driver = &driver.Driver{
	Name: "demo", Title: "Demo agent", BuiltIn: true,
	Open: func(_ context.Context, run *driver.Run) (driver.Agent, error) {
		return &agent{Run: run, begun: run.Resume != ""}, nil
	},
}

type agent struct {
	*driver.Run
	begun bool
}

func (*agent) ID() string { return "scripted" }

func (*agent) Steer(context.Context, string) error { return driver.ErrNotNow }

// Turn asks once in a conversation, and answers in the language of text.
func (a *agent) Turn(ctx context.Context, text string) error {
	say := func(english, chinese string) string {
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			return chinese
		}
		return english
	}
	report := say("Done: ", "已完成：") + text + "\n\n"
	if !a.begun {
		a.begun = true
		const command = "git push origin HEAD"
		a.Tell(driver.Event{Kind: driver.Did, Text: command})
		request, err := adapt.ToolCall("Bash", adapt.Fields{"command": []byte(`"` + command + `"`)}, a.Dir)
		if err != nil {
			return err
		}
		if a.Ask(ctx, request).Allowed {
			report += say("The branch is pushed. ", "分支已推送。")
		} else {
			report += say("The branch is not pushed. ", "分支没有推送。")
		}
	}
	a.Tell(driver.Event{Kind: driver.Said, Text: report + say(
		"This agent only pretends. Reply with its next instruction.", "这个智能体只是演示。回复即可给它下一条指令。")})
	return nil
}
