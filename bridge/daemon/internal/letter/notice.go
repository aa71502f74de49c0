package letter

import (
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/store"
)

// notice writes a notice or an acknowledgement: what happened, then which request it was.
func (l *letter) notice() {
	switch l.mail.Kind {
	case store.AckUnclear:
		l.unclear()
	case store.AckTooLate:
		l.add(styleHeading, l.Say("letter.too_late"))
		l.unchanged()
	case store.AckReadLate:
		l.add(styleHeading, l.Say("letter.read_late"))
		l.add(styleProse, l.Say("letter.read_late_fault"))
	case store.AckAlreadyDecided:
		l.add(styleHeading, l.Say("letter.already_decided"))
		l.unchanged()
	case store.AckGranted:
		l.add(styleHeading, l.Say("letter.remembered"))
		l.standing()
		l.coverage("letter.always_did")
	case store.AckOnce:
		l.add(styleHeading, l.Say("letter.counted_once"))
		l.standing()
		l.add(styleProse, l.Say("letter.nothing_remembered"))
	case store.AckStopped:
		l.stopped()
	case store.AckResumed:
		l.add(styleHeading, l.Say("letter.resumed"))
		l.add(styleProse, l.Say(l.underRunner("letter.resumed_run", "letter.resumed_detail")))
	case store.AckQuestion:
		l.questionBack()
	case store.AckTooLarge:
		l.add(styleHeading, l.Say("letter.too_large"))
		l.add(styleProse, l.Say("letter.too_large_detail"))
	case store.AckUnheard, store.AckMessage, store.AckKept, store.AckWhileStopped, store.AckUndelivered, store.AckNotPassedOn, store.AckNotCounted, store.AckEcho:
		l.fate()
	case store.AckCounted:
		l.add(styleHeading, l.Say("letter.counted"))
		l.standing()
	default:
		l.add(styleHeading, l.Say("letter.no_answer_needed"))
		l.standing()
		l.excerpt(styleQuote, l.Say("letter.their_note"), display.Text(l.request.Note), recapRoom)
	}
	l.missing()
	l.recap()
	if l.mail.Kind != store.AckStopped {
		l.offerStop()
	}
	l.references()
}

// missing says what of a reply did not reach the agent. It may quote the names of files.
func (l *letter) missing() {
	if l.mail.Cause != nil && !l.hadNoEffect() {
		l.excerpt(styleQuote, l.Say("letter.not_all_passed_on"), display.Line(l.Cause(l.mail.Cause)), recapRoom)
	}
}

// hadNoEffect reports whether the mail's Cause is about a whole reply, and not a part of one.
func (l *letter) hadNoEffect() bool {
	return l.mail.Kind == store.AckNotPassedOn || l.mail.Kind == store.AckNotCounted || l.mail.Kind == store.AckNoTask || l.mail.Kind == store.AckNoSession
}

// recap says which request a later mail is about.
func (l *letter) recap() {
	if !l.summaryIsTheCommand() {
		l.excerpt(styleQuote, l.Say("letter.the_request"), display.Prose(l.shown.Summary), recapRoom)
	}
	l.excerpt(styleCode, l.Say("label.command"), display.Text(l.request.Command), recapRoom)
}

// standing says where the request stands now.
func (l *letter) standing() {
	l.add(styleProse, l.Outcome(l.request))
	if l.request.Pending() {
		l.quorum()
	}
}

func (l *letter) unchanged() {
	l.standing()
	l.add(styleProse, l.Say("letter.changed_nothing"))
}

func (l *letter) questionBack() {
	if l.request.DropsReason {
		l.add(styleHeading, l.Say("letter.question_dropped"))
		l.add(styleProse, l.Say("letter.denied_without_words"))
		return
	}
	l.add(styleHeading, l.Say("letter.question_passed"))
	l.add(styleProse, l.Say("letter.question_detail"))
}

func (l *letter) unclear() {
	l.add(styleHeading, l.Say("letter.unclear"))
	switch {
	case l.request.Kind.Report:
		l.add(styleProse, l.Say(l.underRunner("fate_detail.not_passed_on", "letter.unclear_ended")))
	case l.request.DropsReason:
		l.add(styleProse, l.Say("letter.denied_without_words"))
	default:
		l.add(styleProse, l.Say("letter.unclear_denied"))
	}
	if l.mail.Typed == "" {
		l.add(styleProse, l.Say("letter.nothing_typed"))
	}
	if because := l.request.Cause.Because; len(because) > 0 {
		l.excerpt(styleAside, "", display.Line(l.With("letter.unclear_because", text.Args{Because: because})), recapRoom)
	}
	l.excerpt(styleQuote, l.Say("letter.you_wrote"), display.Text(l.mail.Typed), recapRoom)
	if l.request.Kind.FreeText {
		l.add(styleProse, l.Say("letter.how_to_answer"))
	} else {
		l.add(styleProse, l.Say("letter.how_to_agree"))
	}
}

func (l *letter) stopped() {
	l.add(styleHeading, l.Say("letter.stopped"))
	if l.request.SessionID == "" {
		l.add(styleProse, l.Say("letter.stopped_no_session"))
	} else {
		l.add(styleProse, l.Say(l.underRunner("letter.stopped_run", "letter.stopped_session")))
	}
	if l.mail.Stopped {
		l.add(styleProse, l.Say("letter.stop_holds"))
	}
	l.add(styleProse, l.With("letter.as_for_this", text.Args{Text: l.Outcome(l.request)}))
}

// underRunner chooses the first code if a runner holds the request's session.
func (l *letter) underRunner(held, other string) string {
	if l.request.Runner != "" {
		return held
	}
	return other
}
