package automatic

// Subjects.
var (
	subjectTag   = pattern(`(?i)^(\[[^\]]{0,80}\]|【[^】]{0,30}】|\{[^}]{0,30}\}|\*+[^*]{1,30}\*+|(external|extern|ext|spam) ?:):? *`)
	gatewayTag   = pattern(`(?i)\b(ext|extern\w*|spam|caution|warning|suspicious)\b|外部|垃圾`)
	anyPrefix    = pattern(`^\pL{1,16}\.? ?[:：]`)
	replySubject = pattern(`(?i)^(re|aw|antw|antwort|sv|vs|r|rif|res|odp|ynt|vá|απ|отв|ответ|回复|回覆|答复|答覆|返信|회신|답장) ?(\[\d+\]|\(\d+\))? ?[:：]`)
	// Finnish replies and Scandinavian forwards share "VS", so it counts as a reply.
	forwardSubject   = pattern(`(?i)^(fwd?|wg|tr|rv|enc|i|doorst|vb|vl|pd|ilt|пересл|转发|轉寄|轉發|転送|전달) ?[:：]`)
	responderSubject = pattern(`(?i)^(re ?[:：] ?)?(auto(matic|mated)?[- ]?(reply|respons(e|der)?|antwort)|out of (the )?office( auto ?reply| reply)?|自动回复|自动答复|自動回覆|自動回復) ?[:：]|` +
		`^(auto(matic|mated)?[- ]?(reply|respons|antwort)|auto ?:|out of (the )?office|ooo\b|vacation (reply|notice|message|auto)|on (vacation|holiday|leave)|away (from|until)|` +
		`abwesen|absence|fuera de la oficina|fuori sede|afwezig|fravær|frånvar|poissa|nieobecn|autosvar|autoodpowiedź|автоответ|(不在|休暇)(通知|のお知らせ|のご連絡)|` +
		// "Automatic", in any language, in the prefix. "Automation" may name a project.
		`[^:：\[]{0,16}(a?[uo]tom[aá]+t(i[^o]|[^i:：]|\b)|автомат|αυτόματ|tự động|אוטומטי|تلقائي|อัตโนมัติ|自[动動](回[复覆復]|答[复覆]|応答|返信)|자동 ?(회신|응답))[^:：\[]{0,20}([:：\[]|$)|` +
		`(accepted|declined|tentative|read|not read|gelesen|nicht gelesen|lu|non lu|leído|letto|gelezen|przeczytano|прочитано|已读|已讀|未读|已阅读|開封済み|recall|delivered|relayed|zugestellt|已送达) ?[:：]|` +
		`(e-?mail )?(abuse|feedback) report|complaint about message|disposition notification|potwierdzenie (odczytania|przeczytania)|read receipt|return receipt|lesebestätigung|(e-mail )?(empfangs|eingangs)bestätigung|accusé de (réception|lecture)|(已读|阅读)回执)|` +
		`[(\[] ?(auto(matic)?[- ]?(reply|response)|out of (the )?office|自动回复) ?[)\]]$`)
	failureSubject = pattern(`(?i)^(undeliver(able|ed)|(returned|bounced) (mail|e-?mail|message)|(mail |e-?mail |message )?delivery (has )?(fail|status|report|notification|problem|error)|failure (notice|delivery)|` +
		`failed (mail|delivery)|mail (system error|failure|could not)|non[- ]?delivery|(message |e-?mail )?not delivered|permanent delivery|unable to deliver|error sending|notice: mail delivery|` +
		`unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar|não é possível entregar|niedostarczon|не удается доставить|недоставленное|` +
		`(系统|邮件)?退信|来自.{1,30}的退信|无法(送达|投递)|未送达|無法傳遞|配信不能|メールエラー|nd[nr] ?:|échec de (la )?(remise|distribution|livraison)|` +
		// The same, after a few words that are no reply's prefix.
		`[^:：\[]{0,30}(undeliverable|(could not|cannot) be delivered|nicht zugestellt|non distribué|niet (bezorgd|afgeleverd)|не доставлено|(投递|发送)失败|[送配]信(エラー|できません)))`)
	delaySubject = pattern(`(?i)^((mail |message )?delivery (is |has been )?delayed|delayed (mail|message|delivery)|message (delivery )?delay(ed)?|your (message|e-?mail) (is|has been) delayed|(returned mail: )?warning: ((could not|cannot) send|message .{0,60}delayed|delayed)|` +
		`[^:：\[]{0,50}\([^)]{0,20}delay(ed)?\)|delivery (status )?notification: (delayed|warning|delivery has been delayed)|zustellung verzögert|verzögerte zustellung|remise (retardée|différée)|` +
		`entrega retrasada|(邮件)?(投递|传递|送达|发送)已?延迟|配信.{0,2}遅延)`)
	// Once a message is known to be a report, a word for "delayed" in its subject's prefix is enough.
	delayPrefix    = pattern(`(?i)^[^:：\[]{0,40}(delay|deferr|transient|temporar|not yet|noch nicht|nog niet|(ещ[её]|пока) не|verzöger|vertra[ag]|r[ei]tard|retras|atras|différ|försen|forsink|viiväs|opóźn|zpožd|gecik|задерж|отлож|延[迟遲]|遅延|지연)`)
	successSubject = pattern(`(?i)^(successful mail delivery|[^:：\[]{0,50}\((success|relay)(ed)?\)|delivery (status )?notification: (success|delivery was successful))`)
)

