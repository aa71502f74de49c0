package e2e

import (
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer"
)

// A mailto button makes a new mail, with no quote and no threading headers: only its subject has the token.
func TestAButtonsMailApproves(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail})
	asking := ask(t, d, "Fwd: 自动回复 [mayi-abcdefghijklmnopqrst] by button", "--project", "shop")
	request := rig.Await(t, mail, rig.Alice, "request", "by button")
	rig.Send(t, mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "Re: " + request.Subject, Text: "同意"})
	wantOutcome(t, asking, 0, wire.ViaHuman)
}
