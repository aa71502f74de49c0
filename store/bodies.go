package store

import (
	"encoding/json"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store/internal/kv"
)

// largeBody is the size, in bytes, above which a request's body is stored apart.
// It is then written once, and a vote or a deadline does not read and rewrite megabytes.
const largeBody = 16 << 10

// body is the fields of an Action that may be large.
type body struct {
	Command   string          `json:"command,omitempty"`
	Content   string          `json:"content,omitempty"`
	Detail    json.RawMessage `json:"detail,omitempty"`
	Paths     []string        `json:"paths,omitempty"`
	Links     []wire.Link     `json:"links,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Facts     []wire.Fact     `json:"facts,omitempty"`
}

func (a *Action) body() body {
	return body{a.Command, a.Content, a.Detail, a.Paths, a.Links, a.Arguments, a.Facts}
}

func (a *Action) setBody(b body) {
	a.Command, a.Content, a.Detail, a.Paths, a.Links, a.Arguments, a.Facts = b.Command, b.Content, b.Detail, b.Paths, b.Links, b.Arguments, b.Facts
}

// Size is about how many bytes the action's body takes.
func (a *Action) Size() int {
	size := len(a.Command) + len(a.Content) + len(a.Detail) + len(a.Arguments)
	for _, path := range a.Paths {
		size += len(path)
	}
	for _, link := range a.Links {
		size += len(link.Path) + len(link.Target)
	}
	for _, fact := range a.Facts {
		size += phraseSize(fact.Phrase) + len(fact.Body)
	}
	return size
}

func phraseSize(phrase wire.Phrase) int {
	size := len(phrase.Code) + len(phrase.Text)
	for _, item := range phrase.Items {
		size += phraseSize(item)
	}
	return size
}

// SkipBodies makes the rest of the transaction read a large request without its
// command, content, detail, arguments, facts, paths and links. Saving such a request loses nothing.
func (t *Tx) SkipBodies() { t.skipBodies = true }

// LoadBody completes a request that was read after SkipBodies.
func (t *Tx) LoadBody(r *Request) {
	if r.BodyApart && r.Size() == 0 {
		r.setBody(follow[body](t, kv.Bodies, r.ID))
	}
}

// completed is a stored request as the transaction's reader wants it.
func (t *Tx) completed(r Request) Request {
	if !t.skipBodies {
		t.LoadBody(&r)
	}
	return r
}

// putRequest writes a request's record, and its body if that is large and not yet stored.
func (t *Tx) putRequest(r *Request, bodyStored bool) {
	r.BodyApart = bodyStored || r.Size() > largeBody
	if !r.BodyApart {
		t.put(kv.Requests, r.ID, encode(t, r))
		return
	}
	if !bodyStored {
		t.put(kv.Bodies, r.ID, encode(t, r.body()))
	}
	record := *r
	record.setBody(body{})
	t.put(kv.Requests, r.ID, encode(t, &record))
}
