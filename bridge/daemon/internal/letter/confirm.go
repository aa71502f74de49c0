package letter

import "github.com/mayi/mayi/bridge/internal/display"

// confirm asks the writer of a held yes for the word alone. It repeats the action in brief: they have the whole in the first mail.
func (l *letter) confirm() {
	l.add(styleHeading, l.Say("letter.confirm"))
	held := l.approver.Held
	if held != nil {
		l.excerpt(styleQuote, l.Say("letter.you_wrote"), display.Text(held.Text), recapRoom)
	}
	if l.request.DropsNote {
		l.add(styleProse, l.Say("letter.confirm_dropped"))
	} else {
		l.add(styleProse, l.Say("letter.confirm_unchanged"))
	}
	l.recap()
	l.add(styleProse, l.Say("letter.confirm_how"))
	remembers := held != nil && held.Always && l.request.MayRemember
	l.buttons(remembers)
	if remembers {
		l.coverage("letter.always_would")
	}
	l.deadline()
}
