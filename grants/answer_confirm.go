package grants

import (
	"fmt"
	"slices"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/answer"
)

// maxFooters is how many paragraphs of one reply can be remembered as its footer.
const maxFooters = 16

// IsPlainYes reports whether a reply allows and says nothing more. Beside the allow word it may hold only
// courtesies from a closed list, the sender's name and business card, the line that a mail app adds,
// and paragraphs whose hashes are in footers. Under the setting confirm, any other yes is held.
func IsPlainYes(reply Reply, replies config.Replies, footers []string) bool {
	return ReadReply(reply, replies).Allows() && signed(reply, replies).IsPlain(footers)
}

// ReadConfirmation reads the answer to the mail that asks a person to confirm a held yes.
// Its first line must be a plain yes, and the guard reads the rest.
func ReadConfirmation(reply Reply, replies config.Replies) Reading {
	reading := ReadReply(reply, replies)
	if reading.Allows() && !signed(reply, replies).FirstLineIsPlain() {
		return unclear(answer.Cause{Code: answer.NotAlone, Words: reading.Words, Phrase: fmt.Sprintf("%q does not stand alone", reading.Words)})
	}
	return reading
}

// FooterCandidates returns the hashes of the paragraphs of a yes that may be its sender's footer, for
// [ConfirmedFooters]. The answer's own paragraph is never one, nor is a remark of a few words.
func FooterCandidates(reply Reply, replies config.Replies) []string {
	if !ReadReply(reply, replies).Allows() {
		return nil
	}
	hashes := signed(reply, replies).FooterHashes()
	return hashes[max(0, len(hashes)-maxFooters):]
}

// ConfirmedFooters returns those of a held yes's [FooterCandidates] that stand unchanged in its
// confirmation, and none unless that allows. They are to be remembered for that person alone.
func ConfirmedFooters(candidates []string, confirmation Reply, replies config.Replies) []string {
	if !ReadConfirmation(confirmation, replies).Allows() {
		return nil
	}
	return slices.DeleteFunc(FooterCandidates(confirmation, replies), func(hash string) bool { return !slices.Contains(candidates, hash) })
}
