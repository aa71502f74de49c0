package e2e

import (
	"encoding/pem"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestNoCredentialIsMailedListedOrAudited(t *testing.T) {
	d := startWith(t, "")
	const secret = "Zq7xZq7xZq7xZq7xZq7x"
	// The password lies across the cuts of the subject and of the summary.
	command := "deploy " + strings.Repeat("x", 65) + " postgres://app:" + secret + "@db/shop ghp_" + secret + "0"
	asked, err := d.Client(rig.AgentKey).Create(t.Context(), wire.Request{
		Phrase: &wire.Phrase{Code: "summary.run"}, Command: command, Goal: "log in with --password " + secret,
		SessionID: "s", Arguments: []byte(`{"env":{"DB_PASS":"` + secret + `"}}`),
	})
	rig.Must(t, err)
	mail := rig.Await(t, d.Mail, rig.Alice, "request", "deploy")
	d.Admin("deny", asked.ID, "--note", "use TOKEN="+secret)
	for where, text := range map[string]string{
		"the mail": mail.Subject + mail.Text, "list": d.Admin("list").Stdout, "list --json": d.Admin("list", "--json").Stdout,
		"show": d.Admin("show", asked.ID).Stdout, "audit export": d.Admin("audit", "export").Stdout,
	} {
		if strings.Contains(text, "Zq7") || !strings.Contains(text, "deploy") {
			t.Errorf("%s has:\n%s", where, text)
		}
	}
	wantResult(t, d.Admin("audit", "verify"), 0)
}

func TestAReportOfOutputHasItsEndAndNoPrivateKey(t *testing.T) {
	d := startWith(t, "")
	der := make([]byte, 2400)
	_, _ = rand.NewChaCha8([32]byte{}).Read(der)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE " + "KEY", Bytes: der}))
	for name, output := range map[string]string{"lines": key + strings.Repeat("line\n", 12) + "THE-END\n", "word": key + strings.Repeat("x", 300_000) + "THE-END"} {
		wantResult(t, rig.Run(t, d.As(rig.FullKey, "run", "--report", "--", "sh", "-c", "cat # "+name), output), 0)
		mail := rig.Await(t, d.Mail, rig.Alice, "request", name)
		shown := strings.NewReplacer("\r\n│ ↳", "", "\n│ ↳", "").Replace(mail.Text)
		if !strings.Contains(shown, "THE-END") || strings.Contains(shown, strings.Split(key, "\n")[20][:32]) {
			t.Errorf("%s: the mail says:\n%s", name, mail.Text)
		}
	}
}
