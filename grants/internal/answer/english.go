package answer

// Hazards: any of these in the first paragraph denies.
const (
	englishQuestions = `
		what(?:'?s)?, why, how, which, who(?:m|se|'s)?, where, whether, wtf, huh, eh, hm+, um+, uh+, erm+
		(?:is|are|am|was|were|do|does|did|can|could|will|would|should|shall|may|have|has|had) (?:you|u|we|i|they)
		¶(?:is|are|was|were|does|did|can|could|will|would|should|has) (?:it|this|that|there|these|those|the|anyone|someone|everything|prod\w*)
		you sure, really∎, seriously, (?:right|correct) though, wonder(?:ing)?, explain, clarify, question, ask, show me, tell me, send me, give me, any chance, elaborate, you mean
		more (?:details?|info\w*|context), send (?:the |a )?(?:diff|plan|details), (?:want|like) to (?:see|know), (?:is|are|it's|that's)(?: \w+){1,4},\s?(?:right|correct|yes)[.\s]*$`

	// The last line is what a few other languages would say after an English yes.
	englishNegations = `
		no+, not, n0t?, nope+, nah+, nay, naw, never, none, nothing, nobody, nowhere, neither, nor, cannot, hardly, negative, false, \w*n't, n/a, n[.\s]o, zero∎
		(?:do|does|did|ca|wo|is|are|was|were|has|have|had|should|would|could|must|ai)nt, don t, donot, avoid, refrain, against, oppose\w*, object, disagree
		den(?:y|ied|ies|ying|ial), reject\w*, refus\w+, declin\w+, dis(?:approv|allow)\w*, un(?:approv|authori|accept)\w*, veto\w*, forbid\w*, prohibit\w*, block(?:ed)?, nack
		stop\w*, halt, abort\w*, cancel\w*, revok\w+, withdraw\w*, retract\w*, rescind\w*, undo, forget, ignore, disregard, opposite, over my dead body, (?:hands|back|call it) off
		belay, stand down, (?:scrap|abandon) (?:it|this|that), (?:drop|scrap|abandon) (?:the|this|that) (?:idea|plan)
		nein, nicht, kein\w*, aber, nur, wenn, morgen, non, pas, mais, sauf, demain, seulement, pero, solo, nunca, manana, nao, mas, niet, nej, nyet, bu ?(?:xing|yao|tong ?yi)`

	englishConditions = `
		but, however, (?:al)?though, tho, yet, except\w*, excluding, exclude, unless, iff?, only, solely, just, or, otherwise, else, instead, rather, alternatively
		provid(?:ed|ing), assum(?:e|ing), presum\w+, supposing, given, long as, (?:so|as) far as, in case, in the event, condition\w*, contingent, depend(?:s|ing|ent)?, subject to, pending, barring, modulo
		without, w/o, minus, apart from, aside from, other than, save for, caveats?, proviso, (?:a|one|the) catch, one thing, limit(?:ed)?, restrict\w*, at most, up to, no more
		must, should, ought, needs?, (?:have|has|got) to, requires?, required, make (?:sure|certain), be sure, ensure, remember, double.?check
		¶(?:check|verify|confirm|test|review|change|replace|switch|swap|edit|get|use|try|keep|leave|skip|spare|omit|preserve)
		(?:take|make|do|run|get|with|create) (?:a |the )?(?:full |fresh )?(?:backup|snapshot|copy), ¶back (?:\w+ )?up, dry.?run, read.?only
		with (?:a|one|two|some|these|the following|minor|small) (?:\w+ )?(?:changes?|tweaks?|edits?|modifications?), with (?:\w+ )?(?:reservations?|changes|modifications)
		^[,:\s]*(?:for|on|in|to) (?:the )?(?:staging|dev|test|testing|qa|sandbox|some|part|half|step|item)
		the (?:other|previous|earlier|last|second|third) (?:one|request|e?mail|message), partial(?:ly)?, partly, in part, half, besides, bar the, permitting, to the extent
		on the (?:assumption|understanding|basis|premise), (?:with|on) (?:my|his|her|their|\w+'s) (?:\w+ )?(?:approval|ok|okay|go|signal|mark|word|say|sign|consent|blessing|permission|confirmation|command), (?:talk|speak|check) (?:to|with) \w+, decides, up to \w+
		run (?:it|this|that) (?:by|past), (?:final|last) (?:say|word), second opinion, (?:tests?|ci|checks?|build) (?:passing|being \w+)∎
		(?:do|run|try) (?:it|this|that) (?:on|at|in|against|from|under), (?:tests?|ci|checks?|lint\w*|backups?|snapshots?|verify|review)(?: \w+){0,3},? (?:and )?then \w+`

	englishDelays = `
		later?, l8r, after\w*, before\w*, prior to, first(?:ly)?, until, til+, when(?:ever)?, while, whilst, during, upon, following, once \w+, soon, shortly, eventually, some ?(?:day|time), one day, another (?:day|time)
		wait\w*, await\w*, hold, holding off, hang on, pause\w*, postpon\w+, defer\w*, delay\w*, stand ?by, park it, sleep on, (?:one|a) (?:sec|second|moment|minute|min), brb, tbd, tbc
		tomor+ow, tmrw?, tonight, overnight, (?:mon|tues|wednes|thurs|fri|satur|sun)days?, (?:on|by|next) (?:mon|tues?|wed|thur?s?|fri|sat|sun), midnight, noon, eo[dw], end of (?:the )?(?:day|week|month|sprint|quarter)
		next (?:week|month|year|time|sprint|quarter|release|window), this (?:afternoon|evening|weekend), (?:in|at|on|over) the (?:morning|afternoon|evening|weekend|future|next|\d+\w*)
		(?:maintenance|change|release) window, (?:off|business|office|working).hours, schedule, starting, effective (?:from|on), at night
		(?:at|around|from) \d+, \d+ ?[ap]\.?m, \d\d?:\d\d, o'clock, half past, (?:at|by) (?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|morning), from now∎, b4, post.(?:freeze|release|launch|deploy\w*), the (?:moment|minute|second|instant), give it (?:\w+ )?(?:minutes|hours?|days?|time), (?:at|over) (?:lunch|dinner)\w*, by (?:then|evening|lunch\w*), (?:in|for) (?:an?|\d+|one|two|three|five|ten|\w+teen|\w+ty|a few|a couple(?: of)?|half an?|about \w+) ?(?:bit|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?)
		(?:on|in|from) (?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|\d[\d/.-]*\w*)
		let me, lemme, let'?s (?:discuss|talk|see|check|review|think|chat|revisit), call me, get back to, look(?:ing)? into, (?:still|am|i'?m) (?:\w+ )?(?:looking|checking|reviewing|thinking|reading|deciding|considering), under review
		(?:i|we)(?:'?ll| will| want to| am going to|'m going to) (?:\w+ )?(?:look|check|review|think|decide|confirm|approve|consider|see|reply|answer|respond|let|do|run|handle), myself, manually, by hand
		shelve\w*, ¶table (?:it|this|that), slow down, sit tight, back.?burner, on ice, rain.?check, think (?:again|twice|it over), re(?:consider|think)
		¶will (?:look|check|review|see|think|decide|confirm), (?:i|we) (?:have )?already (?:did|ran|done|run)`

	englishDoubts = `
		maybe, perhaps, probably, possibly, might, could, would, i'd, (?:i|we) may, i (?:guess|suppose), in (?:principle|theory|general|spirit), theoretically, hypothetically, normally, usually, ordinarily, generally
		mostly, almost, (?:sort|kind) of, kinda, sorta, ish, tentative\w*, provisional\w*, unsure, uncertain, unclear, doubt\w*, hesita\w+, reluctant\w*, worr(?:y|ied|ies), concern(?:s|ed)?, afraid, nervous, suspicious, phishing, idk, dunno
		wrong, incorrect, mistake\w*, accident\w*, in error, (?:a|was) typo, oo+ps, whoops, dangerous, risky, unsafe, reckless, too (?:\w+ )?(?:early|much|many|broad|big|fast), (?:is|it's|that's|looks|seems|sounds) (?:\w+ )?(?:bad|broken|off|fishy|a problem)
		reservations?, misgivings?, (?:the|a|big) problem∎, (?:that|this|it)(?:'ll| will| is going to|'s going to) (?:wipe|break|destroy|kill|crash|erase|take down|delete (?:everything|all|prod\w*)), (?:that|this|it) (?:deletes|wipes|breaks|destroys|erases)
		actually, unfortunately, regrettably, sadly, that said, then again, on the other hand, out of (?:the )?office, auto(?:matic|mated)?.?(?:reply|response)
		i (?:saw|see|read|received|got|have seen|have received) (?:it|this|that|your \w+|the (?:e?mail|message|request))[.!\s]*$`

	englishSarcasm = `
		lol+, lmf?ao, rofl, (?:ha){2,}h?, kidding, jok(?:e|es|ing), jk, j/k, sike, psyche?, sarcas\w+, iron(?:y|ic\w*), yeah,? (?:right|sure), ^[,.\s]*right[.!\s]*$, ^.*\s/s
		your dreams, dream on, you wish, fat chance, nice try, good luck with, pigs fly, hell freezes, like hell, my (?:ass|arse|foot), i'?m the (?:queen|king|pope), said no
		(?:bad|terrible|horrible|awful|dumb|worst|brilliant|genius) (?:idea|plan|move), such an? (?:great|good|smart), because (?:\w+ ){0,4}(?:always|love|so well), went so well, go wrong, at it∎, totally want, i (?:just )?love losing
		insane, crazy, stupid, idiot\w*, nuts, ridiculous, absurd, madness, disaster\w*, fired, i quit, peril, own risk, i dare, kill (?:the|this) (?:session|agent), los(?:e|ing), outages?, bankrupt\w*, (?:whole|entire) company, obviously we, because i (?:enjoy|like|hate), ruin\w*, (?:burn|blow) (?:it all|everything|the \w+) (?:down|up), (?:destroy|nuke|break) (?:everything|prod\w*|the company)`
)

