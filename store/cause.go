package store

import "time"

// Cause says why something happened, as a code with arguments. It is put into
// words where it is shown, in the language of that moment. A code keeps its meaning for good.
type Cause struct {
	Code string `json:"code"`
	// Who is a person or a key, and Text is words that are not mayi's: a rule's name, a quotation, a server's answer.
	Who   string        `json:"who,omitempty"`
	Text  string        `json:"text,omitempty"`
	Count int           `json:"count,omitempty"`
	Total int           `json:"total,omitempty"`
	Span  time.Duration `json:"span,omitempty"`
	// Because holds the causes that this one names, and Then is a further sentence.
	Because []Cause `json:"because,omitempty"`
	Then    *Cause  `json:"then,omitempty"`
}

// Prose is a cause that is known only in words, such as another program's.
func Prose(words string) *Cause { return &Cause{Code: "cause.prose", Text: words} }

// Rewrite returns a copy of the cause in which every Who and Text has been through edit.
func (c *Cause) Rewrite(edit func(string) string) *Cause {
	if c == nil {
		return nil
	}
	edited := *c
	edited.Who, edited.Text, edited.Then, edited.Because = edit(c.Who), edit(c.Text), c.Then.Rewrite(edit), nil
	for _, inner := range c.Because {
		edited.Because = append(edited.Because, *inner.Rewrite(edit))
	}
	return &edited
}
