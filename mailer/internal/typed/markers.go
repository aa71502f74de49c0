package typed

import "github.com/mayi/mayi/grants/retraction"

// The tables of markers. Structure decides wherever it can; these name what it cannot.

// Pieces of an attribution.
var (
	address = pattern(`[^\s<>@]@[\w-]+\.\w|<[^\s<>@]+@[^\s<>@]+>`)
	date    = pattern(`\b(19|20)\d\d(\b|年|년)|\d\d?[:：]\d\d|\b\d\d?[./-]\d\d?[./-]\d\d`)
	wrote   = pattern(`(?i)(^|[^\pL])(wrote|writes|schrieb|écrit|escribió|escreveu|escriure|scritto|schreef|geschreven|skrev|skrifaði|kirjoitti|kirjutas|` +
		`napisał|napisała|pisze|napsal|napsala|napísal|napisao|írta|scris|yazdı|rašė|rakstīja|menulis|viết|έγραψε|написал|написала|написав|написа|пишет|пише|כתב|كتب|نوشت)([^\pL]|$)|` +
		`写道|寫道|書きました|のメッセージ|のメール|작성|เขียนว่า|लिखा`)
	clock         = pattern(`\d[:：.h]\d\d`)
	year          = pattern(`\b(19|20)\d\d(\b|年|년)|\b\d\d?[./-]\d\d?[./-]\d\d`)
	dateAfterWord = pattern(`(?i)^[-\s]*(` + wordThenDate + `)`)
	dateFirst     = pattern(`(?i)^[-\s]*(` + wordThenDate + `|\d{1,4}([./-]\d|\.? \pL+\.?,? \d|\s?[年년])|\pL{2,12}\.?,? (den |\pL{3,9}\.? )?\d{1,2}[ .,/].{0,16}\d{4})`)
	// GroupWise's begins as a quoted line does, and heads an unmarked quote.
	groupWiseIntro = pattern(`^>>> [^>].*\d:\d\d.* >>>$`)
	// Lotus Notes heads its quote with a table: the sender, and under that the time.
	notesSender = pattern(`^[^<>:]{0,60}<[^\s<>@]+@[^\s<>]+>$`)
	notesTime   = pattern(`^\d{1,4}[./-]\d\d?[./-]\d{1,4} \d\d?:\d\d( [AP]M)?$`)
	// An attribution that follows typed words on their line.
	runOnAttribution = pattern(`(On|Le|Am|El|Op|Em) (\pL+\.?,? ){0,2}\d[^<>]{4,80}(<[^<>]+> ?)?(wrote|a écrit|escribió|escreveu|schrieb [^:]{1,80}) ?:|在 ?\d{4}[-年].{4,120}写道[:：]`)
)

const (
	wordThenDate   = `excerpts from .{1,60} message of .{0,8}\d|(in a message dated|on|at|le|am|el|il|op|em|no dia|den|på|w dniu|dnia|dne|dňa|pe|în|pada|vào|στις|в|בתאריך|في)\s.{0,32}\d|[在于於]\s*\d`
	dashes         = `[-‐‑–—―_=─]`
	originalTitles = `original|original (message|mail|e-?mail)|reply message|replied message|ursprüngliche nachricht|original-?nachricht|message d['’]origine|message original|mail original|` +
		`mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht|origineel bericht|ursprungligt meddelande|originalmeddelande|oprindelig meddelelse|opprinnelig melding|` +
		`alkuperäinen viesti|wiadomość oryginalna|oryginalna wiadomość|původní (zpráva|e-?mail)|eredeti üzenet|исходное сообщение|` +
		`原始邮件|原始郵件|原邮件|邮件原件|回复的原邮件|回覆的原郵件|原始訊息|原始信息|元のメッセージ|オリジナルメッセージ|원본 (메시지|메일)`
	forwardTitles = `(begin )?forwarded (message|e-?mail)|weitergeleitete nachricht|anfang der weitergeleiteten nachricht|message transféré|début du message (réexpédié|transféré)|` +
		`mensaje reenviado|inicio del mensaje reenviado|mensagem encaminhada|messaggio inoltrato|doorgestuurd bericht|vidarebefordrat meddelande|wiadomość przekazana dalej|` +
		`пересылаемое сообщение|(下面是被|以下是)?转发的?(原?邮件|消息)(信息|内容)?|轉寄的?(郵件|訊息)|転送メッセージ|전달된 메시지`
)