// englishRetractions deny in any paragraph.
const englishRetractions = `
	(?:just|only|i'?m|was) (?:kidding|joking), (?:scratch|strike|belay|cancel|ignore|disregard|forget|retract|withdraw) (?:that|the above|my \w+|what i)
	(?:take|taking|took) (?:it|that|this) back, changed? (?:of |my |our )(?:mind|heart|plans?), second thoughts?, never ?mind, nvm, spoke too soon, i meant? (?:to say )?(?:no|deny)
	(?:sent|replied|approved|said|typed|clicked) (?:\w+ ){0,2}(?:by (?:mistake|accident)|too (?:soon|early)), wrong (?:thread|e?mail|request|button|window|reply)
	(?:do not|don'?t|never|not to|must not|mustn't|shouldn'?t|should not|can'?t|cannot) (?:\w+ )?(?:run|do|proceed|go ahead|execute|deploy|push|merge|apply|start|touch|approve|allow|continue|drop|ship)
	not (?:yet|now|today|approved?|allowed|approving|authori[sz]ed∎), hold off, (?:but|and) (?:only|not|first|wait), only (?:if|after|when|once), wait (?:until|till|for me), on (?:the |one )?condition, answer is no, make (?:that|it) a no, i was wrong, did ?n[o']?t mean`

