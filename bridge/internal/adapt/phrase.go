package adapt

import (
	"strconv"
	"strings"
)

// Code names one of the sentences that the adapters write into a request.
type Code string

// The summaries.
const (
	CodeRun            Code = "summary.run"
	CodeCreate         Code = "summary.create"
	CodeOverwrite      Code = "summary.overwrite"
	CodeEdit           Code = "summary.edit"
	CodeDelete         Code = "summary.delete"
	CodeChangeAndMove  Code = "summary.change_and_move"
	CodeChangeFiles    Code = "summary.change_files"
	CodeRead           Code = "summary.read"
	CodeSearch         Code = "summary.search"
	CodeUse            Code = "summary.use"
	CodeConnect        Code = "summary.connect"
	CodeTypeInTerminal Code = "summary.type_in_terminal"
	CodeWidenSandbox   Code = "summary.widen_sandbox"
	CodeWidenSandboxTo Code = "summary.widen_sandbox_to"
	CodePlan           Code = "summary.plan"
	CodeEndedSilently  Code = "summary.ended_silently"
	CodeFailed         Code = "summary.failed"
	CodeAgentExited    Code = "summary.agent_exited"
	CodeCommandExited  Code = "summary.command_exited"
)

// The items of a list in a summary.
const (
	CodeItemCreate     Code = "summary.item_create"
	CodeItemOverwrite  Code = "summary.item_overwrite"
	CodeItemEdit       Code = "summary.item_edit"
	CodeItemDelete     Code = "summary.item_delete"
	CodeItemRead       Code = "summary.item_read"
	CodeItemWrite      Code = "summary.item_write"
	CodeItemReadOther  Code = "summary.item_read_other"
	CodeItemWriteOther Code = "summary.item_write_other"
	CodeItemNetwork    Code = "summary.item_network"
	CodeItemExitStatus Code = "summary.item_exit_status"
	CodeItemSignal     Code = "summary.item_signal"
)

// The notes in a detail or a path.
const (
	CodeShownAsContent Code = "summary.shown_as_content"
	CodeNewTextOnly    Code = "summary.new_text_only"
	CodeTwoTextsOnly   Code = "summary.two_texts_only"
	CodeNotADiff       Code = "summary.not_a_diff"
	CodeControlSymbols Code = "summary.control_symbols"
	CodeUnknownStart   Code = "summary.unknown_start"
	CodeStartingFolder Code = "summary.starting_folder"
	CodeGrantRoot      Code = "summary.grant_root"
	CodeReadOnlyHint   Code = "summary.read_only_hint"
	CodeInAnyFolder    Code = "summary.in_any_folder"
	CodeRanFor         Code = "summary.ran_for"
)

// The arguments of the hosts' own tools that a person should be able to read.
const (
	CodeFieldDescription Code = "summary.field_description"
	CodeFieldReason      Code = "summary.field_reason"
	CodeFieldInstruction Code = "summary.field_instruction"
	CodeFieldTimeout     Code = "summary.field_timeout"
	CodeFieldBackground  Code = "summary.field_background"
	CodeFieldReplaceAll  Code = "summary.field_replace_all"
	CodeFieldNoSandbox   Code = "summary.field_no_sandbox"
)

// Phrase is a sentence of the adapters as data, so that it can be shown in any language.
// Text is the agent's own. With no Code, the phrase is Text alone.
type Phrase struct {
	Code  Code
	Text  string
	Count int
	// Items are worded each, and joined by commas.
	Items []Phrase
}

// String is the phrase as it stands in a request.
func (p Phrase) String() string {
	items := make([]string, len(p.Items))
	for i, item := range p.Items {
		items[i] = item.String()
	}
	return strings.NewReplacer("{text}", p.Text, "{count}", strconv.Itoa(p.Count), "{items}", strings.Join(items, ", ")).Replace(p.Code.pattern())
}