// Lines that stand between a reply and its original.
var (
	rule          = pattern(`^(` + dashes + `|[*~] ?){2,}$`)
	titledRule    = pattern(`^` + dashes + `{2,}.{1,60}` + dashes + `{2,}$`)
	originalRule  = pattern(`(?i)` + dashes + `{2,} *(` + originalTitles + `) *` + dashes + `{2,}|^\*?(` + originalTitles + `)\*?[:：]$|^(original message|原始邮件)$`)
	originalTitle = pattern(`(?i)^(` + originalTitles + `)$`)
	forwardRule   = pattern(`(?i)^` + dashes + `{2,} *(` + forwardTitles + `|forwarded by .*) *` + dashes + `{2,}|^(` + forwardTitles + `) ?[:：]$`)
	// "Label: value", perhaps in bold, or a row of NetEase's table.
	labelled = pattern(`^\*?(\pL[\pL\pM .-]{0,24}?) *\*?[:：]\*?(.*)$|^\| *(\pL[\pL ]{0,24}?) *\|(.*)$`)
)

// The labels of a quoted header, in lower case and without spaces.
const (
	fromLabels  = " from von de da van från fra frá od от откого від lähettäjä feladó kimden dela από מאת من 发件人 發件人 寄件者 寄件人 差出人 送信者 보낸사람 dari từ จาก "
	otherLabels = " sent senttime date to cc bcc subject reply-to importance gesendet datum an betreff kopie envoyé à a pour objet sujet enviado enviadoel enviadaem enviada fecha para asunto assunto data " +
		"inviato oggetto verzonden aan onderwerp skickat till ämne sendt dato til emne lähetetty vastaanottaja aihe wysłano wysłane do temat odesláno komu předmět " +
		"отправлено дата кому копия тема надіслано 发送时间 发送日期 已发送 时间 日期 收件人 抄送 抄送人 主题 寄件日期 傳送時間 收件者 副本 主旨 主題 送信日時 日時 日付 宛先 件名 보낸날짜 날짜 받는사람 제목 "
)

// deviceSignature is the line that an app adds by itself.
var deviceSignature = pattern(`(?i)^[-—\s]*(sent (from|via|with|using)|get (outlook|bluemail|typeapp) for|envoyé (de|depuis|avec|à partir)|(obtenir|télécharge[rz]) outlook|` +
	`enviado (desde|do|de|con|a partir)|(obtener|obter o) outlook|inviato (da|dal|con)|(ottieni|scarica) outlook|verzonden (vanaf|met|vanuit)|verstuurd vanaf|` +
	`gesendet (von|mit|über)|von meinem .{1,40} gesendet|outlook für|diese nachricht wurde von meinem|skickat från|sendt fra|wysłane z|odesláno z|lähetetty|отправлено (с|из))( |$)|` +
	`^[-—\s]*(发自|發自|发送自|来自(我的|[\pL ]{0,12}(邮箱|手机|客户端|iPhone|iPad))|(获取|取得) ?Outlook|[从從]我的.{1,30}(发送|傳送)|.{1,20}から送信$|.{1,20}에서 보냄$)`)

// What tells such a line, and a name, from a sentence that somebody typed.
var (
	device        = pattern(`\pL.*\p{Lu}|(?i:phone|mobile|tablet|device|android|mail|móvil|celular|handy)|手机|手機|邮箱|郵件|客户端|平板|华为|小米|荣耀|飞书|钉钉|企业微信|送信|보냄`)
	furtherClause = pattern(`[,;.!] +\p{Ll}|[;.!] +\pL+ \p{Ll}|[，。；！]\pL`)
	apology       = pattern(`(?i)excuse|forgive|pardon|typos|brevity|smartphone`)
	titled        = pattern(`^\p{Lu}\S*( +[^\p{Ll}\p{Han}\s]\S*)*$`)
	name          = pattern(`^\*?\p{Lu}\S*( +([^\p{Ll}\s]\S*|van|von|der?|of|regards\S*)){0,7}$|^\p{Han}{2,3}$|^\p{Han}.*(公司|部|中心|团队)$`)
	aboutMail     = pattern(`(?i)\bthis (e-?mail|message)\b|[本此][邮郵]件`)
	lowerCase     = pattern(`^\p{Ll}`)
	sentence      = pattern(`^[^@:]* \p{Ll}[^\s@]* \p{Ll}[^@]*$| \p{Ll}+[.!]$|[。！]$`)
)