// englishReservations deny anywhere in a later paragraph, unless they are in a harmless phrase or a legal footer.
const englishReservations = `
	wait, hold (?:on|off|it|until|till|for), hold∎, (?:one|a) sec, no∎, n[.\s]o∎, not∎, ¶not (?:on |in |for )?(?:prod\w*|live|main|master), (?:first|beforehand|before)∎, before (?:you|running|doing|deleting|that)
	(?:you|we) (?:should|must|need to|have to) (?:\w+ )?(?:back|check|verify|test|stop|take), on reflection, having said that, maybe later, not sure, except (?:for |on )?(?:prod\w*|the), (?:prefer|rather) (?:that )?you`

// englishHarmless only look like hazards.
const englishHarmless = `
	no (?:problems?|probs?|worries|worry|issues?|objections?|concerns?|doubt|rush|hurry|pressure|questions|complaints|blockers?|harm|big deal|risk)(?: at all)?, not (?:a|an) (?:problem|issue|big deal), not bad, no.brainer
	(?:i )?(?:don'?t|do not) (?:mind|worry|hesitate), (?:i )?(?:don'?t|do not|can'?t) (?:see|have) (?:a|any) (?:problems?|issues?|objections?|concerns?), (?:nothing|not) to worry(?: about)?, can'?t wait, never better
	no (?:\w+ )?(?:changes?|review|backup|action) (?:is |are )?(?:needed|required|necessary), nothing (?:else |more )?(?:needed|to add), whatever you need∎, i know what (?:it|this|that) does, as is∎, first national, nobody (?:uses|needs)
	(?:no need to|(?:you )?(?:don'?t|do not) (?:need|have) to|don'?t|do not|stop) (?:keep )?(?:ask(?:ing)?|check(?:ing)? with|bother(?:ing)?) (?:me )?(?:about (?:this|it) |this )?(?:again|any ?more|next time|every time|each time)
	no need to (?:ask|wait|reply|confirm|check)(?: (?:for |with )?me)?∎, (?:without|with no) (?:delay|hesitation|a doubt|question|reservations?|further ado), ^[,\s]*why not[.!\s]*$, (?:i )?(?:don'?t|can'?t) see why not
	(?:just|only) (?:for )?(?:this )?(?:once|one time|this time)(?: only)?∎, (?:this )?(?:once|one time|this time) only∎, just this one∎, once (?:more|again|please|thanks)
	just (?:do|go|run|ship|send|push|merge|proceed|fine|great|right|checked|reviewed|looked|verified|tested|confirmed|saw|as)
	(?:that'?s|that is|this is|exactly|just) (?:exactly |just )?what (?:i|we) (?:want(?:ed)?|need(?:ed)?|asked for|meant|expected|discussed|agreed), do what (?:you (?:need|have) to(?: do)?|you need|it takes)
	should be (?:fine|ok|okay|good|safe|all right|alright), (?:that |it )?(?:would|'d) be (?:great|good|fine|perfect|lovely|helpful), which is (?:fine|ok|good|great)
	(?:as soon as|when(?:ever)?) (?:possible|you (?:can|like|want)|you'?re ready|you are ready|ready|convenient)∎, (?:see you|talk(?: to you)?|speak|catch you) (?:on )?(?:later|soon|tomorrow|next week|\w+day)
	(?:have a|happy|enjoy your) (?:(?:good|great|nice|lovely) )?\w+day, keep (?:going|it up|up the|me (?:posted|updated|informed|in the loop)), (?:use|try|keep) (?:it|again)∎, get (?:it done|going|on with it|rid of)
	thanks? (?:you )?for (?:waiting|holding|(?:checking|asking)(?: with me)? first), (?:sorry|apologies) for (?:the |my )?(?:delay(?:ed)?|wait|late|slow), sorry (?:i'?m|this is) late
	(?:we|i) (?:don'?t|do not|no longer) (?:need|use) (?:it|them|that|those|these)(?: any ?more)?∎, no longer (?:needed|used|in use)∎, (?:we|i) need (?:it|this|that)(?: (?:out|done|live))?(?: (?:today|now|asap))?∎, same as (?:before|last time), as before∎
	(?:tel|phone|mobile|fax|reg|registration|company|vat|room) no, no\. ?\d+, (?:please )?(?:excuse|forgive|pardon) (?:any |my |the )?(?:typos|brevity|mistakes)(?: (?:and|or) (?:typos|brevity))?
	¶stop asking(?: me)?∎, check out (?:the|that|this) (?:\w+ )?branch
	^[,.!\s]*(?:please |go ahead and )?(?:stop|cancel|block) (?:the|that|this|those) (?:old )?(?:server|service|container|daemon|instance|vm|order|subscription|ip)s?(?:[,.!\s]+(?:please|thanks))?[.!\s]*$
	get \w+ (?:mail )?for (?:ios|android|mac), (?:please )?(?:consider|think of|think about) the environment before printing`

