package answer

// Chinese entries match anywhere, so a single character stands for every word that holds it,
// and chineseHarmless takes out the innocent ones. Text is folded to simplified characters first.

// Hazards: any of these in the first paragraph denies.
const (
	chineseQuestions = `
		[吗么呢嘛啥谁哪几何咋怎咩乜], 多少, 多久, 多长, 难道, 请问, 是否, 对吧, 是吧, 确定, 真的∎, 解释, 说明一下, 疑问, 问一?下, 问我, 给我看, 发给?我, 告诉我
		[是有]\p{Han}{1,6}吧, 理由, 详细, 说说`

	chineseNegations = `
		[不没别勿莫否非无未甭唔冇咪毋拒禁停撤], 休想, 免谈, 免了, 反对, 取消, 驳回, 退回, 打回, 作废, 作罢, 算了, 罢了, 放弃, 中止, 终止, 收回, 忽略, [住收]手, 打住, 避免, 很难, 难以, 相反`

	chineseConditions = `
		[但只仅除如若倘假须需限才却虽或就再], 可是, 然而, 尽管, 要是, 万一, 一旦, 的话, 前提, 条件, 情况下, 取决, 视情况, 看情况, 为准, 方可, 即可, 则∎, 则[可执同]
		务必, 必要, 一定要, 确保, 确认, 保证, 记得, 记住, 要求, 你得, 还得, 还要, 还是, 而是, 改[成为用到], 改一?下, 换, 保留, 跳过, 排除, 部分, 一半, 其中, 其[余他它], 另一, 上一[个封条], 最多, 第[一二三1-3][条个项步], 去掉, 加上, 另说, 留着, 用测试, [找报由]\p{Han}{1,3}(?:批|定∎|拍板), ¶听[^你\P{Han}]\p{Han}{0,2}的∎, 说了算
		(?:完|完成|完毕|好了?|通过|过了)即?(?:执行|运行|部署|上线|发布|删|跑)
		(?:请|要|注意|做好|做个|做下)备份, 备份一?下, 试运行, 演练, ^[,:\s]*在?(?:测试|预发|开发)环境`

	chineseDelays = `
		[先后前等待稍暂缓晚迟慢], 明[天早日年儿], 下[周午次个礼星月班], 中午, 凌晨, 半夜, 夜[里间], 周[一二三四五六日天末], 星期, 礼拜, 月[底初末], 年底, 改[天日期], 择[日期机], 隔天, 次日, 回头, 一会, 过[会几两一], 到时, 届时, 时候, 延[期时], 推[迟后], 搁, 挂起, 放一?放, 压一压, 见机, (?:收到|接到|听)我?的?(?:通知|指令|消息)
		[\d一二两三四五六七八九十半]+ ?个?(?:点|分钟|小时|钟头|天|周|号), \d+ ?[月日], [完好过束]时, 窗口, 低峰, 让我, 容我, 我来, 我自己, 手动, 我[在去]?(?:看|查|想|问), 看[看一下], 想[想一], 考虑, 商量, 讨论, 研究, 评估, 核实, 请示, 正在, 我要看, 已读∎`

	chineseDoubts = `
		原则上, 理论上, 基本, 大[概致体], 也许, 可能, 应该, 似乎, 好像, 恐怕, 估计, 勉强, 姑且, 犹豫, 担心, 顾虑, 怀疑, 存疑, 异议, 有问题, 有风险, 危险, 风险[太很较], 太[早快急多], 慎重, 三思
		错, 误, 手滑, 其实, 本来, 原本, 按理, 一般, 通常, 抱歉, 遗憾, 可惜, 会(?:删|丢|挂|崩|出事|影响), 看法, 观点, 说法, 自动回复, [呃额]∎`

	chineseSarcasm = `
		[屁鬼疯傻蠢], ¶滚, 个[头毛球锤啥蛋p], 毛线, 你[妹妈个], 大爷, 才怪, 怪了, 做梦, 梦里, 想得美, 想多了, 下辈子, 猴年, 太阳.西, 呵呵, 哈哈, 笑死, 搞笑, 玩笑, 逗[你我], 骗你, 删光, 反话, 反讽, 狗头, 扯淡, 胡[说扯闹], 找死, 跑路, 完蛋, 你敢, 试试看, 你负责, 失业, 真有你的, 你可真, 天才`
)

