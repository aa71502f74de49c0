package typed

import (
	"slices"
	"strings"
)

// OwnMark opens the first line of the daemon's own mail.
const OwnMark = "mayi · "

var (
	// unmarkedOpening is the first paragraph, without its spaces, of each mail of the release that wrote no OwnMark. It never changes.
	unmarkedOpening = pattern(`^·?(` +
		`(Reminder:)?Agent.+(asksforyourapproval|hasaquestion)|Yourreply(cametoolate|wascounted|wasunclear)|Thiswasalreadydecided|` +
		`Youranswer(willberemembered|countedasonce)|Noanswerisneededanymore|Yourstopwasreceived|` +
		`(提醒：)?智能体.+(请求你的批准|有一个问题)|你的回复(来晚了|只算一次)|该请求此前已有结果|已记住你的决定|已收到你的(回复|停止指令)|无需再回复|未能确定你的意思)$`)
	tokenAtEnd = pattern(`(?i)mayi-[a-z2-7]{20}$`)
)

// opensLetter allows for a line that was wrapped just after the mark.
func opensLetter(text string) bool {
	return strings.HasPrefix(strings.TrimPrefix(text, "· ")+" ", OwnMark)
}

// isOwnLetter reports whether the lines are one of the daemon's letters and nothing else: it is neither
// introduced nor marked as a quote, and only a gateway's banner or a provider's signature stands around it.
func isOwnLetter(lines []line) bool {
	said := func(l line) bool { return !l.blank() && l.role != banner && l.role != signature }
	first := slices.IndexFunc(lines, said)
	if first < 0 || lines[first].role == quoted || lines[first].opens != "" {
		return false
	}
	lines = lines[first:]
	if !opensLetter(lines[0].words()) && !opensUnmarkedLetter(lines) {
		return false
	}
	// A reply may open with our mark too, but then quotes the letter.
	if slices.ContainsFunc(lines[1:], func(l line) bool { return l.by == anglePrefix || opensLetter(l.words()) }) {
		return false
	}
	last := slices.IndexFunc(lines, func(l line) bool { return l.by != barPrefix && matches(tokenAtEnd, l.text) })
	return last > 0 && !slices.ContainsFunc(lines[last+1:], said)
}

// opensUnmarkedLetter allows for an opening that is wrapped.
func opensUnmarkedLetter(lines []line) bool {
	opening := ""
	for _, l := range lines[:min(len(lines), 4)] {
		opening += strings.ReplaceAll(l.text, " ", "")
		if matches(unmarkedOpening, opening) {
			return true
		}
	}
	return false
}
