package letter

import "github.com/mayi/mayi/bridge/internal/display"

// confirm asks the writer of a held yes for the word alone. It repeats the action in brief: they have the whole in the first mail.
func (l *letter) confirm() {
	l.add(styleHeading, l.Say("letter.confirm"))
	held := l.approver.Held
	if held != nil {
		l.excerpt(styleQuote, l.Say("letter.you_wrote"), display.Text(held.Text), heldRoom)
	}
	if l.request.DropsNote {
		l.add(styleProse, l.Say("letter.confirm_dropped"))
	} else {
		l.add(styleProse, l.Say("letter.confirm_unchanged"))
	}
	l.missing()
	l.recap()
	l.warnings()
	l.add(styleProse, l.Say("letter.confirm_how"))
	remembers := held != nil && held.Always && l.request.MayRemember()
	l.buttons(remembers)
	if remembers {
		l.coverage("letter.always_would")
	}
	if held != nil && held.Footer != "" {
		l.offerFooter(held.Footer, remembers)
	}
	l.deadline()
}

// offerFooter has the only button that makes text a person's footer, so it shows just which text.
func (l *letter) offerFooter(footer string, always bool) {
	l.add(styleProse, l.Say("letter.is_it_a_footer"))
	l.excerpt(styleQuote, "", display.Text(footer), footerRoom)
	word := l.Say("letter.word_allow")
	if always {
		word = l.Say("letter.word_always")
	}
	button := l.button(word+" "+l.Say("letter.word_footer"), "letter.choice_footer", "plain")
	l.blocks = append(l.blocks, block{style: styleChoices, choices: []choice{button}})
}
