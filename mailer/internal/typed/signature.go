package typed

import "strings"

// markSignatures marks the signatures among the written lines.
func (r reader) markSignatures(lines []line) {
	typedAbove := false
	for i := 0; i < len(lines); i++ {
		if !isTyped(lines[i]) {
			continue
		}
		n := r.signatureLength(lines[i:], typedAbove)
		assign(lines[i:i+n], signature)
		typedAbove = typedAbove || n == 0
		i += max(0, n-1)
	}
}

// signatureLength returns how many lines the signature takes that begins with the first of them, or 0.
func (r reader) signatureLength(lines []line, typedAbove bool) int {
	text, next := lines[0].words(), nextFilled(lines, 1)
	lastTyped := next == len(lines) || lines[next].role != written
	own := r.isSender(text)
	switch {
	case lines[0].text == signatureMark, text == "| |" /* NetEase's card */, !typedAbove && matches(rule, text):
		return runEnd(lines, 0, false)
	case matches(rule, text) && lastTyped:
		return 1
	case matches(rule, text) && isName(lines[next].words()):
		return runEnd(lines, next, true) // people type rules too, so this one ends less
	case own && typedAbove:
		// A name that heads more lines stays with them, since it shows them to be a business card.
		if lastTyped {
			return 1
		}
	case isDeviceSignature(text), own && (isTitled(text) || isBareAddress(text)):
		return 1
	case isBareAddress(text) && lastTyped && next < len(lines) && strings.HasPrefix(lines[next].words(), "发件人"):
		return 1 // Foxmail's, which may be of another account
	}
	return 0
}

// runEnd returns the end of the written lines from i on, or of their first paragraph.
func runEnd(lines []line, i int, paragraph bool) int {
	for i < len(lines) && (lines[i].role == written || lines[i].role == signature) && (!paragraph || !lines[i].blank()) {
		i++
	}
	return i
}

func isBareAddress(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) && matches(address, text)
}

// isName reports whether a line under a rule can open a signature.
func isName(text string) bool {
	return isDeviceSignature(text) || isBareAddress(text) || matches(name, text) && !hedged(text) && !strings.Contains(text, ": ")
}

// isTitled reports whether text is several words, each with a capital: "Yes Bank Ltd".
func isTitled(text string) bool { return strings.Contains(text, " ") && matches(titled, text) }

func isDeviceSignature(text string) bool {
	text = strings.TrimSpace(text)
	if !matches(deviceSignature, text) {
		return false
	}
	text = link().ReplaceAllString(text, "")
	return len(strings.Fields(text)) <= 14 && matches(device, text) && !hedged(text) && (!matches(furtherClause, text) || matches(apology, text))
}

// inSignaturePlace reports whether the first typed line, lines[first], stands where an unmarked signature
// does when nothing was typed: under a marked one, under the quote, or under the empty lines left for the reply.
func inSignaturePlace(lines []line, first int) bool {
	gap := 0
	for gap < first && lines[first-gap-1].blank() {
		gap++
	}
	text := lines[first].words()
	more := runEnd(lines, first, true) > first+1
	if gap < first {
		above := lines[first-gap-1].role
		return above == signature || above != banner && (isLetterhead(lines, first) || matches(aboutMail, text))
	}
	return gap >= 1 && isLetterhead(lines, first) || gap >= 2 && (isTitled(text) || strings.Count(text, " ") > 1 || len(text) > 18 || more && strings.Contains(text, " "))
}

// isLetterhead reports whether lines[i] is in capitals as a name is, and is long or heads a block.
func isLetterhead(lines []line, i int) bool {
	text := lines[i].words()
	return isTitled(text) && (runEnd(lines, i, true) > i+1 || strings.Count(text, " ") > 1)
}
