package letter

import (
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/store"
)

// report writes a notice or an acknowledgement: what happened, then which request it was.
func (l *letter) report() {
	switch l.mail.Kind {
	case store.AckUnclear:
		l.unclear()
	case store.AckTooLate:
		l.add(styleHeading, l.Say("Your reply came too late", "你的回复来晚了"))
		l.unchanged()
	case store.AckAlreadyDecided:
		l.add(styleHeading, l.Say("This was already decided", "该请求此前已有结果"))
		l.unchanged()
	case store.AckGranted:
		l.add(styleHeading, l.Say("Your answer will be remembered", "已记住你的决定"))
		l.standing()
		l.coverage(l.Say("Your “always” ", "你回复了「一直同意」，"))
	case store.AckOnce:
		l.add(styleHeading, l.Say("Your answer counted as once", "你的回复只算一次"))
		l.standing()
		l.add(styleProse, l.Say("Nothing was remembered, so the agent will ask again next time.", "没有产生授权，智能体下次仍会询问。"))
	case store.AckStopped:
		l.stopped()
	case store.AckCounted:
		l.add(styleHeading, l.Say("Your reply was counted", "已收到你的回复"))
		l.standing()
	default:
		l.add(styleHeading, l.Say("No answer is needed any more", "无需再回复"))
		l.standing()
		l.excerpt(styleQuote, l.Say("Their note", "留言"), display.Text(l.request.Note), recapRoom)
	}
	l.excerpt(styleQuote, l.Say("The request", "原请求"), display.Text(l.request.Summary), recapRoom)
	l.excerpt(styleCode, l.Say("Command", "命令"), display.Text(l.request.Command), recapRoom)
	if l.mail.Kind != store.AckStopped {
		l.offerStop()
	}
	l.facts()
	l.footer()
}

// standing says where the request stands now.
func (l *letter) standing() {
	l.add(styleProse, l.Outcome(l.request.Outcome))
	if l.request.Status == store.Pending {
		l.quorum()
	}
}

func (l *letter) unchanged() {
	l.standing()
	l.add(styleProse, l.Say("Your reply changed nothing.", "你的回复没有改变结果。"))
}

func (l *letter) unclear() {
	l.add(styleHeading, l.Say("Your reply was unclear", "未能确定你的意思"))
	l.add(styleProse, l.Say("The request was denied, and the agent was told to ask again.", "该请求已按拒绝处理，并已告知智能体重新询问。"))
	if l.mail.Typed == "" {
		l.add(styleProse, l.Say("No typed words were found in your reply.", "你的回复中没有找到你输入的文字。"))
	}
	l.excerpt(styleQuote, l.Say("You wrote", "你写的是"), display.Text(l.mail.Typed), recapRoom)
	l.add(styleProse, l.Say("To agree, reply “allow” to its next mail, with no condition or question.", "如要批准，请对下一封请求只回复「同意」，不要附带条件或疑问。"))
}

func (l *letter) stopped() {
	l.add(styleHeading, l.Say("Your stop was received", "已收到你的停止指令"))
	if l.request.SessionID == "" {
		l.add(styleProse, l.Say("This request names no session, so no other request was touched.", "该请求不属于任何会话，因此其他请求不受影响。"))
	} else {
		l.add(styleProse, l.Say("All that this session had pending was denied, and its grants were revoked. What is already running is not interrupted.",
			"本会话所有待处理的请求均已拒绝，授权均已撤销。已在执行的操作不会被中断。"))
	}
	l.add(styleProse, l.Say("As for this request: ", "")+l.Outcome(l.request.Outcome))
}
