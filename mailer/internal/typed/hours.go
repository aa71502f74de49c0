package typed

import "strings"

// The footer which says that no answer is expected outside the reader's working hours. Its "don't" and "if"
// would read as a refusal. It is set aside, so each of its sentences must both open and close in stock words.
var (
	hoursOpening = pattern(`(?i)^[*_(\s]*((please )?note:? (that )?|so,? )?(` +
		`(my|our) (own |normal |usual )?work(ing)? ?(hours|day|week|pattern|schedule)|(at \pL+,? )?(i|we) (\pL+ ){0,2}work (flexib|across|part.time)|` +
		`(please )?(do not|don['’]t) feel|(i|we) (do not|don['’]t) expect|there( is|['’]s) no (need|expectation|obligation|pressure)|` +
		`if you( are|['’]re| have|['’]ve)? (receiv|read|get)\pL* this|(while|whilst|although) it suits me|(i( am|['’]m) sending|i( have|['’]ve)? sent) (you )?this|` +
		`(please )?(feel free to )?(read|reply|respond)\b|(如果?|若)[您你]?在?非工作时间|我的工作时间)`)
	hoursClosing = pattern(`(?i)(\b(hours|yours|your own|day|time|(for|suits|to) you|me|reply|respond|response|immediately|flexibly|zones?|away|schedule|pattern|convenien(t|ce))|回复|不同)[*_)\s]*$`)
	hoursTopic   = pattern(`(?i)\b(work(ing)? ?(hours|day|pattern)|(office|business|your own|normal) hours|flexibly)\b|工作时间`)
	hoursReply   = pattern(`(?i)\b(reply|respon(d|se)|answer)\b|回复`)
	sentenceEnd  = pattern(`[.!][*_)]*( |$)|。`)
)

// hoursFooterLength returns how many lines such a footer takes, from the first to the end of their paragraph, or 0.
func hoursFooterLength(lines []line) int {
	if !matches(hoursOpening, lines[0].words()) {
		return 0
	}
	n := runEnd(lines[:min(len(lines), 8)], 0, true)
	text := strings.Join(strings.Fields(join(lines[:n])), " ")
	if !matches(hoursTopic, text) || !matches(hoursReply, text) {
		return 0
	}
	for _, sentence := range sentenceEnd().Split(text, -1) {
		if sentence != "" && (!matches(hoursOpening, sentence) || !matches(hoursClosing, sentence)) {
			return 0
		}
	}
	return n
}
