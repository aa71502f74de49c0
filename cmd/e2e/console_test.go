package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestConsoleLinkIsForAdminsAndWorksOnce(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t)})
	if result := rig.Run(t, d.As(rig.AgentKey, "console"), ""); result.Code == 0 || result.Stdout != "" {
		t.Errorf("an agent got a link: %+v", result)
	}
	link := strings.TrimSpace(d.Admin("console").Stdout)
	if first, second := signsIn(t, wire.ConsoleLink{URL: link}), signsIn(t, wire.ConsoleLink{URL: link}); !first || second {
		t.Errorf("the link signed in: %t, then %t", first, second)
	}
}

func TestDemoPrintsAConsoleLink(t *testing.T) {
	t.Parallel()
	demo := rig.Launch(t, rig.Command(t, "demo", "--serve", "--listen", "127.0.0.1:0"))
	link := regexp.MustCompile(`(http://\S+/login/\w+)\n`)
	rig.Eventually(t, "the link", func() bool { return link.MatchString(demo.Stdout()) })
	if !signsIn(t, wire.ConsoleLink{URL: link.FindStringSubmatch(demo.Stdout())[1]}) {
		t.Error("the link did not sign in")
	}
}

func TestDemoPlaysAConversation(t *testing.T) {
	t.Parallel()
	cmd := rig.Command(t, "demo", "--serve")
	cmd.Stdin = strings.NewReader("play\nyes\nNow tag it\n")
	demo := rig.Launch(t, cmd)
	rig.Eventually(t, "the end", func() bool { return strings.Contains(demo.Stdout(), "Done: Now tag it") })
	demo.Signal(os.Interrupt)
	wantResult(t, demo.Wait(), 0, "git push", "The branch is pushed")
}