// Senders.
var (
	daemonSender     = pattern(`(?i)(^|[\s<"])(mailer[-_ ]?daemon|mail[-_.]?daemon|mdaemon|mail delivery (sub)?(system|service)|microsoftexchange[0-9a-f]{32})($|[\s@>"])|<>$`)
	postmasterSender = pattern(`(?i)(^|[\s<"])(post[-_]?master|mailadmin|bounces?|[\w.]+-(admin|owner|bounces))($|[@>"])`)
	noReplySender    = pattern(`(?i)(^|<)(no|do[-_.]?not)[-_.]?reply@`)
	responderName    = pattern(`(?i)(^|; *)(vacation|autoresponder)( |$)`)
	machinePath      = pattern(`(?i)^\s*(<\s*>)?\s*$|mailer-daemon|\+auto_=`)
	comments         = pattern(`\([^()]*\)|;.*`)
)

// What a notice says above the message that it returns.
var (
	returnedMessage = pattern(`(?im)^[> \t]*(received|return-path|dkim-signature|mime-version|x-mayi) ?:|^[> \t]*│|` +
		`^\W*(original message( headers| follows)?|(below this line is|this is) a copy of the message|(unsent|returned) message|message headers follow|原始邮件)\b[^\n]{0,60}$`)
	returnedHeader  = pattern(`(?im)^(received|return-path|message-id|x-mayi):`)
	returnedSubject = pattern(`(?im)^\W*(the )?(subject( of the message is)?|betreff|objet|主 ?题|主旨|件名)\s*[:：].*(\n[ \t]+[^\s:]+( .*)?)*$`)
	// A field of RFC 3464, which some servers write into plain text, and Amazon's JSON form of it.
	action      = pattern(`(?im)^[ \t]*action[ \t]*:[ \t]*([a-z]+)|"action" ?: ?\\?"([a-z]+)`)
	saysWarning = pattern(`(?i)warning (message )?only|only a (warning|temporary failure)|just a warning|nur eine warnung|(simple|qu'un) avertissement|(только|лишь) предупреждение|not a permanent|(do not|don't|no) (need|have) to re-?send|[无不]需重新?发`)
	// Only a promise to go on counts: final bounces quote "try again later" and "deferred" from the other server.
	saysDelayed = pattern(`(?i)will (be retried|retry|continue|keep (on )?(trying|retrying)|try again|be (re)?attempted)|'ll (keep trying|retry|try again)|still (being retried|trying|in the queue|queued)|` +
		`next (delivery )?(attempt|retry)|(remains?|stays?) (queued|in the queue)|queued for (later|retry)|(attempts|retries) (will be made|continue)|will be made to deliver|` +
		`continu(es|ing) to (try|attempt)|is being retried|will (re)?attempt|for (\d+ more|another \d+) (hour|day)|verzögert sich|versuch\w+ es weiter|va réessayer|повторит попытку|` +
		`(is being|has been|was) held (until|for|pending) .{0,40}(moderat|approv|review)|(awaits|awaiting|waiting for|requires) (moderation|(a )?moderator)|等待.{0,6}审核|` +
		`(has|have) not yet been delivered|(hasn't|has not) been delivered yet|(has been|is being|is) delayed|delivery (delayed|incomplete)|delays in delivering|kept in the queue|` +
		`wurde verzögert|noch nicht zugestellt|weiterhin versucht|(est|été) retardée?|se (ha retrasado|seguirá intentando)|` +
		`(继续|再次|重新)(尝试|重试|投递)|将.{0,6}重试|(投递|传递|送达)已?延迟|(再送|配[信送])を(試み|続け|継続)ま|再送を(試み|行い)|配[信送]が遅(延|れ)|nog niet (is )?(bezorgd|afgeleverd)|non è (stato ancora|ancora stato)|ainda não foi entregue|pas encore (été|pu)|(ещ[её]|пока) не (было )?доставлено|попытки .{0,30}продолж`)
	saysFinal = pattern(`(?i)this is a permanent|permanent (error|failure|fatal)|failed permanently|(has|have|'ve) given up|not going to try again|(will not|won't) (be retried|retry|continue|try)|no (further|more) (delivery )?(attempts|retries)|` +
		`(delayed|queue) (for )?too long|retry time(out)? exceeded|stopped trying|aucune (autre|nouvelle) tentative|keine weiteren (zustell)?versuche|不再(尝试|重试)`)
	// A warning tells what will happen "if the failure is permanent".
	supposition = pattern(`(?i)\b(if|unless|until|before|in case)\b[^.,:]*`)
	saysFailed  = pattern(`(?i)(could|can) ?(not|n't) be delivered|(was|were) ?(not|n't) delivered|has not been delivered|action: failed|delivery .{0,20}was stopped|could not be reached|message .{0,60}was (rejected|blocked)|(unable|not able|n't able|failed) to deliver|undeliverable|delivery .{0,40}fail(ed|ure)|did not reach the following|` +
		`automatically rejected|error delivering|user unknown|unknown (user|recipient)|no such (user|mailbox)|invalid (user|recipient)|recipient.{0,30}(rejected|not found)|mailbox (is )?(full|unavailable)|` +
		`\b5[0-7]\d[ -]+#?5\.\d\.\d|"notificationType\\?" ?: ?\\?"Bounce|not (a )?member|nicht zugestellt|niet (worden )?(bezorgd|afgeleverd)|n'a pas pu être (remis|distribué)|не (может быть )?доставлено|退信|被退回|[无無]法(送达|投递|发送|傳遞)|(投递|发送)失败|(送信|配信)できません`)
	saysDelivered = pattern(`(?i)successfully (delivered|relayed)|(was|has been) (delivered|relayed) (successfully|to)|delivery (was|has been) successful|"notificationType\\?" ?: ?\\?"(Delivery|Complaint)|成功(投递|送达)|投递成功`)
	opensAsReport = pattern(`(?i)^\W*(error\b|(your|the|this) (e-?mail|message|mail)\b|the following (address|recipient)|message (could|was|not)|delivery\b|undeliver|unable to|this is (an? auto|the)|hi\. this is|[45]\d\d[ -])`)
	diagnostic    = pattern(`(?im)^diagnostic-code[ \t]*:[ \t]*(?:[\w-]+;)?(.*(?:\n[ \t].*)*)`)
	statusCode    = pattern(`(?:^|[^\w.])([45]\.[0-7]\.\d{1,3})(?:$|[^\w.]|\.(?:$|\s))`) // and no part of an IP address
	statusField   = pattern(`(?im)^[ \t]*status[ \t]*:[ \t]*([45]\.\d\.\d{1,3})\b`)
	smtpReply     = pattern(`(?m)\b[45][0-7]\d[ -].{4,}$|\b[45]\.\d\.\d{1,3}\b.{4,}$`)
)