// pattern is the English that programs see in a request. It must stay as it is: the
// daemon recognises by it what the hooks of earlier versions have written.
func (c Code) pattern() string {
	switch c {
	case CodeRun:
		return "Run {text}"
	case CodeCreate:
		return "Create {text}"
	case CodeOverwrite:
		return "Overwrite {text}"
	case CodeEdit:
		return "Edit {text}"
	case CodeDelete:
		return "Delete {text}"
	case CodeChangeAndMove:
		return "{items} and move it to {text}"
	case CodeChangeFiles:
		return "Change {count} files: {items}"
	case CodeRead:
		return "Read {text}"
	case CodeSearch:
		return "Search files"
	case CodeUse:
		return "Use {text}"
	case CodeConnect:
		return "Connect to {text}"
	case CodeTypeInTerminal:
		return "Type into a running terminal: {text}"
	case CodeWidenSandbox:
		return "Widen the sandbox for this turn"
	case CodeWidenSandboxTo:
		return "Widen the sandbox for this turn: {items}"
	case CodePlan:
		return "Plan: {text}"
	case CodeEndedSilently:
		return "The agent ended its turn without a message"
	case CodeFailed:
		return "The agent failed: {text}"
	case CodeAgentExited:
		return "The agent failed: {items}"
	case CodeCommandExited:
		return "{items}: {text}"
	case CodeItemExitStatus:
		return "exit status {count}"
	case CodeItemSignal:
		return "signal: {text}"
	case CodeRanFor:
		return "It ran for {text}."
	case CodeItemCreate:
		return "create {text}"
	case CodeItemOverwrite:
		return "overwrite {text}"
	case CodeItemEdit:
		return "edit {text}"
	case CodeItemDelete:
		return "delete {text}"
	case CodeItemRead:
		return "read {text}"
	case CodeItemWrite:
		return "write {text}"
	case CodeItemReadOther:
		return "read other places"
	case CodeItemWriteOther:
		return "write other places"
	case CodeItemNetwork:
		return "use the network"
	case CodeShownAsContent:
		return "{text}: " + shownAsContent
	case CodeNewTextOnly:
		return "The diff is too long to show. This is the new text only; what it replaces or deletes is left out."
	case CodeTwoTextsOnly:
		return "The diff is too long to show. These are the old and the new text alone; places in the file that have the old one: {count}."
	case CodeNotADiff:
		return "This is the new file's own text, not a diff."
	case CodeControlSymbols:
		return "Control characters are shown as symbols, such as ␀."
	case CodeUnknownStart:
		return "Codex does not say where this patch's relative paths start. They may lie outside the folder shown."
	case CodeStartingFolder:
		return "The folder is where the agent started. Its shell may have changed to another since."
	case CodeGrantRoot:
		return "Codex also asks to write anywhere under {text} for the rest of its session."
	case CodeReadOnlyHint:
		return "The server says that this tool is read-only. That is its own word, and was not checked."
	case CodeInAnyFolder:
		return "/(any folder){text}"
	case CodeFieldDescription:
		return "description: {text}"
	case CodeFieldReason:
		return "reason: {text}"
	case CodeFieldInstruction:
		return "instruction: {text}"
	case CodeFieldTimeout:
		return "timeout: {text}"
	case CodeFieldBackground:
		return "run_in_background: {text}"
	case CodeFieldReplaceAll:
		return "replace_all: {text}"
	case CodeFieldNoSandbox:
		return "dangerouslyDisableSandbox: {text}"
	}
	return "{text}"
}

// shownAsContent stands for the value of an argument that is too long for the detail.
const shownAsContent = "(shown as the content)"

// Say is the English of a phrase that has at most one argument.
func Say(code Code, text string) string { return Phrase{Code: code, Text: text}.String() }

// parsePhrase finds the first of codes that words text. Each may have one argument, a text or a count.
func parsePhrase(text string, codes ...Code) (Phrase, bool) {
	for _, code := range codes {
		before, rest, _ := strings.Cut(code.pattern(), "{")
		argument, after, _ := strings.Cut(rest, "}")
		value, begins := strings.CutPrefix(text, before)
		value, ends := strings.CutSuffix(value, after)
		if !begins || !ends {
			continue
		}
		phrase := Phrase{Code: code}
		switch argument {
		case "text":
			phrase.Text = value
		case "count":
			phrase.Count, _ = strconv.Atoi(value) // what is no number fails the comparison below
		}
		if phrase.String() == text {
			return phrase, true
		}
	}
	return Phrase{Text: text}, false
}