// englishReports ask for news afterwards, and are harmless to the end of their clause unless that holds one of englishReportHazards.
const (
	englishReports = `
		(?:let (?:me|us) know|lmk|(?:tell|ping|text|e?mail|message|notify|call|update) me|shout|holler|report back|reach out) (?:if|when|once|how|after|afterwards|what happens)
		if (?:anything|something|it|there(?:'s| is| are)|you (?:have|need|hit|run into)) (?:\w+ ){0,3}\w+,? (?:just |please )?(?:let me know|(?:ping|call|tell) me)`
	englishReportHazards = `
		but, first, before\w*, only, until, unless, wait, hold, then, so (?:that )?(?:i|we), and (?:i|we|don'?t|do not), ready, about to, going to, plan, sure, safe, really, will, would`
)

// What may follow the allow word.
const (
	// englishNounUses show that the word is being talked about.
	englishNounUses = `
		(?:is|was|are|were|means|meant|seems|has|does|vs|versus), (?:button|link|list|option|word|answer|vote|reply|man|men)s?`
	// englishVerbUses show that allow or approve has another object or subject than the request.
	englishVerbUses = `
		(?:it|this|that) and (?:you|we|i)(?:'\w+)?, yesterday'?s?, an? (?:hour|day), \w+ to (?:review|check|look|decide), (?:read|write) access, me, us, him, her, yourself, (?:some|more|extra|enough) time, time, \d+, a (?:few|day|week|moment|minute|couple|little), (?:[^t ]\w{2,} |the \w+ )(?:is|are|was|were)`
	// englishParticles may share a clause with "always".
	englishParticles = `allow(?:ed)?, approved?, yes, always, ok(?:ay)?, please, pls, thanks, thank you, thx`
)

