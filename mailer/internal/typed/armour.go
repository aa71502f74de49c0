package typed

import (
	"slices"
	"strings"
)

// The lines of OpenPGP's armour (RFC 9580, 6.2 and 7).
const (
	pgpSigned       = "-----BEGIN PGP SIGNED MESSAGE-----"
	pgpSignature    = "-----BEGIN PGP SIGNATURE-----"
	pgpSignatureEnd = "-----END PGP SIGNATURE-----"
	pgpMessage      = "-----BEGIN PGP MESSAGE-----"
)

// armourLine is a header or a row of base 64. Anything else between the armour's lines counts as typed.
var armourLine = pattern(`^((Hash|Charset|Version|Comment): .*|[A-Za-z0-9+/]{40,}=*|=[A-Za-z0-9+/]{4}|[A-Za-z0-9+/]+=+)$`)

// markArmour sets aside what an inline PGP signature puts around the text, and takes its "- " off the lines
// that begin with a dash. It works on lines because the armour also comes in HTML. The signature is not checked.
func markArmour(lines []line) {
	inText, inArmour, underRow := false, false, false
	for i, l := range lines {
		text := l.words()
		switch {
		case l.role == quoted:
		case text == pgpSigned, text == pgpSignature:
			lines[i].role, inArmour, inText = banner, true, text == pgpSigned
		case text == pgpSignatureEnd:
			lines[i].role, inArmour = banner, false
		case inArmour && (matches(armourLine, text) || !inText && underRow && !strings.Contains(text, " ")):
			lines[i].role = banner
		case inText:
			lines[i].text, lines[i].raw, inArmour = strings.TrimPrefix(l.text, "- "), strings.TrimPrefix(l.raw, "- "), false
			if l.text == "- --" {
				lines[i].text = signatureMark // signing drops the space at its end
			}
		}
		// The last row of base 64 may be of any length.
		underRow = lines[i].role == banner && len(text) >= 40 || l.blank()
	}
}

// holdsPGPMessage reports whether the typed text is in a PGP message that is packed, and perhaps encrypted.
func holdsPGPMessage(lines []line) bool {
	first := slices.IndexFunc(lines, isTyped)
	return first >= 0 && lines[first].words() == pgpMessage
}

// unreadable is the reply of a message whose text is in a format that is not read.
func unreadable(format string) Body {
	return Body{Layout: format + ", not read", flaws: DoubtOfAll(Format, format), Doubts: DoubtOfAll(Format, format)}
}
