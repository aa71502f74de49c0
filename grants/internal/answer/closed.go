// Package answer reads the words of a reply, in English and Chinese.
//
// No list of the ways to say no, when or how much is ever complete, so there is none. The package knows
// the few things that may stand beside a plain yes, and takes everything else to say more.
package answer

import (
	"regexp"
	"strings"
	"sync"
)

// A list holds regular expressions over normalised text, parted by line breaks or by a comma and a space.
// Entries may follow each other in any order, so no run of them may say no, when, where or how much.
const (
	englishCourtesies = `
		please, pls, plz, thanks, thank you, thx, ty, many thanks, thanks a lot, thank you (?:very|so) much, thanks (?:very|so) much, cheers
		go ahead, go for it, do it, please do, proceed, carry on, continue, run it, ship it
		ok, okay, sure, of course, absolutely, agreed, confirmed, i (?:agree|approve|confirm), (?:that's |that is )?fine, (?:looks|sounds) good(?: to me)?, lgtm, no problem, no worries
		(?:(?:best|kind|warm) )?regards, best(?: wishes)?, all the best, sincerely, br`
	chineseCourtesies = `
		谢谢[你您]?啦?, 多谢, (?:非常)?感谢, 辛苦[了啦]?, 麻烦了, 请?(?:执行|继续)吧?, 没问题, 可以, 好的, 批准, 确认, 祝好, 此致, 敬礼, 顺祝商祺`
	// plainMarks leaves out the question mark, quotation marks, brackets and the slash.
	plainMarks = `[\s,.;:!~。、—–\-👍👌✅✔🙏🙂😊🚀🎉\x{1F3FB}-\x{1F3FF}], :-?\)`

	// devices and mailApps are what the line that an app adds by itself may name.
	devices = `iphone|ipad|mac|apple watch|android|blackberry|samsung|galaxy|google|pixel|huawei|xiaomi|windows|ios|verizon|at&t|t-mobile|` +
		`mobile|smartphone|phone|tablet|device|[45]g|lte|[sa]?\d{1,2}|pro|ultra`
	mailApps       = `outlook|gmail|yahoo|aol|proton ?mail|e?mail|secure|app|spark|superhuman|bluemail|typeapp|k-9|thunderbird|fastmail|zoho`
	chineseDevices = `iphone|ipad|android|ios|outlook|for|qq|vivo|oppo|139|163|华为|小米|荣耀|三星|魅族|网易|新浪|阿里|飞书|钉钉|企业微信|智能|手机|平板|邮箱|邮件|大师|客户端|版`
	appLines       = `sent (?:from|via|with|using)(?:[ ,]+(?:my|the|an?|for|on|with|` + devices + `|` + mailApps + `))+` +
		`(?:[ ,.-]+(?:please )?(?:excuse|forgive|pardon) (?:any |my |the )?(?:typos|brevity)(?: (?:and|or) (?:typos|brevity))?)?|` +
		`(?:get|获取|取得) ?(?:outlook|bluemail|typeapp) for (?:ios|android|mac)|` +
		`(?:发自|发送自|来自)(?:我的)?(?: ?(?:` + chineseDevices + `))+|从(?:我的| ?windows)(?: ?(?:` + chineseDevices + `))+ ?(?:发送|传送|傳送)|` +
		`von meinem (?:iphone|ipad) gesendet|envoyé de mon (?:iphone|ipad)|enviado desde mi (?:iphone|ipad)`

	// The words of a business card count only in a signature.
	englishRoles = `
		lead, head, director, vp, manager, officer, engineer, developer, architect, administrator, analyst, scientist, researcher, consultant, designer, professor
		(?:co-?)?founder, owner, president, partner, ceo, cto, cio, ciso, coo, cfo, sre`
	chineseRoles     = `工程师, 架构师, 设计师, 分析师, 经理, 总监, 主管, 负责人, 创始人`
	englishCardWords = `
		senior, sr, junior, jr, staff, principal, chief, vice, executive, managing, general, associate, of, and, phd, dr
		devops, ops, software, platform, infrastructure, engineering, operations, site reliability, systems?, product, project, technical, technology, security, data, cloud, research, it
		backend, frontend, full.?stack, machine learning, payments, sales, marketing, finance, team, department, group
		inc, ltd, limited, llc, llp, plc, gmbh, corp, corporation, co, company, labs, technologies, solutions, robotics, university
		tel, telephone, phone, mobile, cell, office, direct, fax, e-?mail, web, website, ext, pronouns, (?:she/her|he/him|they/them)`
	chineseCardWords = `
		高级, 资深, 首席, 技术, 研发, 开发, 软件, 云?平台, 运维, 产品, 项目, 安全, 数据, [前后]端, 基础架构, 部门?, 中心, 团队, 电话, 手机, 邮箱, 传真, 网址, 地址`
	// A phone number has too many digits for a time, and other gaps than a date.
	cardDetails = `
		\+\d[\d ().-]{6,20}\d, \(?\d{3,5}\)?[ .-]?\d{3,4}[ .-]?\d{3,4}, [a-z0-9._+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+, (?:https?://|www\.)[a-z0-9.-]+(?:/[\w/.-]*)?
		[tmepwfo] ?:, [\s,.:|/·•&()<>*_-]`
	// cardPlaces are a company and a postal address. They hold names that no list has, in a frame that no remark has.
	cardPlaces = `
		(?:[a-z&]+,? ){1,2}(?:inc|ltd|llc|llp|plc|gmbh|corp|corporation)\b, \p{Han}{2,12}有限(?:责任)?公司
		\d{1,5}[a-z]? (?:[a-z]+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|square|boulevard|blvd)\b, (?:suite|floor) \d+
		(?:[a-z]+ ){1,2}[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b, (?:[a-z]+ )?[a-z]+,\s[a-z]{2} \d{5}\b, \p{Han}{2,}[市区]\p{Han}+[路街道]\d+号`
)

