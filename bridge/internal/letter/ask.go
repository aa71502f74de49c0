package letter

import (
	"fmt"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/store"
)

// ask writes a request, or its reminder. All that bears on the decision comes before the buttons.
func (l *letter) ask() {
	l.opening()
	l.action()
	if l.request.Kind == store.KindQuestion {
		l.add(styleProse, l.Say("Reply to this mail with your answer. The agent gets all that you type.", "请直接回复本邮件作答，你写的内容会全部转给智能体。"))
	} else {
		l.options()
	}
	l.offerStop()
	l.facts()
	l.footer()
}

func (l *letter) opening() {
	heading := l.Say("%s asks for your approval", "%s 请求你的批准")
	silence := l.Say("Answer by %s (in %s). Silence denies.", "截止 %s（%s后），不回复即拒绝。")
	if l.request.Kind == store.KindQuestion {
		heading = l.Say("%s has a question", "%s 有一个问题")
		silence = l.Say("It waits for an answer until %s (in %s).", "它会等到 %s（%s后）。")
	}
	heading = fmt.Sprintf(l.Say("Agent ", "智能体 ")+heading, display.Line(l.request.Key))
	if l.mail.Kind == store.MailReminder {
		heading = l.Say("Reminder: ", "提醒：") + heading
	}
	l.add(styleSmall, heading)
	l.summary(summaryRoom)
	l.add(styleProse, fmt.Sprintf(silence, l.Time(l.request.ExpiresAt, l.now), l.Duration(l.request.ExpiresAt.Sub(l.now))))
	if l.voter.Escalated {
		l.add(styleProse, l.Say("You are asked because others have not answered.", "由于其他审批人尚未回复，现转请你处理。"))
	}
	l.quorum()
}

func (l *letter) summary(room room) {
	style := styleTitle
	if summary := l.request.Summary; columns(summary) > 160 || strings.Count(summary, "\n") > 2 {
		style = styleQuote
	}
	l.excerpt(style, "", display.Text(l.request.Summary), room)
}

func (l *letter) quorum() {
	if l.request.Quorum <= 1 || l.request.Kind == store.KindQuestion {
		return
	}
	agreed := 0
	for _, voter := range l.request.Voters {
		if voter.Vote != nil && voter.Vote.Allow && !voter.Removed {
			agreed++
		}
	}
	l.add(styleProse, fmt.Sprintf(l.Say("It takes %d people to agree (%d so far). One refusal denies it.", "需要 %d 人批准（目前 %d 人），任何一人拒绝即否决。"), l.request.Quorum, agreed))
}

func (l *letter) action() {
	request := l.request
	l.excerpt(styleCode, l.Say("Command", "命令"), display.Text(request.Command), commandRoom)
	l.excerpt(styleCode, l.Say("In folder", "所在目录"), display.Line(request.Cwd), folderRoom)
	l.excerpt(styleCode, l.Say("Paths", "路径"), eachOnALine(request.Paths), pathsRoom)
	if display.IsDiff(request.Content) {
		l.excerpt(styleDiff, l.Say("Changes", "改动"), display.Text(request.Content), contentRoom)
	} else {
		l.excerpt(styleCode, l.Say("Content", "内容"), display.Text(request.Content), contentRoom)
	}
	style := styleCode
	if strings.HasPrefix(string(request.Detail), `"`) {
		style = styleQuote
	}
	l.excerpt(style, l.Say("Detail", "详情"), display.Text(display.Detail(request.Detail)), detailRoom)
}

func eachOnALine(values []string) string {
	var text strings.Builder
	for _, value := range values {
		text.WriteString(display.Line(value) + "\n")
	}
	return text.String()
}

// options offers the three answers. Its sentences have their allow words early and in
// quotation marks, where no client's wrapping brings one to the start of a line.
func (l *letter) options() {
	l.blocks = append(l.blocks, block{style: styleChoices, choices: []choice{
		{l.Say("allow", "同意"), l.Say("to let it do this once.", "仅批准这一次。"), "yes"},
		{l.Say("always", "一直同意"), l.Say("to let it, and remember that.", "批准，并记住这个决定。"), "plain"},
		{l.Say("deny", "拒绝"), l.Say("to refuse.", "不予批准。"), "no"},
	}})
	l.coverage(l.Say("The answer “always” ", "若回复「一直同意」，"))
	if l.request.Quorum > 1 && l.request.Offer != nil && !l.request.OnceOnly {
		l.add(styleProse, l.Say("That holds only if all who agree give that answer.", "只有每位批准者都这样回复，才会记住。"))
	}
	l.add(styleSmall, l.Say("Begin your reply with the word; what you add goes to the agent. Any other reply denies.", "回复请以该词开头，其后的内容会转给智能体；其他任何回复都视为拒绝。"))
	l.add(styleSmall, l.Say("In Chinese, 同意, 一直同意 and 拒绝 work too.", "也可以用英文 allow、always、deny。"))
}

// coverage says what "always" reaches.
func (l *letter) coverage(lead string) {
	l.add(styleProse, lead+l.Always(l.request, l.toolName(), l.cfg.Grants.TTL))
	if offer := l.request.Offer; offer != nil && !l.request.OnceOnly && !l.request.Gateway {
		l.excerpt(styleCode, "", eachOnALine(offer.Commands), coveredRoom)
	}
}

// toolName is the tool's name if that is plain enough to stand in one of mayi's own sentences.
func (l *letter) toolName() string {
	tool := display.Line(l.request.Tool)
	unusual := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	}
	if tool == "" || len(tool) > 40 || strings.ContainsFunc(tool, unusual) || l.margin.holdsAllowWord(tool) {
		return l.Say("this tool", "该工具")
	}
	return tool
}

func (l *letter) offerStop() {
	if l.request.SessionID != "" {
		l.add(styleSmall, l.Say("Reply “stop” at any time to deny all that this session has pending and end its grants.", "随时可回复「停止」或 stop，拒绝本会话所有待处理的请求并撤销其授权。"))
	} else if l.request.Status == store.Pending {
		l.add(styleSmall, l.Say("Reply “stop” to refuse and tell the agent to stop.", "回复「停止」或 stop，可拒绝并让智能体停下。"))
	}
}

func (l *letter) facts() {
	var lines []string
	for _, fact := range [][2]string{
		{l.Say("Project: ", "项目："), l.request.ProjectID},
		{l.Say("Task: ", "任务："), l.request.TaskID},
		{l.Say("Tool: ", "工具："), l.request.Tool},
		{l.Say("Session: ", "会话："), l.request.SessionID},
		{l.Say("Rule: ", "规则："), l.request.Rule},
		{l.Say("Request: ", "请求："), l.request.ID},
	} {
		if fact[1] != "" {
			lines = append(lines, fact[0]+display.Line(fact[1]))
		}
	}
	l.excerpt(styleFacts, "", strings.Join(lines, "\n"), factsRoom)
}
