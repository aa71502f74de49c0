package letter

import (
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/mailer"
)

// A patch that fits patchRoom stands in the mail. Any other is attached, and the mail has its start.
var patchRoom, patchStartRoom = room{bytes: 60_000}, room{bytes: 15_000}

const patchFile = "changes.patch"

// patch answers the reply "diff".
func (l *letter) patch() {
	switch patch := l.mail.Patch; {
	case patch != nil:
		l.add(styleHeading, l.Say("letter.patch"))
		if patch.Stale {
			l.add(styleWarning, l.Say("letter.patch_stale"))
		}
		if patch.Cut {
			l.add(styleWarning, l.Say("letter.patch_cut"))
		}
		l.excerpt(styleCode, l.Say("letter.patch_left_out"), display.Text(strings.Join(patch.LeftOut, "\n")), recapRoom)
		l.patchText(display.Text(patch.Text))
	case len(l.request.Commits) == 0:
		l.add(styleHeading, l.Say("letter.no_patch"))
		l.add(styleProse, l.Say("letter.no_patch_detail"))
	default:
		l.add(styleHeading, l.Say("letter.patch_gone"))
		l.add(styleProse, l.Say("letter.patch_gone_detail"))
	}
	if l.request.Pending() && !l.request.NoReply {
		l.add(styleProse, l.Say("letter.patch_still_waits"))
	}
}

func (l *letter) patchText(shown string) {
	if len(startOf(shown, patchRoom.bytes)) < len(shown) {
		l.add(styleProse, l.With("letter.patch_attached", text.Args{Text: patchFile}))
		l.attachments = append(l.attachments, mailer.Attachment{Name: patchFile, Text: shown})
		shown = startOf(shown, patchStartRoom.bytes)
	}
	l.excerpt(styleDiff, "", shown, patchRoom)
}
