package grants

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/answer"
	"github.com/mayi/mayi/store"
)

const (
	// maxQuoted is how many passages of a held yes may stand again in its confirmation.
	maxQuoted = 32
	// maxFooter is the most bytes that are offered as a footer.
	maxFooter = 4_000
)

// heldYes is what is kept of a yes whose passages nothing explains.
func heldYes(reply Reply, yes Answer, passages []answer.Passage) *store.HeldYes {
	held := &store.HeldYes{Text: reply.FreeText(), Always: yes == Always}
	said := answer.Squeeze(held.Text)
	passages = passages[max(0, len(passages)-maxQuoted):]
	// What stands above a name or a signature that has a footer is the person's own.
	anySigned := slices.ContainsFunc(passages, func(p answer.Passage) bool { return p.Signed })
	var footer []string
	for _, p := range passages {
		held.Quoted = append(held.Quoted, answer.Hash(p.Text))
		if slices.ContainsFunc(strings.Split(p.Text, "\n"), func(line string) bool { return !strings.Contains(said, answer.Squeeze(line)) }) {
			held.Text += "\n\n" + p.Text // free text leaves out a marked signature
		}
		if p.Signed == anySigned {
			footer = append(footer, p.Text)
		}
	}
	for len(strings.Join(footer, "\n\n")) > maxFooter {
		footer = footer[1:]
	}
	held.Footer = strings.Join(footer, "\n\n")
	return held
}

// footersNamed returns the hashes of what a mail offered as a footer. A client adds the true footer to
// the button's reply too, so if any of the passages stands there again, only those that do are meant.
func footersNamed(held *store.HeldYes, again []answer.Passage) []string {
	var offered, repeated []string
	for text := range strings.SplitSeq(held.Footer, "\n\n") {
		hash := answer.Hash(text)
		if text != "" {
			offered = append(offered, hash)
		}
		if len(without(again, []string{hash})) < len(again) {
			repeated = append(repeated, hash)
		}
	}
	if repeated != nil {
		return repeated
	}
	return offered
}

// without returns the passages whose hashes are not among the given ones.
func without(passages []answer.Passage, hashes []string) []answer.Passage {
	return slices.DeleteFunc(slices.Clone(passages), func(p answer.Passage) bool { return slices.Contains(hashes, answer.Hash(p.Text)) })
}