// runOnSignature is where such a line begins when the break before it was lost.
var runOnSignature = pattern(`Sent (from|via) (my|the|Samsung|Yahoo|Outlook|Mail|Proton)|Get Outlook for|Von meinem|Envoyé (de|depuis) mon|Enviado (desde|do) (mi|meu)|Inviato dal?|发自我的|發自我的|[从從]我的`)

// Gateways word their banners freely, but all say where the mail came from. A sensitivity label stands in the same place.
var (
	bannerOpening = pattern(`(?i)^\W*((caution|warning|attention|notice|note|alert|achtung|vorsicht|external)\b.{0,24})?` +
		`(this (e-?mail|message|mail) (has |was |is )?(originate[sd]|came|comes|sent|received|from|originating)|this is an? external|this sender is).{0,40}\b(outside|external|untrusted)|` +
		`^\W*((caution|warning|attention)\W+)?(this is an )?external( (e-?mail|sender|message|mail))?\W*$|` +
		`^\W*((caution|warning|attention)\W+)?(this is an )?external( (e-?mail|sender|message|mail))? *[-–—:.!\]*].*\b(caution|careful|links?|attachments?|verify)\b|` +
		`^\W*(you don['’]t|some people who received this message don['’]t) often get email from|aka\.ms/LearnAboutSenderIdentification|` +
		`^\W*(caution|warning)\W.*\b(click(ing)? (on )?(any )?links|open(ing)? (any )?attachments|message has had one or more attachments|attachment-warning\.txt)|` +
		`^\W*(achtung|vorsicht|attention|atención|attenzione|let op)\W.{0,60}(e-?mail|courriel|message|correo|nachricht).{0,40}(extern|extérieur|estern|außerhalb|buiten)|^\W*(achtung|vorsicht)\W+externe? |` +
		`^\W*(警告|注意|提醒|提示|安全提示|温馨提示)?\W*[此本该這这]封?(电子)?(邮件|郵件).{0,8}(来自|來自|源自|来源于|是|为).{0,10}外部|^[\[【]外部(邮件|郵件)[\]】]|^[你您]通常不会收到来自|` +
		`^\[?((data )?(classification|sensitivity): *)?((strictly |company )?(confidential|internal|public|restricted|unclassified|official)( use( only)?)?)\]?$|^\[\pL+ (official|internal) use only[^\]]*\]$|` +
		`^ZjQcmQRYFpfptBanner|^this message came from outside|^(allow|trust) sender\W+block sender`)
	fromOutside   = pattern(`(?i)\bthis (e-?mail|message)\b.{0,60}\b(outside|external)|often get email from|[此本该]邮件.{0,20}外部`)
	bannerWording = pattern(`(?i)\b(click(ing)? (on )?(any )?links?|open(ing)? (any )?attachments?|(recogni[sz]e|trust|know|verify) the sender|content is safe|phishing|report suspicious|learn why this is important)\b|` +
		`klicken sie|ne cliquez|(点击|打开|點擊).{0,8}(链接|附件|連結)|钓鱼`)
)

// These say when text that looks like a signature or a quote is somebody talking, and so must not be dropped.
var (
	// hedge is a word that no name, device or date has in it.
	hedge      = pattern(`(?i)(^|[\s,;(])(but|wait|no|not|never|cannot|\pL+n['’]t|dont|only|if|unless|until|after|before|later|tomorrow|first|once|when|except|stop|deny|cancel|hold)($|[\s,.;:!)])|[?？]|[但不别吗]|等[等一下我]|先[^生]|如果|除非|只[能在有]|之[前后]|稍后|明天|拒绝`)
	postscript = pattern(`(?i)^(p\.? ?s\b|n\.?b\b|另外|补充)`)
	// pictureLabel is what a text part has in a picture's place.
	pictureLabel = pattern(`\[[^\]]*(\]|$)|^[^\[]*\]`)
	// tag is the code in brackets that ends the subject of our own mail, and of a reply to it.
	tag  = pattern(`\[([!-Z^-~]{16,})\][^\[]*$`)
	link = pattern(`<(https?:|mailto:|tel:)[^<>]*>|\(\s*https?:[^()]*\)|\[(cid|image|https?):[^\]]*\]|(https?://|mailto:)[!-~]+`)
)

// hedged reports whether text, links aside, has a word that qualifies.
func hedged(text string) bool {
	return len(text) > maxMarker || hedge().MatchString(link().ReplaceAllString(text, "")) || isAfterthought(text)
}

// isAfterthought reports whether a line opens with words that change what went before.
func isAfterthought(text string) bool { return retraction.Opens(text) }
