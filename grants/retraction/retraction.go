// Package retraction knows the words with which a person takes back or limits what they just wrote.
//
// No yes depends on the list being complete. The mail reader never takes such a line for a client's own,
// and no such line passes for a name or a company. So it holds only what none of those begins with.
package retraction

import (
	"regexp"
	"sync"
)

const (
	leadIn  = `[-—(*\s]*(?:(?:p\.? ?s\.?|edit|update)[:,.\s]+)?`
	english = `(?:but|wait|actually|however|except|unless|only|hold (?:on|off)|hang on|on second thoughts?|never ?mind|scratch that|ignore (?:that|my)|` +
		`i (?:take|changed|meant)|cancel|abort|nope|not (?:yet|now|on|in|until|before|the|this|that)|skip (?:the|that|this|it))\b|` +
		`(?:no|stop|deny|denied|sorry|oops)\b *(?:$|[^\pL\d\s.:#-]|\.(?: *$| \pL)|(?:wait|don|do not|no|it|that)\b)|` +
		`(?:please )?(?:don['’]?t|do not)(?: *$|[,.!]| (?:run|do|deploy|delete|push|go|proceed|touch|execute|apply|merge)\b)`
	chinese = `但|不过|不過|可是|等等|等一下|等下|稍等|暂时|暂缓|不要|不行|不同意|别|拒绝|停止|除非|只能|只在|仅限|如果[^您你]|请?先[^生进]|算了|慢着|取消|撤回`
)

var opening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^` + leadIn + `(` + english + `|` + chinese + `)`)
})

// Opens reports whether a line begins with words that change what went before.
func Opens(line string) bool {
	const longest = 80 // bytes, with the lead-in
	return opening().MatchString(line[:min(len(line), longest)])
}
