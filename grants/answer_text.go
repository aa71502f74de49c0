package grants

import (
	"slices"
	"strconv"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/answer"
)

// AsksBack reports whether the reply was a question to the agent, such as "why do you need this?". It denies.
func (r Reading) AsksBack() bool { return r.Code == answer.QuestionBack }

// ReadChoice returns the options that a reply chooses by number or by label, in the order of options.
// It chooses at most one unless multiple is set. It returns nil for any other text, which is to be passed on as typed.
// A number that is also a label means the label.
func ReadChoice(reply Reply, options []string, multiple bool) []string {
	if len(reply.Typed) > maxTyped {
		return nil
	}
	var labels []string
	for _, i := range signed(reply, config.Replies{}).Choose(normalised(reply.Typed), options, multiple) {
		labels = append(labels, options[i])
	}
	return labels
}

// OptionKeys returns what a person types to choose each option: "1", "2" and so on,
// or a form such as "#1" when a bare number is the label of another option.
func OptionKeys(options []string) []string {
	keys := make([]string, len(options))
	for _, prefix := range []string{"", "#", "option ", "option #"} {
		clash := false
		for i := range options {
			keys[i] = prefix + strconv.Itoa(i+1)
			clash = clash || !slices.Equal(ReadChoice(Reply{Typed: keys[i]}, options, false), options[i:i+1])
		}
		if !clash {
			break
		}
	}
	return keys
}

// IsOnlyStop reports whether a free-text reply orders a stop and says nothing else.
// "Stop using tabs" and "Stop, and revert that" are instructions.
func IsOnlyStop(reply Reply) bool {
	order := signed(reply, config.Replies{})
	order.Word, order.Rest = answer.CutStop(normalised(reply.Typed))
	return order.Word != "" && len(reply.Typed) <= maxTyped && order.AddsNothing()
}

// IsResume reports whether a reply lifts a stop. It is read as a confirmation is: its first
// line is "resume" or 继续 with at most courtesies, and the guard reads the rest.
func IsResume(reply Reply) bool {
	replies := config.Replies{Allow: []string{"resume", "继续"}}
	reading := ReadConfirmation(reply, replies)
	return reading.Answer == Allow && (reading.Words == "resume" || reading.Words == "继续")
}
