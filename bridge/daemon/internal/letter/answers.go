package letter

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/grants"
)

// offerAnswers offers yes and no. Its sentences have their allow words early and in
// quotation marks, where no client's wrapping brings one to the start of a line.
func (l *letter) offerAnswers() {
	r := l.request
	if r.MayRemember() || r.OnceOnly {
		l.coverage("letter.always_would")
	}
	if r.Quorum > 1 && r.Offer != nil && !r.OnceOnly {
		l.add(styleSmall, l.Say("letter.always_needs_all"))
	}
	l.buttons(r.MayRemember())
	if r.Confirm {
		l.note("letter.word_alone")
	} else {
		l.note("letter.only_the_word")
	}
	if r.DropsReason {
		l.note("letter.words_are_dropped")
	}
}

func (l *letter) button(word, effect, tone string) choice {
	return choice{word: word, label: l.With("letter.button", text.Args{Text: word}), effect: l.Say(effect), tone: tone}
}

func (l *letter) buttons(withAlways bool) {
	choices := []choice{l.button(l.Say("letter.word_allow"), "letter.choice_allow", "yes")}
	if withAlways {
		choices = append(choices, l.button(l.Say("letter.word_always"), "letter.choice_always", "plain"))
	}
	choices = append(choices, l.button(l.Say("letter.word_deny"), "letter.choice_deny", "no"))
	l.blocks = append(l.blocks, block{style: styleChoices, choices: choices})
}

// offerOptions lists a question's choices, and gives each a button. A label is the agent's text, so its number leads.
func (l *letter) offerOptions() {
	var lines []string
	var choices []choice
	for i, key := range grants.OptionKeys(l.request.Options) {
		line := key + ". " + display.Line(l.request.Options[i])
		lines, choices = append(lines, line), append(choices, choice{word: key, label: shorten(line, 60), tone: "plain"})
	}
	l.excerpt(styleQuote, l.Say("label.options"), strings.Join(lines, "\n"), optionsRoom)
	l.blocks[len(l.blocks)-1].textOnly = slices.EqualFunc(lines, choices, func(line string, c choice) bool { return line == c.label })
	l.blocks = append(l.blocks, block{style: styleChoices, choices: choices})
	switch {
	case l.request.TakesOnlyAChoice():
		l.add(styleProse, l.Say("letter.choose_only"))
	case l.request.Multiple:
		l.add(styleProse, l.Say("letter.choose_several"))
	default:
		l.add(styleProse, l.Say("letter.choose_one"))
	}
	if first := choices[0].word; first != "1" {
		l.add(styleProse, l.With("letter.choose_as_marked", text.Args{Text: first}))
	}
}

// coverage says what "always" reaches, in the sentence that code names.
func (l *letter) coverage(code string) {
	l.add(styleSmall, l.With(code, text.Args{Text: l.Always(l.request, l.toolName(), l.cfg.Grants.TTL)}))
	l.excerpt(styleCode, "", eachOnALine(l.Covered(l.request)), coveredRoom)
}

func (l *letter) toolName() string {
	if l.isPlainName(l.request.Tool, "_-") {
		return l.request.Tool
	}
	return l.Say("letter.this_tool")
}

// isPlainName reports whether a name that an agent gave may stand in one of mayi's own sentences. It may have letters, digits and signs.
func (l *letter) isPlainName(name, signs string) bool {
	unusual := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(signs, r)
	}
	return name != "" && len(name) <= 40 && !strings.ContainsFunc(name, unusual) && !l.margin.holdsAllowWord(name) && display.Line(name) == name
}

func (l *letter) offerStop() {
	if l.request.SessionID != "" {
		l.note("letter.stop_session")
	} else if l.request.Pending() && !l.request.NoReply && !l.request.Kind.Own {
		l.note("letter.stop_request")
	}
}
