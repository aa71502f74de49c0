package answer

import (
	"regexp"
	"strings"
	"sync"
)

// The tables in english.go and chinese.go are regular expressions over
// normalised text, separated by line breaks or by a comma and a space.
// English entries match whole words. In an entry, ¶ is the start of a clause, and ∎ its end.
const (
	clauseMarks = `,.;:!()\n。、—–~`
	clauseStart = `(?:^|[` + clauseMarks + `]|- )\s*(?:(?:and|so|also|then|oh|well|please)\s)*`
	clauseEnd   = `\s*(?:$|[` + clauseMarks + `])`
)

// phrases is a table, or a pair of them, compiled.
type phrases = *regexp.Regexp

// lexicon is compiled on first use, since most runs of the program read no answer.
var lexicon = sync.OnceValue(func() (l struct {
	hazards                          []hazard
	harmless, report, reportHazard   phrases
	noun, verbObject, verb, particle phrases
	filler, opener, retraction       phrases
	falseOpener, reservation         phrases
	narrowing, laterNarrowing        phrases
	fragment, courtesy, clauseBreak  phrases
	boilerplate, objecting, name     phrases
	stop, refusal, noRefusal         phrases
	notice, motto, asking            phrases
}) {
	l.hazards = []hazard{
		{Question, "a question", anywhere(englishQuestions, chineseQuestions)},
		{Negation, "a negation", anywhere(englishNegations, chineseNegations+otherNegations)},
		{Condition, "a condition", anywhere(englishConditions, chineseConditions)},
		{Delay, "a delay", anywhere(englishDelays, chineseDelays)},
		{Doubt, "a doubt", anywhere(englishDoubts, chineseDoubts)},
		{Sarcasm, "sarcasm", anywhere(englishSarcasm, chineseSarcasm)},
		{TakenBack, "a retraction", anywhere(englishRetractions, chineseRetractions)},
	}
	l.harmless = anywhere(englishHarmless, chineseHarmless+addresses)
	l.report = compile(`(?:%s)[^?`+clauseMarks+`]*`, englishReports, chineseReports)
	l.reportHazard = anywhere(englishReportHazards, chineseReportHazards)
	l.noun = compile(`^ ?(?:[/|=]|%s)`, englishNounUses, chineseNounUses)
	l.verbObject = compile(`^ (?:%s)`, englishVerbUses, "")
	l.verb = compile(`^(?:%s)`, "", chineseContinuations)
	l.particle = compile(`^(?:\s|[^\pL\pN]|%s)*?`+clauseEnd, englishParticles, chineseParticles)
	l.filler = compile(`^(?:[^\pL\pN]|%s)*`, englishFillers, chineseFillers)
	l.opener = compile(`^(?:%s)`, englishOpeners, chineseOpeners)
	l.retraction = anywhere(englishRetractions, chineseRetractions)
	l.falseOpener = compile(`^(?:%s)`, englishFalseOpeners, chineseFalseOpeners)
	l.reservation = anywhere(englishReservations, chineseReservations)
	l.narrowing = anywhere(englishNarrowings, chineseNarrowings)
	l.laterNarrowing = compile(`^(?:(?:well|oh|sorry|just|only|this|for),? |就|只|仅)*(?:%s)`, englishLaterNarrowings, chineseNarrowings)
	l.fragment = compile(`^(?:%s)`, englishFragments, chineseFragments)
	l.courtesy = compile(`^(?:%s)`, englishCourtesies, "")
	l.clauseBreak = regexp.MustCompile(`[,;:!()。、—–~]|\.(?: |$)| -+ ?|\b(?:and|so|then|also|please|pls|plz)\b`)
	l.boilerplate = anywhere(englishBoilerplate, chineseBoilerplate)
	l.objecting = compile(`^[^\pL]*(?:%s)`, englishObjecting, chineseObjecting)
	l.name = regexp.MustCompile(`(?m)(?:\n|[-—–] ?)[` + surnames + `][^\P{Han}` + neverInNames + `]{1,2}$`)
	l.stop = compile(`^((?:please,? |请|立即|立刻|马上|全部)*(?:stop\b|停止)(?: |%s)*)(?:$|[^\pL\pN ?'_/@-]|- |--)`, englishStopObjects, chineseStopObjects)
	l.notice = compile(`^(?:%s)`, englishNotices, chineseNotices)
	l.motto = compile(`^(?:%s)`, englishNotices+englishMottos, chineseNotices)
	l.asking = compile(`\pL.*\?|%s`, englishAsking, chineseAsking)
	l.refusal = compile(`^(?:%s)`, englishRefusals, chineseRefusals)
	l.noRefusal = compile(`^(?:%s)`, englishNoRefusals, chineseNoRefusals)
	for _, p := range []phrases{l.harmless, l.filler} {
		p.Longest()
	}
	return l
})

// A hazard is one kind of words that deny in the first paragraph.
type hazard struct {
	code string
	kind string
	phrases
}

// otherNegations catch a refusal on the lines where another script is otherwise taken for a signature.
const otherNegations = `
	¶нет∎, ¶не\s, いいえ, だめ, ダメ, 아니, 안\s?돼`

// addresses may hold a ? or a "no" that nobody said.
const addresses = `
	https?://[!-~]+, [a-z0-9._+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+`

func anywhere(english, chinese string) phrases { return compile("%s", english, chinese) }

// compile puts the alternatives of both tables in the place of %s.
func compile(frame, english, chinese string) phrases {
	var alternatives, words []string
	for _, entry := range entries(english) {
		if rest, anchored := strings.CutPrefix(entry, "¶"); anchored || entry[0] == '^' {
			alternatives = append(alternatives, strings.TrimSuffix(entry, rest)+wholeWords(rest))
		} else {
			words = append(words, wholeWords(entry))
		}
	}
	if len(words) > 0 {
		alternatives = append(alternatives, `\b(?:`+strings.Join(words, "|")+`)`)
	}
	all := strings.Join(append(alternatives, entries(chinese)...), "|")
	return regexp.MustCompile(strings.Replace(frame, "%s", strings.NewReplacer("¶", clauseStart, "∎", clauseEnd).Replace(all), 1))
}

// wholeWords also lets a phrase run over the end of a wrapped line.
func wholeWords(entry string) string {
	entry = strings.ReplaceAll(entry, " ", `\s`)
	if strings.HasSuffix(entry, "∎") || strings.HasSuffix(entry, "$") || strings.HasSuffix(entry, "$)") {
		return entry
	}
	return entry + `\b`
}

func entries(table string) (list []string) {
	for line := range strings.Lines(table) {
		for entry := range strings.SplitSeq(line, ", ") {
			entry = strings.TrimSpace(entry)
			if entry != "" {
				list = append(list, entry)
			}
		}
	}
	return list
}
