package service

import (
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

func TestARetryIsKnownByItsFieldsWhateverItsDigest(t *testing.T) {
	asked := wire.Request{Summary: "Push", Command: "git push", Detail: []byte(`{"a": "<b>"}`), Paths: []string{}, SessionID: "s", Root: "/p/sub", TimeoutSeconds: 60}
	// As a release stored it.
	earlier := store.Request{Digest: "another", Tier: "workspace", ExpiresAt: time.Time{}.Add(time.Minute), Action: store.Action{
		Kind: wire.KindElicitation, Summary: "Push", Command: "git push", Detail: []byte(`{"a":"\u003cb\u003e"}`), SessionID: "s", Root: "/p",
	}}
	for name, change := range map[string]func(*wire.Request){
		"":        func(*wire.Request) {},
		"command": func(r *wire.Request) { r.Command += " -f" },
		"tier":    func(r *wire.Request) { r.Tier = "plan" },
		"timeout": func(r *wire.Request) { r.TimeoutSeconds++ },
	} {
		again := asked
		change(&again)
		r, err := draft("key", again)
		if err != nil || repeats(earlier, r, again) != (name == "") {
			t.Errorf("with another %q: a retry is %t, %v", name, name != "", err)
		}
	}
}
