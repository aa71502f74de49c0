package answer

import "strings"

// Every reply that these lists know denies, as does every one that they miss. They only choose what the agent is told.
var (
	stop = pattern(`^((?:please,? |请|立即|立刻|马上|全部)*(?:stop\b|停止)(?: |` + anyOf(`
		stop, it, this, that, now, right, there, here, away, at once, immediately, asap, please, pls, thanks, everything, all, of, work, working, running
		(?:the|this|that|your|all) (?:whole |entire )?(?:session|agent|task|run|job|work|thing)s?, what you(?:'re| are) doing`, `
		[吧啊呀], 停止, 执行, 运行, 操作, 工作, 任务, 会话, 一切, 所有, 全部, 当前, 这个, 整个, 的, 立[即刻], 马上, 谢谢`) + `)*)(?:$|[^\pL\pN ?'_/@-]|- |--)`)
	refusal = leading(`
		no+, nope, nah, never, not, negative, don'?t, do not, deny, denied, reject(?:ed)?, refused?, declined?, disapproved?, disallow(?:ed)?, veto(?:ed)?, cancel(?:l?ed)?, abort, halt, stop
		(?:absolutely|definitely|certainly|of course) not, hell no, please (?:don'?t|do not), sorry,? no, i (?:refuse|deny|reject|decline|disagree), i (?:do not|don'?t|can'?t|cannot) (?:approve|allow|agree)`, `
		n(?:$|[,.!\n]), 我?(?:拒绝|不同意|不批准?|反对), 不, 别, 否, 驳回, 取消, 算了, 禁止, 没门, 停, 终止, 中止, [先暂]时?[不别], 请[勿不别], [👎❌🚫⛔🛑🙅]`)
	noRefusal = leading(`
		no (?:problems?|probs?|worries|issues?|objections?|concerns?|idea|clue|doubt|rush), not (?:sure|certain|bad|a problem|an issue), (?:don'?t|do not) (?:know|mind|care|understand|worry|see|stop|hesitate)`, `
		\w+ ?\?+(?:$|\n), 不(?:错|知道|确定|清楚|明白|懂|太|好意思|客气|用[谢再问]|反对|介意|过), 别(?:担心|客气|的), \p{Han}{1,4}(?:吗|\?)`)
	// question also knows one that was typed without its mark.
	question = pattern(`\pL.*\?|为什么|为啥|为何|干[嘛吗啥]|什么意思|请问|[吗呢](?:$|[,.!。\n])|^` + anyOf(`
		why, what, which, who, where, how, (?:is|are|do|does|did|can|could|will|would|have) (?:you|we|there), (?:is|does|will) (?:it|this|that), (?:please )?(?:explain|clarify)`, ""))
)

// CutStop parts normalised text after the order to stop that it opens with. Found is false if it merely opens with that word.
func CutStop(text string) (rest string, found bool) {
	match := stop().FindStringSubmatch(text)
	if match == nil {
		return text, false
	}
	return text[len(match[1]):], true
}

// Refuses reports whether normalised text opens with a plain no.
func Refuses(text string) bool { return refusal().MatchString(text) && !noRefusal().MatchString(text) }

// Asks reports whether the first paragraph of normalised text puts a question.
func Asks(text string) bool {
	paragraph, _, _ := strings.Cut(text, "\n\n")
	return question().MatchString(webAddress().ReplaceAllString(paragraph, ""))
}