// No table has every condition and delay, but most are fragments that open with a preposition ("on my signal"),
// and those can be listed. A clause of the first line that opens so denies, unless it is one of the courtesies.
const (
	englishFragments = `
		about, across, ahead, among, around, as, at, bar, barring, behind, below, between, beyond, by, come, despite, for, from, granted that, in, inside, insofar, into, less, lest, next, on, outside, over
		past, per, post, pre, sans, save, through, to, towards?, under, via, wherever, with, w/ ?\w+, within, any, anything, got, more, quick, sure about
		forward, escalate, will \w+, \w{3,}ing(?: now| about it)?$, (?:received|prematurely|hello|hi|dev|test|qa)$`
	englishCourtesies = `
		as (?:we |you |i )?(?:requested|discussed|agreed|planned|proposed|described|suggested|usual|always|said|per), per (?:our|your|the|my), by (?:all means|the way|me), on behalf of, by \w+(?: \w+)?$, from (?:me|my|us|our), via \w+$
		for (?:now|sure|real|me|this|that|today|prod\w*|release|deploy\w*|merge), (?:to|on|in) (?:prod\w*|all|both|everything|full|a meeting), with (?:pleasure|(?:many |my )?(?:thanks|blessing)), (?:amazing|outstanding|looking good|morning|evening)`
)

// englishNarrowings would make a grant smaller than it is, and so deny after "always".
const englishNarrowings = `once, this time, today, for now, ¶(?:for|on|in|with|to) (?:[^t]\w*|tests?|the \w+), be careful`

// englishLaterNarrowings leave out what opens a sign-off.
const englishLaterNarrowings = `once, this time, today, for now, (?:for|on|in) (?:[^t]\w*|tests?|th(?:e|is) \w+)`

// A sentence of a later paragraph denies if, after any fillers, it begins with an opener or with one of
// package retraction's. A false opener begins the same way and takes nothing back.
const (
	englishFalseOpeners = `(?:don'?t|do not) forget, (?:when|once|after) (?:it'?s|it is|you'?re|you are|that'?s|that is) (?:all )?(?:done|finished|complete), after that, if you (?:have|need) any\w*`
	englishFillers      = `p\.? ?p?\.?s, nb, note, edit, update, btw, oh+, ah+, hm+, um+, uh+, er+, well, ok(?:ay)?, sorry, also, and, so, please, pls, thanks, thank you, hey, important, one more thing`
	englishOpeners      = `
		(?:al)?though, provided, providing, assuming, (?:as|so) long as, subject to, pending, conditions?, caveat, one (?:condition|caveat), that said, then again, instead, rather, otherwise
		yet, nevertheless, excluding, without, use, or, take a (?:backup|snapshot), back (?:\w+ )?up
		if, until, after, before, first, once (?:the|you|it|i|we|that|\w+ (?:is|are|has|have|\w+s)), as soon as, on \w+day, at \d+(?::\d\d)? ?(?:[ap]m)?∎, in (?:an?|\d+) (?:hour|minute|min|day)s?, when, make sure, be sure, ensure, just (?:not|don'?t|do not|make sure|wait|staging|the|on|for)
		hold, pause, stop, halt, cancel\w*, correction, oo+ps, whoops, kidding, jk, sike, psych, ignore, disregard, revoke\w*, undo, skip, leave, ^/?s$
		no+, nah, not, never, don'?t, do not, deny, denied, reject\w*, declined?, refused?, maybe not, better not, let'?s not, let me (?:check|think|look|review|see|verify|confirm)
		(?:later|tomorrow|tonight|next week)(?: please| though| only)?∎, (?:let'?s )?(?:do|run) (?:it|this|that) (?:\w+ )?(?:later|tomorrow|tonight|after|on|at|next), (?:\w+ ){1,3}(?:only|first|instead|though)∎
		(?:i|we) (?:don'?t|do not|can'?t|cannot) (?:want|agree|think (?:so|we|you|this)), i(?:'d| would) rather, (?:i|we) (?:refuse|deny|reject|withdraw|retract|revoke), (?:that|this) (?:was|is) (?:a (?:joke|mistake|no|typo)|sarcasm|not|wrong)`
)

