package letter

import (
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/mailer"
)

// room is what one field may take of the body.
type room struct {
	// bytes is counted in HTML as it is sent.
	bytes int
	// file names the attachment that holds a field too long for its room; with none it is only cut.
	file string
}

// allRooms is what the fields of one mail may take together. Gmail clips a mail at 102 KB, buttons and all. A field that comes late gets
// what is left, but no less than leastRoom.
const allRooms, leastRoom = 78_000, 1_000

var (
	summaryRoom      = room{9_000, "summary.txt"}
	commandRoom      = room{17_000, "command.txt"}
	folderRoom       = room{2_000, "folder.txt"}
	pathsRoom        = room{5_000, "paths.txt"}
	contentRoom      = room{24_000, "content.txt"}
	detailRoom       = room{9_000, "detail.txt"}
	coveredRoom      = room{2_000, "covered.txt"}
	mainFactsRoom    = room{9_000, "main-facts.txt"}
	furtherFactsRoom = room{30_000, "facts.txt"}
	referencesRoom   = room{5_000, "labels.txt"}
	markedRoom       = room{bytes: 2_500}
	whyRoom          = room{bytes: 2_000}
	goalRoom         = room{bytes: 2_000}
	recapRoom        = room{bytes: 3_000}
	heldRoom         = room{20_000, "your-reply.txt"}
	footerRoom       = room{30_000, "footer.txt"}
	// A question, a report and a plan have no command or paths.
	optionsRoom  = room{20_000, "choices.txt"}
	markdownRoom = room{36_000, "content.md"}
	statusRoom   = room{bytes: 2_500}
	deniedRoom   = room{bytes: 10_000}
)

// excerpt adds text that has been through package display. Of text that has no room it
// keeps the start and the end, where a plan or a test run has its result.
func (l *letter) excerpt(style style, label, shown string, room room) {
	if shown == "" {
		return
	}
	room.bytes = min(room.bytes, max(allRooms-l.spent, leastRoom))
	if len(startOf(shown, room.bytes)) == len(shown) {
		l.addLines(style, label, shown)
		return
	}
	start := startOf(shown, room.bytes*2/3)
	end := endOf(shown[len(start):], room.bytes/3)
	left := utf8.RuneCountInString(shown[len(start) : len(shown)-len(end)])
	l.addLines(style, label, start)
	if room.file == "" {
		l.add(styleSmall, l.With("letter.cut", text.Args{Count: left}))
	} else {
		l.add(styleWarning, l.With("letter.cut_and_attached", text.Args{Count: left, Text: room.file}))
		l.attachments = append(l.attachments, mailer.Attachment{Name: room.file, Text: shown})
	}
	l.addLines(style, "", end)
}

func (l *letter) addLines(style style, label, shown string) {
	l.blocks = append(l.blocks, block{style: style, text: label, lines: display.Lines(shown)})
	for _, r := range shown {
		l.spent += cost(r)
	}
}

// nearLineEnd is how many bytes an excerpt gives up to end with a whole line.
const nearLineEnd = 200

// startOf returns the longest start of shown that costs at most budget.
func startOf(shown string, budget int) string {
	for i, r := range shown {
		budget -= cost(r)
		if budget >= 0 {
			continue
		}
		if end := strings.LastIndexByte(shown[:i], '\n'); end > 0 && i-end < nearLineEnd {
			return shown[:end+1]
		}
		return shown[:i]
	}
	return shown
}

// endOf returns the longest end of shown that costs at most budget.
func endOf(shown string, budget int) string {
	start := len(shown)
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(shown[:start])
		budget -= cost(r)
		if budget < 0 {
			break
		}
		start -= size
	}
	end := shown[start:]
	if next := strings.IndexByte(end, '\n'); next >= 0 && next < min(nearLineEnd, len(end)-1) {
		return end[next+1:]
	}
	return end
}

// cost is about what a character takes in HTML as it is sent.
func cost(r rune) int {
	const lineMarkup = 230
	switch {
	case r == '\n':
		return lineMarkup
	case r >= utf8.RuneSelf:
		return 3*utf8.RuneLen(r) + 3 // quoted-printable, and a share of the wrapping
	case strings.ContainsRune("<>&'\"+=\t", r):
		return 8
	}
	return 2
}