// chineseRetractions deny in any paragraph.
const chineseRetractions = `
	撤回, 撤销(?:刚|上|同意|批准), 收回, 反悔, 改变?主意, 当我没说, 不算数, 作废, 开玩笑, 逗你, 骗你, 才怪, [发点回看说搞打弄]错了?∎, [发点回看说搞打弄]错了, 手滑, 误[发点触操], 不同意, 不批准
	(?:不要|不许|不准|不能|不可以?|别|勿|暂不|先不|不用)再?(?:执行|运行|部署|上线|发布|合并|推送|操作|继续|跑|动|做|删), 先别, 先不, 暂缓, 再执行, 才[能可], 前提是, 条件是, 等我(?:确认|通知|回|消息)`

// chineseReservations deny anywhere in a later paragraph, unless they are in a harmless phrase or a legal footer.
const chineseReservations = `先(?:备份|停|等|测|确认), 除外, 等一?[下等会], 不要了, 算了, 不行, 还是(?:不|别), 的话∎, 不确定, 停一?下`

// chineseHarmless only look like hazards. Each must not be the start of a condition, as 没问题 is in 没问题再执行: 再 is left.
const chineseHarmless = `
	(?:应该)?(?:没有?|无|毫无|没什么|没啥)(?:任何)?(?:问题|意见|异议|疑问|毛病|风险), 没关系, 没事, 没错, 没用了, 不要紧, 不着?急, 之前已经?, [这那]几[个条项], (?:现在|马上|这)就, 不错, 无妨, (?:问题|影响|风险)不大, 不客气, 不用(?:谢|客气|担心), 别(?:担心|客气), 不好意思, 不胜感激
	(?:已经?)?(?:确认|核对|检查)过?无误∎, 已经?(?:确认|核实|评估|讨论), (?:确认|核实|评估|讨论|商量)过了?, 我(?:看|查)(?:过了?|了), 确认(?:执行|同意)?[。.!\s]*$
	(?:(?:以|之|今)后|下次|后[面续])?都?就?(?:不用|不必|无需|无须|不需要|不要|别)(?:再|每次都?)+(?:来)?(?:问|询问|请示|确认|找)我?, (?:(?:以|之|今)后|下次)?(?:不用|不必|无需|无须|不需要)(?:问|询问|请示|等)我?了?∎, [以之今]后别问我?了
	非常, 特别, [识分级区类性]别, 未来, 无线, [这那]么, 那就, ¶就(?:这样|这么|按|照|是这), (?:就|仅|只|仅限|只限)(?:这|此|本)一?[次回]∎, 再见, 再次感谢, 再接再厉, 再(?:试|跑)一[次遍下]
	[删清移解]除, 先生, 先谢, [前后]端, [前后]台, 目前, 当前, 期待, 久等了?, 晚安, 晚上好, 下午好, 周末(?:愉快|快乐), 明天见, (?:抱歉,?)?回复?(?:晚|迟)了, 快一?点, 小心一点, 早一?点休息
	^(?:停止|停掉|停用|取消)(?:该|这个|旧的?)?(?:服务器?|容器|实例|订单|订阅)(?:,?谢谢)?[。.!\s]*$, 刚才在?(?:开会|忙|路上), (?:谢谢|感谢|多谢|辛苦了?),?(?:[小老][何莫]|[何莫][总工])
	有限(?:责任)?公司, 权限, 需求, 缓[存冲], 如[题上意]∎, 如期, [替切更转]换∎, 请假, 休假, 假期愉快, [\d-]+号[楼院], [路街道]\d+号`

// chineseReports ask for news afterwards, and are harmless to the end of their clause unless that holds one of chineseReportHazards.
const (
	chineseReports = `
		(?:如果?|若|要是)?(?:有|遇到|出现?)(?:任何|什么|啥)?(?:问题|情况|异常|疑问|需要)(?:的话)?,?请?(?:随时|及时|再|就|直接)*(?:找|联系|告诉|通知|叫|问|反馈|沟通|[跟和与]我)
		(?:执行|部署|发布|上线|[做跑弄搞])?(?:完成|完毕|完|好|结束)(?:了|[之以]?后)*,?请?(?:记得|再)?(?:告诉|通知|告知|回复|发给?|[跟和给]我)`
	chineseReportHazards = `[先前但只才等别], 我.*再, 不要, 确认`
)

