// Package text holds the sentences that people and agents read: one catalogue for
// each language, in the TOML files here.
//
// A message is named by a code such as "reason.approved". Write a code as one
// literal, so that the test for missing and unused messages can find it.
package text

import (
	"embed"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

//go:embed *.toml
var catalogues embed.FS

// loaded holds the Words of each language that has been used. Most runs of the program use none.
var loaded sync.Map

// Words speaks one language.
type Words struct {
	localizer *i18n.Localizer
}

// In returns the words of a language that the settings accept. The empty language is English.
func In(name config.Language) Words {
	if name == "" {
		name = config.English
	}
	words, found := loaded.Load(name)
	if !found {
		words, _ = loaded.LoadOrStore(name, load(string(name)))
	}
	return words.(Words)
}

func load(name string) Words {
	bundle := i18n.NewBundle(language.Make(name))
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	if _, err := bundle.LoadMessageFileFS(catalogues, name+".toml"); err != nil {
		panic(err) // the files are part of the program, and a test loads each
	}
	return Words{i18n.NewLocalizer(bundle, name)}
}

// Args fills the gaps of a message. Its Code is not used.
type Args = store.Cause

// Say returns a message that has no gaps.
func (w Words) Say(code string) string { return w.With(code, Args{}) }

// With returns a message with its gaps filled. Args stay plain text: nothing in them is interpreted.
// A code that the catalogue lacks is returned as it is, which happens only with a record from a later release.
func (w Words) With(code string, args Args) string {
	message, err := w.localizer.Localize(&i18n.LocalizeConfig{MessageID: code, TemplateData: gaps{args, w}, PluralCount: args.Count})
	if message == "" && err != nil {
		return strings.TrimSpace(code + " " + args.Text)
	}
	return message
}

// Cause words a cause and the sentences that follow it. It is empty for nil, and for the zero Cause.
func (w Words) Cause(cause *store.Cause) string {
	if cause == nil || cause.Code == "" {
		return ""
	}
	words := w.With(cause.Code, *cause)
	if cause.Then != nil {
		return w.With("language.sentences", Args{Who: words, Text: w.Cause(cause.Then)})
	}
	return words
}

// gaps is what a message may name: Who, Text, Count, Total, Span, and the methods below.
type gaps struct {
	Args
	words Words
}

// Because is the nested causes, in words.
func (g gaps) Because() string {
	parts := make([]string, len(g.Args.Because))
	for i := range parts {
		parts[i] = g.words.Cause(&g.Args.Because[i])
	}
	return strings.Join(parts, g.words.Say("language.semicolon"))
}

// Period is Span in words.
func (g gaps) Period() string { return g.words.Duration(g.Span) }