const (
	chineseGreeting  = `((尊敬的|亲爱的)\pL{0,8}[^\pL\d]+|([您你]好|(感谢|谢谢)[您你]?的?(来信|邮件)|[您你]的(来信|邮件)我?已经?收到)[^\pL\d]*)+`
	chineseThisIs    = `(这是|此为|[本此]邮件[是为])`
	chineseAutoReply = `自动(回复|答复)(的?(邮件|信息|消息|信))?($|[^\pL\d])`
)

// What other machines say where a person would type.
var (
	reaction = pattern(`(?i)^\[(like|heart|celebrate|laugh|surprised|sad)\]|^(\[[^\]\n]{1,40}\]|[^\pL\d\s]{1,8}|like|heart|celebrate|laugh|surprised|sad)?[^\n]{0,120}\s*` +
		`(reacted to your message|hat auf ihre nachricht reagiert|a réagi à votre message|reaccionó a su mensaje|ha reagito al tuo messaggio|reagiu à sua mensagem|[对對][你您]的(邮件|消息|郵件)[做作]出了?(回应|反应|回應)) ?[:：]`)
	saysAutomatic = pattern(`(?i)^[^\pL\d]*((hello|hi|dear \w+)[^\pL\d]+|` + chineseGreeting + `)?((this is an?|this (message|e-?mail) (is|was)( an)?) (auto(matic|mated)?[- ]?(reply|response|message)|(automatically|auto)[- ]?generated|(generated|created|sent) automatically)|` +
		`(the|your) (message|e-?mail)\b.{0,200}(verify|confirm|prove) (that )?you('re| are) (an? )?((real|live) )*(human|person)|` +
		`dies ist eine automatische?|ceci est une réponse automatique|` + chineseThisIs + `(一[封条个])?(来自.{1,20}的|我的|由)?(系统|邮箱|邮件|假期|休假|发[出送]的)*` + chineseAutoReply + `)`)
	// With any words in the middle it may be a person who speaks of such a reply, unless it opens a mail that quotes nothing.
	opensAsAutomatic  = pattern(`^[^\pL\d]*(` + chineseGreeting + `)?` + chineseThisIs + `.{0,24}` + chineseAutoReply)
	mentionsAutomatic = pattern(chineseThisIs + `.{0,24}` + chineseAutoReply + `|(?i:\bthis is an? auto(matic|mated)?[- ]?(reply|response))`)
	// Receipts, and a help desk's acknowledgement.
	saysArrived = pattern(`(?i)^[^\pL\d]*((hello|hi|dear|thanks?|[您你]好).{0,70})?(` +
		`(return|read) receipt\b|this is a (return |read )?receipt|(your|the) (message|e-?mail|document)\b.{0,400}(was|has been) (read|opened|displayed|deleted without being read)\b|` +
		`ihre nachricht.{0,400}wurde .{0,60}(gelesen|angezeigt)|votre message.{0,400}a été (lu|affiché)|[您你].{0,60}的邮件.{0,200}已经?被?(阅读|打开)|` +
		`(your |an? (new )?)?(support )?(case|ticket|request|inquiry|enquiry)\b.{0,40}\d.{0,40}(was|has been) (opened|created|received|logged)|` +
		`we('ve| have) received your (message|e-?mail|request|inquiry|enquiry))`)
	saysAway = pattern(`(?i)^[^\pL\d]*((hello|hi|dear|thanks?|hallo|guten tag|sehr geehrte|vielen dank|bonjour|merci|hola|gracias|buongiorno|grazie|olá|beste|bedankt|hej|здравствуйте|добрый день|[您你]好|お世話|いつも|ご連絡).{0,70})?(` +
		`I( am|'m|’m| will be) (currently |now )?(out of (the )?office|away|on (vacation|holiday|(annual |parental )?leave))\b.*(access|return|back|until|urgent|assistance)|` +
		`ich (bin|befinde mich) .{0,50}(nicht im (büro|haus)|abwesend|im urlaub|außer haus)|je (suis|serai) (actuellement )?(absent|en congé)|(estoy|estaré|me encuentro) (fuera de la oficina|de vacaciones|ausente)|` +
		`(sono|sarò) (assente|fuori (ufficio|sede)|in ferie)|(estou|estarei) (ausente|de férias)|ik ben .{0,40}(afwezig|met vakantie)|jag är .{0,20}(semester|ledig)|я .{0,30}в отпуске|` +
		`(我|本人).{0,12}(休假|不在办公室)|(現在|ただいま).{0,20}(不在|休暇)|[您你]的(邮件|来信)我?已经?收到.{0,20}尽快.{0,6}回复)`)
)