// What may follow the allow word.
const (
	// chineseNounUses show that the word is being talked about.
	chineseNounUses = `[书函率权票者人方]∎, [书函率权票者], 按钮, 链接, 选项, 与, 和, 还是, 是, 的\p{Han}, 过, 意味, 表示, 代表, [这那]?[两二俩]个?字, 这个词, 归, 了?又`
	// chineseContinuations may follow an added allow word such as 可以 without a break.
	chineseContinuations = chineseParticles + `
		的, 好, 行, 可以, 就这, 执行, 运行, 继续, 开始, 操作, 部署, 发布, 上线, 合并, 提交, 推送, 删, 去[做吧], 做, 跑, 通过`
	// chineseParticles may share a clause with 一直同意.
	chineseParticles = `[吧啊呀啦哦噢喔哈了咯嘞哒滴], 同意, 谢谢, 多谢, 感谢, 辛苦, 没问题, 不用再问我?`
)

// chineseFragments open a clause that sets a time, a place or a procedure.
const chineseFragments = `[以经凭视在用从到当于跟找趁], 有空, 抽空, 过阵, 走.{0,4}流程, 请?(?:补充|提供|说明|给出), 原因, \p{Han}{1,3}节$`

// chineseNarrowings would make a grant smaller than it is, and so deny after 一直同意.
const chineseNarrowings = `一次, 这次, 本次, 今天, 针对, 对于`

// A sentence of a later paragraph denies if, after any fillers, it begins with an opener. A false opener begins the same way and takes nothing back.
const (
	chineseFalseOpeners = `(?:别|不要)忘`
	chineseFillers      = `[哦噢啊呃嗯额唉哎呀], 对了, 另外, 还有, 补充一?[下句点]?, 注意, 备注, 附, 抱歉, 对不起, 谢谢, 请, 麻烦, 你, 那`
	chineseOpeners      = `
		[只仅除先等勿停慢暂若否], 不(?:对|是|可|能|准|许|了|用了|∎), 然而, 就是, 如果?, 要是, 假如, 前提, 条件, 必须, 务必, 一定要, 确保, 需要先, 记得先, 且慢, 待
		撤, 驳回, 更正, 纠正, 其实, 还是, 再(?:想|等|看|说|考虑), (?:让我|我再|我先)(?:想|看|考虑|确认), 想了想, 刚才, 改[成为用天]
		(?:明[天早]|下?周.|下周|[上下]午|晚[点上些]|稍后|今晚|回头)(?:再|执行|吧|∎), \p{Han}+后再`
)

// chineseNotices open a sentence of a signature that is not about the request.
const chineseNotices = `(?:如果?|若)[您你]?在?非工作时间, (?:如果?|若)[您你]?有任何`

// chineseAsking shows a question that was typed without its mark.
const chineseAsking = `为什么, 为啥, 为何, 干[嘛吗啥], 什么意思, 请问, [吗呢]∎`

// chineseBoilerplate marks a legal footer, whose ifs and nots are not the person's.
const chineseBoilerplate = `[本此该]电?子?邮件.{0,20}(?:保密|机密|附件|仅), (?:指定|预期|目标)的?(?:收件|接收)[人者], [误错]收, (?m:^[^\pL\n]*(?:免责|保密)声明), 打印[本此]?邮件, (?:如需|若要|点击).{0,6}退订`

// chineseObjecting opens a sentence that is the person's own, whatever phrase of a footer follows.
const chineseObjecting = `但, 不, 别, 先, 等, 停, 只`

const (
	// chineseStopObjects may follow 停止 in an order to stop.
	chineseStopObjects = `[吧啊呀], 停止, 执行, 运行, 操作, 工作, 任务, 会话, 一切, 所有, 全部, 当前, 这个, 整个, 的, 立[即刻], 马上, 谢谢`
	chineseRefusals    = `我?(?:拒绝|不同意|不批准?|反对), 不, 别, 否, 驳回, 取消, 算了, 禁止, 没门, 停, 终止, 中止, [先暂]时?[不别], 请[勿不别], [👎❌🚫⛔🛑🙅]`
	chineseNoRefusals  = `不(?:错|知道|确定|清楚|明白|懂|太|好意思|客气|用[谢再问]|反对|介意|过), 别(?:担心|客气|的), \p{Han}{1,4}(?:吗|\?)`
)

// A surname and one or two more characters, on a line of their own or after a dash, are a name and not read.
const (
	surnames = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤"
	// neverInNames keeps 莫急, 何必 and 周五 from passing for names.
	neverInNames = "不没别勿否吗呢么等急必时动停要删做跑慌苦止况故为谁虑险批准定说后再一二三四五六日末"
)
