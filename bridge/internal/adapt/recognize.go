package adapt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
)

// An adapter writes English, because it does not know the daemon's language. The functions here
// let the daemon find those words in a request again. Whatever they return spells the request's
// text exactly when it is worded in English, so nothing that the agent sent can get lost.

// Summary returns the request's summary as a phrase, if an adapter would have derived
// just that summary from the rest of the request. Otherwise it is the caller's own.
func Summary(r wire.Request) (Phrase, bool) {
	for _, derive := range []func(wire.Request) (Phrase, bool){commandSummary, toolSummary, fileSummary, filesSummary, sandboxSummary, exitSummary, turnSummary} {
		if phrase, ok := derive(r); ok && phrase.String() == r.Summary {
			return phrase, true
		}
	}
	return Phrase{Text: r.Summary}, false
}

func commandSummary(r wire.Request) (Phrase, bool) {
	phrase, ok := parsePhrase(r.Summary, CodeRun, CodeTypeInTerminal)
	if !ok || r.Command == "" {
		return phrase, false
	}
	start, cut := strings.CutSuffix(phrase.Text, "…")
	start = strings.TrimSpace(start)
	return phrase, slices.ContainsFunc([]string{r.Command, WithoutShell(r.Command)}, func(command string) bool {
		command = strings.TrimSpace(command)
		return command == phrase.Text || cut && strings.HasPrefix(command, start)
	})
}

func toolSummary(r wire.Request) (Phrase, bool) {
	phrase, _ := parsePhrase(r.Summary, CodeUse, CodeConnect, CodeSearch)
	switch phrase.Code {
	case CodeUse:
		return phrase, r.Tool != "" && (phrase.Text == r.Tool || strings.HasPrefix(phrase.Text, r.Tool+": "))
	case CodeConnect:
		return phrase, r.Tool == NetworkTool
	default:
		return phrase, phrase.Code == CodeSearch && r.Tool != ""
	}
}

func turnSummary(r wire.Request) (Phrase, bool) {
	switch r.Kind {
	case wire.KindPlan:
		return parsePhrase(r.Summary, CodePlan)
	case wire.KindReport:
		return parsePhrase(r.Summary, CodeEndedSilently, CodeFailed)
	}
	return Phrase{}, false
}

// exitSummary finds how an agent or a command ended, in the words of [os.ProcessState].
func exitSummary(r wire.Request) (Phrase, bool) {
	if r.Kind != wire.KindReport {
		return Phrase{}, false
	}
	if failed, ok := parsePhrase(r.Summary, CodeFailed); ok {
		state, ok := parsePhrase(failed.Text, CodeItemExitStatus, CodeItemSignal)
		return Phrase{Code: CodeAgentExited, Items: []Phrase{state}}, ok
	}
	fields := strings.SplitN(r.Summary, ": ", 3)
	for i := 1; i < len(fields); i++ {
		if state, ok := parsePhrase(strings.Join(fields[:i], ": "), CodeItemExitStatus, CodeItemSignal); ok {
			return Phrase{Code: CodeCommandExited, Items: []Phrase{state}, Text: strings.Join(fields[i:], ": ")}, true
		}
	}
	return Phrase{}, false
}

func fileSummary(r wire.Request) (Phrase, bool) {
	if len(r.Paths) == 0 {
		return Phrase{}, false
	}
	for _, code := range []Code{CodeCreate, CodeOverwrite, CodeEdit, CodeDelete, CodeRead} {
		phrase := Phrase{Code: code, Text: shortPath(r.Cwd, r.Paths[0])}
		if phrase.String() == r.Summary {
			return phrase, true
		}
		if len(r.Paths) > 1 && strings.HasPrefix(r.Summary, phrase.String()) {
			return Phrase{Code: CodeChangeAndMove, Text: shortPath(r.Cwd, r.Paths[1]), Items: []Phrase{phrase}}, true
		}
	}
	return Phrase{}, false
}

