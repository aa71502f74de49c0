package grants

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mayi/mayi/grants/internal/answer"
)

// FreeText is the reply as an instruction, an answer or a note: its Text, less the writer's footers and the last line if an app added that.
func (r Reply) FreeText() string {
	lines := strings.Split(r.Text, "\n")
	if len(r.Footers) > 0 {
		// A footer may stand alone, or right under the first line.
		under := "\n" + strings.Join(lines[1:], "\n")
		for _, p := range slices.Concat(r.writer().Passages(r.Text, false), r.writer().Passages(under, false), r.writer().Passages(under, true)) {
			if slices.Contains(r.Footers, answer.Hash(p.Text)) {
				for _, i := range p.Lines {
					lines[i] = ""
				}
			}
		}
	}
	text := strings.Trim(strings.Join(lines, "\n"), "\n")
	if last := strings.LastIndex(text, "\n") + 1; answer.IsAppLine(text[last:]) && !strings.HasSuffix(answer.Normalise(text[:last]), ":") {
		return strings.TrimRight(text[:last], "\n")
	}
	return text
}

func (r Reply) writer() answer.Writer { return answer.WriterOf(r.Name, r.Address, nil) }

// opening parts the free text after the first line that is neither a banner nor a quote of our letter.
func (r Reply) opening() (first, later string) {
	first, later = answer.FirstLine(strings.TrimPrefix(r.FreeText(), r.Banner))
	for strings.HasPrefix(first, "> │") {
		first, later = answer.FirstLine(later)
	}
	return first, later
}

// addsNothing is a looser test than a yes must pass, for a reply that approves no call: a footer need not be known.
func (r Reply) addsNothing(later string) bool {
	return !slices.ContainsFunc(r.writer().Passages(later, false), func(p answer.Passage) bool { return !p.LooksLikeFooter() })
}

// ReadChoice returns what the agent gets for the answer to a question. That is the labels of the options that it chooses by number or
// by label, in the order of options and at most one unless multiple is set. Any other answer is passed on as free text, and chose is false.
func ReadChoice(reply Reply, options []string, multiple bool) (text string, chose bool) {
	var indexes []int
	first, later := reply.opening()
	for line, rest := first, later; len(indexes) <= len(options); line, rest = answer.FirstLine(rest) {
		chosen := reply.writer().Choose(line, options)
		if chosen == nil {
			break
		}
		indexes, later = append(indexes, chosen...), rest
	}
	slices.Sort(indexes)
	var labels []string
	for _, i := range slices.Compact(indexes) {
		labels = append(labels, options[i])
	}
	text, label := reply.FreeText(), strings.Join(labels, ", ")
	switch {
	case len(labels) == 0, len(labels) > 1 && !multiple:
		return text, false
	case reply.addsNothing(later):
		return label, true
	case strings.HasPrefix(later, "\n") && !strings.Contains(first, answer.Normalise(label)):
		// The agent never saw the numbers.
		return strings.TrimSuffix(text, "\n"+later) + " (" + label + ")\n" + later, false
	}
	return text, false
}

// OptionKeys returns what a person types to choose each option: "1", "2" and so on,
// or a form such as "#1" where a bare number would mean something else.
func OptionKeys(options []string) []string {
	keys := make([]string, len(options))
	for _, prefix := range []string{"", "#", "option ", "option #"} {
		clash := false
		for i := range options {
			keys[i] = prefix + strconv.Itoa(i+1)
			clash = clash || !slices.Equal(answer.Writer{}.Choose(keys[i], options), []int{i})
		}
		if !clash {
			break
		}
	}
	return keys
}

// IsOnlyStop reports whether a free-text reply orders a stop and says nothing else.
// "Stop using tabs" and "Stop, and revert that" are instructions. A line behind our letter's bar, which a gateway has changed, does not make one.
func IsOnlyStop(reply Reply) bool {
	first, later := reply.opening()
	rest, stops := answer.CutStop(first)
	unquoted := slices.DeleteFunc(strings.Split(later, "\n"), func(line string) bool { return strings.HasPrefix(line, "│") })
	return stops && reply.writer().EndsPlainly(rest) && reply.addsNothing(strings.Join(unquoted, "\n"))
}

// IsOnly reports whether a reply is one of the words, such as "resume", with at most courtesies and a signature. The words are in lower case.
func IsOnly(reply Reply, words ...string) bool {
	first, later := reply.opening()
	return slices.ContainsFunc(words, func(word string) bool {
		return answer.BeginsWithWord(first, word) && reply.writer().EndsPlainly(first[len(word):]) && reply.addsNothing(later)
	})
}

// IsCourtesy reports whether a reply says no more than may stand beside a yes, as "ok" and "go ahead, thanks" do.
func IsCourtesy(reply Reply) bool {
	first, later := reply.opening()
	return first != "" && reply.writer().EndsPlainly(first) && reply.addsNothing(later)
}
