package letter

import (
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/internal/text"
	"github.com/mayi/mayi/mailer"
)

// room is what one field may take of the body.
type room struct {
	// bytes is counted in HTML as it is sent. Gmail clips a mail at 102 KB, buttons and all,
	// so a request's rooms together leave space for the frame below that.
	bytes int
	// file names the attachment that holds a field too long for its room; with none it is only cut.
	file string
}

var (
	summaryRoom = room{10_000, "summary.txt"}
	commandRoom = room{18_000, "command.txt"}
	folderRoom  = room{2_000, "folder.txt"}
	pathsRoom   = room{6_000, "paths.txt"}
	contentRoom = room{26_000, "content.txt"}
	detailRoom  = room{10_000, "detail.txt"}
	coveredRoom = room{2_000, "covered.txt"}
	factsRoom   = room{5_000, "labels.txt"}
	recapRoom   = room{bytes: 3_000}
)

// excerpt adds text that has been through package display, or as much as has room.
func (l *letter) excerpt(style style, label, shown string, room room) {
	if shown == "" {
		return
	}
	kept := fit(shown, room.bytes)
	l.blocks = append(l.blocks, block{style: style, text: label, lines: display.Lines(kept)})
	l.marked = l.marked || display.HasMark(kept)
	for line := range strings.SplitSeq(kept, "\n") {
		l.wrapped = l.wrapped || columns(bar+line) > textColumns
	}
	left := utf8.RuneCountInString(strings.TrimSuffix(shown[len(kept):], "\n"))
	switch {
	case left == 0:
	case room.file == "":
		l.add(styleSmall, l.With("letter.cut", text.Args{Count: left}))
	default:
		l.add(styleWarning, l.With("letter.cut_and_attached", text.Args{Count: left, Text: room.file}))
		l.attachments = append(l.attachments, mailer.Attachment{Name: room.file, Text: shown})
	}
}

// fit returns the longest start of shown that costs at most budget, ending at a line's end if one is near.
func fit(shown string, budget int) string {
	const lineMarkup, near = 190, 200
	for i, r := range shown {
		switch {
		case r == '\n':
			budget -= lineMarkup
		case r >= utf8.RuneSelf:
			budget -= 3*utf8.RuneLen(r) + 3 // quoted-printable, and a share of the wrapping
		case strings.ContainsRune("<>&'\"+=\t", r):
			budget -= 8
		default:
			budget -= 2
		}
		if budget < 0 {
			if end := strings.LastIndexByte(shown[:i], '\n'); end > 0 && i-end < near {
				return shown[:end+1]
			}
			return shown[:i]
		}
	}
	return shown
}