func filesSummary(r wire.Request) (Phrase, bool) {
	phrase := Phrase{Code: CodeChangeFiles}
	if _, err := fmt.Sscanf(r.Summary, "Change %d files:", &phrase.Count); err != nil || r.Kind != wire.KindFileChange {
		return phrase, false
	}
	_, list, _ := strings.Cut(r.Summary, ": ")
	phrase.Items = parseList(list, r, CodeItemCreate, CodeItemOverwrite, CodeItemEdit, CodeItemDelete)
	return phrase, phrase.Items[0].Code != ""
}

func sandboxSummary(r wire.Request) (Phrase, bool) {
	phrase := Phrase{Code: CodeWidenSandbox}
	if _, list, ok := strings.Cut(r.Summary, ": "); ok && r.Tool == PermissionsTool {
		phrase = Phrase{Code: CodeWidenSandboxTo, Items: parseList(list, r, CodeItemNetwork, CodeItemReadOther, CodeItemWriteOther, CodeItemRead, CodeItemWrite)}
	}
	return phrase, r.Tool == PermissionsTool
}

// parseList takes a list apart at its commas. A file's name may have a comma too, so an
// item is recognised only if it names one of the request's paths, or the list is cut there.
func parseList(list string, r wire.Request, codes ...Code) []Phrase {
	var items []Phrase
	for text := range strings.SplitSeq(list, ", ") {
		item, _ := parsePhrase(text, codes...)
		start, cut := strings.CutSuffix(item.Text, "…")
		start = strings.TrimSpace(strings.TrimSuffix(start, ", "))
		named := func(name string) bool { return name == item.Text || cut && strings.HasPrefix(name, start) }
		if item.Text != "" && !slices.ContainsFunc(r.Paths, func(path string) bool { return named(path) || named(relative(r.Cwd, path)) }) {
			item = Phrase{Text: text}
		}
		items = append(items, item)
	}
	return items
}

// Line is a note or an argument in a request's detail. An argument may span several lines of text.
type Line struct {
	Phrase
	// Name and Value are set for an argument. Value has lost the indentation of its further lines.
	Name, Value string
}

// Detail takes apart a detail that an adapter wrote. The lines' phrases, joined by line breaks,
// are the whole of it. It returns nil if the request is not an adapter's, or has no such detail.
func Detail(r wire.Request) []Line {
	var text string
	summary, derived := Summary(r)
	if !derived || json.Unmarshal(r.Detail, &text) != nil || text == "" {
		return nil
	}
	return parseLines(text, summary.Code != CodeUse)
}

// Path returns one of a request's paths as a phrase. It has a code only if its folder is unknown.
func Path(path string) Phrase {
	phrase, _ := parsePhrase(path, CodeInAnyFolder)
	return phrase
}

// parseLines labels arguments only for a host's own tool. Those of another tool are its data, whatever their names.
func parseLines(text string, ownTool bool) []Line {
	codes := []Code{CodeNewTextOnly, CodeTwoTextsOnly, CodeNotADiff, CodeControlSymbols, CodeUnknownStart, CodeStartingFolder, CodeGrantRoot, CodeRanFor,
		CodeFieldDescription, CodeFieldReason, CodeFieldInstruction, CodeFieldTimeout, CodeFieldBackground, CodeFieldReplaceAll, CodeFieldNoSandbox}
	if !ownTool {
		codes = []Code{CodeShownAsContent, CodeReadOnlyHint}
	}
	var lines []Line
	start := 0
	for end := 0; end <= len(text); end++ {
		if end < len(text) && (text[end] != '\n' || strings.HasPrefix(text[end+1:], "  ")) {
			continue
		}
		entry := text[start:end]
		start = end + 1
		var line Line
		if name, value, ok := strings.Cut(entry, ": "); ok && !strings.ContainsAny(name, " \n") {
			line.Name, line.Value = name, strings.ReplaceAll(value, "\n  ", "\n")
		}
		line.Phrase, _ = parsePhrase(entry, codes...)
		if line.Code == CodeShownAsContent && line.Value != shownAsContent { // a value that merely ends so
			line.Phrase = Phrase{Text: entry}
		}
		lines = append(lines, line)
	}
	return lines
}