// In a signature these open sentences that are not about the request: notices anywhere, and mottos under the sender's card.
const (
	englishNotices = `
		(?:don'?t|do not) feel, no need to (?:reply|respond), if you(?: are|'re| have|'ve)? (?:receiv|read|get)\w* this`
	englishMottos = `
		don'?t, do not, never, no, not, when, if (?:you|this|it|at first), before you, first \w+`
)

// englishAsking opens a question that was typed without its mark.
const englishAsking = `
	^(?:why|what|which|who|where|how), ^(?:is|are|do|does|did|can|could|will|would|have) (?:you|we|it(?: \w+)+ly|there), ^(?:is|does|will) (?:it|this|that), ^(?:please )?(?:explain|clarify)`

// englishBoilerplate marks a legal or automatic footer, whose ifs and nots are not the person's.
const englishBoilerplate = `
	(?:intended|named) (?:recipient|addressee)s?, intended (?:solely|only|exclusively) for, (?:received?|receiving) this (?:e-?mail|message|communication|transmission)
	this (?:e-?mail|message|communication|transmission)(?: \w+){0,6} (?:confidential|privileged|attachments?|scanned), confidentiality (?:notice|note), (?m:^[^\pL\n]*(?:legal |e-?mail )?disclaimer(?: ?:.*|[^\pL\n]*)$)
	before printing, (?:not|don'?t) print, to unsubscribe, unsubscribe (?:here|at|from (?:this|these|our)), virus.free, no virus(?:es)?, registered office
	registered in (?:england|scotland|wales|ireland|the (?:uk|netherlands|state))`

// englishObjecting opens a sentence that is the person's own, whatever phrase of a footer follows.
const englishObjecting = `but, no, not, don'?t, do not, wait, hold, stop, only, first, fix, check, make sure, wrong`

const (
	// englishStopObjects may follow "stop" in an order to stop.
	englishStopObjects = `
		stop, it, this, that, now, right, there, here, away, at once, immediately, asap, please, pls, thanks, everything, all, of, work, working, running
		(?:the|this|that|your|all) (?:whole |entire )?(?:session|agent|task|run|job|work|thing)s?, what you(?:'re| are) doing`
	englishRefusals = `
		no+, n∎, nope, nah, never, not, negative, don'?t, do not, deny, denied, reject(?:ed)?, refused?, declined?, disapproved?, disallow(?:ed)?, veto(?:ed)?, cancel(?:l?ed)?, abort, halt, stop
		(?:absolutely|definitely|certainly|of course) not, hell no, please (?:don'?t|do not), sorry,? no, i (?:refuse|deny|reject|decline|disagree), i (?:do not|don'?t|can'?t|cannot) (?:approve|allow|agree)`
	englishNoRefusals = `
		no (?:problems?|probs?|worries|issues?|objections?|concerns?|idea|clue|doubt|rush), not (?:sure|certain|bad|a problem|an issue), (?:don'?t|do not) (?:know|mind|care|understand|worry|see|stop|hesitate), \w+ ?\?+∎`
)