var (
	courtesy = leading(englishCourtesies, chineseCourtesies+"\n"+plainMarks)
	cardWord = leading(englishRoles+englishCardWords, chineseRoles+chineseCardWords+cardDetails)
	place    = leading("", cardPlaces)
	role     = pattern(anyOf(englishRoles, chineseRoles))
	appLine  = pattern(`^[-— ]*(?:` + appLines + `)[.。!]?$`)
	// particle softens the Chinese word that it follows. After others it may ask, as in 没问题吧.
	particle = pattern(`^[吧啦哈了]`)
	// once must end its clause: "allow once confirmed" is a condition.
	once = pattern(`^ once(?:$|[,.!]| please| thanks)`)
	// footerWord follows the allow word in the reply that the footer's button makes.
	footerWord = pattern(`^[ ,]*(?:footer\b|签名)`)

	webAddress = pattern(`(?:https?://|www\.)[!-~]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)
	// link is how a mail's text gives a link's target, after its words.
	link = pattern(` ?(?:<(?:https?|mailto|tel):[^<> ]*>|\( ?https?:[^() ]* ?\))`)
)

// pattern compiles on first use, since most runs of the program read no answer.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		compiled := regexp.MustCompile(expression)
		compiled.Longest()
		return compiled
	})
}

// leading matches an entry of either list at the start of a text.
func leading(words, others string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return pattern("^" + anyOf(words, others))() })
}

// anyOf is the expression for an entry of either list. Those of the first match whole words.
func anyOf(words, others string) string {
	entries := func(list string) []string {
		return strings.FieldsFunc(strings.ReplaceAll(list, ", ", "\n"), func(r rune) bool { return r == '\n' || r == '\t' })
	}
	all := entries(others)
	if words != "" {
		all = append(all, `\b(?:`+strings.Join(entries(words), "|")+`)\b`)
	}
	return "(?:" + strings.Join(all, "|") + ")"
}
