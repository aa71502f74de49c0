package answer

import (
	"regexp"
	"sync"
)

// The closed lists: all that may stand beside a plain yes. They are written as the guard's tables
// are. Entries may follow each other in any order, so none may help to say no, when, where or how much.
const (
	englishPleasantries = `
		please, pls, plz, thanks, thank you, thx, ty, many thanks, thanks a lot, thank you (?:very|so) much, thanks (?:very|so) much, cheers
		go ahead, go for it, do it, please do, proceed, carry on, continue, run it, ship it
		ok, okay, sure, of course, absolutely, agreed, confirm(?:ed)?, i (?:agree|approve|confirm), (?:that's |that is )?fine, (?:looks|sounds) good(?: to me)?, lgtm, no problem, no worries
		(?:(?:best|kind|warm) )?regards, best(?: wishes)?, all the best, sincerely, br`
	chinesePleasantries = `
		谢谢[你您]?, 多谢, (?:非常)?感谢, 辛苦[了啦]?, 麻烦了, 请?(?:执行|继续), 没问题, 可以, 好的, 批准, 确认, [吧啦哈了], 祝好, 此致, 敬礼, 顺祝商祺`
	// plainMarks leaves out the question mark, quotation marks, brackets and the slash.
	plainMarks = `[\s,.;:!~。、—–\-👍👌✅✔🙏🙂😊🚀🎉\x{1F3FB}-\x{1F3FF}]|:-?\)`

	// devices and mailApps are what the line that an app adds by itself may name.
	devices = `iphone|ipad|mac|apple watch|android|blackberry|samsung|galaxy|google|pixel|huawei|xiaomi|windows|ios|verizon|at&t|t-mobile|` +
		`mobile|smartphone|phone|tablet|device|[45]g|lte|[sa]?\d{1,2}|pro|ultra`
	mailApps       = `outlook|gmail|yahoo|aol|proton ?mail|e?mail|secure|app|spark|superhuman|bluemail|typeapp|k-9|thunderbird|fastmail|zoho`
	chineseDevices = `iphone|ipad|android|ios|outlook|for|qq|vivo|oppo|139|163|华为|小米|荣耀|三星|魅族|网易|新浪|阿里|飞书|钉钉|企业微信|智能|手机|平板|邮箱|邮件|大师|客户端|版`
	appLines       = `sent (?:from|via|with|using)(?:[ ,]+(?:my|the|an?|for|on|` + devices + `|` + mailApps + `))+` +
		`(?:[ ,.-]+(?:please )?(?:excuse|forgive|pardon) (?:any |my |the )?(?:typos|brevity)(?: (?:and|or) (?:typos|brevity))?)?|` +
		`(?:get|获取|取得) ?(?:outlook|bluemail|typeapp) for (?:ios|android|mac)|` +
		`(?:发自|发送自|来自)(?:我的)?(?: ?(?:` + chineseDevices + `))+|从我的(?: ?(?:` + chineseDevices + `))+ ?(?:发送|传送|傳送)|` +
		`von meinem (?:iphone|ipad) gesendet|envoyé de mon (?:iphone|ipad)|enviado desde mi (?:iphone|ipad)`

	// The words of a business card count only under the sender's name.
	englishCardWords = `
		senior, sr, junior, jr, staff, principal, chief, lead, head of, director(?: of)?, vp(?: of)?, manager, officer, engineer, developer, architect, administrator, analyst, scientist, consultant, designer
		(?:co-?)?founder, president, ceo, cto, cio, ciso, coo, cfo, phd, dr, sre, devops, software, platform, infrastructure, engineering, operations, site reliability, systems?, product, technical, technology, security, data, backend, frontend, team
		tel, telephone, phone, mobile, cell, office, direct, fax, e-?mail, web, website, [tmepwfo], ext, pronouns, (?:she/her|he/him|they/them)`
	chineseCardWords = `
		高级, 资深, 首席, 工程师, 架构师, 经理, 总监, 主管, 负责人, 创始人, 技术, 研发, 软件, 平台, 运维, 产品, 基础架构, 部门?, 中心, 团队, 电话, 手机, 邮箱, 传真`
	// chineseUnits are the ends of a title, a department, a company and a street address, and the labels of a card.
	chineseUnits = `[\p{Han}a-z]{0,16}(?:[^\P{Han}全局]部|组|中心|公司|团队|集团|科技|大学|学院|研究院|实验室|[程构计析]师|经理|总监|主管|负责人)|` +
		`(?:地址:)?\p{Han}{2,}[市区][\p{Han}\da-z-]+[号层楼室座]|(?:电话|手机|邮箱|传真|微信|网址|邮编):[!-~]*`
	// A phone number has too many digits for a time, and other gaps than a date.
	cardDetails = `
		\+\d[\d ().-]{6,20}\d, \(?\d{3,5}\)?[ .-]?\d{3,4}[ .-]?\d{3,4}, [a-z0-9._+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+, (?:https?://|www\.)[a-z0-9.-]+(?:/[\w/.-]*)?
		(?:[a-z&]+ ){1,2}(?:inc|ltd|llc|llp|plc|gmbh|corp|corporation)\b, \p{Han}{2,12}有限(?:责任)?公司`
)

// closedLists is compiled on first use. Each pattern but link and address matches at the start of the text.
var closedLists = sync.OnceValue(func() (l struct{ pleasantry, appLine, card, chineseTitle, link, address, postscript phrases }) {
	l.pleasantry = compile(`^(?:%s|`+plainMarks+`)`, englishPleasantries, chinesePleasantries)
	l.card = compile(`^(?:%s|[\s,.:|/·•&()<>*_-])`, englishCardWords, chineseCardWords+cardDetails)
	l.pleasantry.Longest()
	l.card.Longest()
	l.appLine = regexp.MustCompile(`^[-— ]*(?:` + appLines + `)[.。!]?$`)
	l.chineseTitle = regexp.MustCompile(`^(?:[` + surnames + `][^\P{Han}` + neverInNames + `]{1,2}|` + chineseUnits + `)$`)
	l.address = regexp.MustCompile(`(?:https?://|www\.)[!-~]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|^[a-z0-9-]+\.(?:com|org|net|io|dev|cn)$`)
	l.postscript = regexp.MustCompile(`^(?:p\.? ?s\b|n\.?b\b|另外|补充)`)
	// The text part of a mail gives a link's target after its words.
	l.link = regexp.MustCompile(` ?(?:<(?:https?|mailto|tel):[^<> ]*>|\( ?https?:[^() ]* ?\))`)
	return l
})
