package config

import "testing"

func TestBothSpellingsOfADomainAreOnePerson(t *testing.T) {
	for _, c := range []struct {
		approver, from string
		want           bool
	}{
		{"alice@bücher.example", "Alice@XN--bcher-kva.example", true},
		{"alice@xn--bcher-kva.example", "alice@bücher.example", true},
		{"alice@bÜcher.example", "alice@xn--bcher-kva.example", true},
		{"alice@bücher.example", "alice@bucher.example", false},
		{"alice@kiwi.example", "alice@\u212aiwi.example", false},
	} {
		settings := Config{Panel: Panel{Approvers: []string{c.approver}}}
		if settings.Speaks(c.from, c.approver) != c.want || settings.IsApprover(c.from) != c.want {
			t.Errorf("%s for %s: want %t", c.from, c.approver, c.want)
		}
	}
}

func TestICloudSendsUnderTheWholeAddress(t *testing.T) {
	for host, want := range map[string]string{"imap.mail.me.com": "alice@me.com", "imap.example.com": "alice"} {
		if got := (Mail{Address: "alice@me.com", Username: "alice", IMAP: Endpoint{Host: host}}).SMTPUsername(); got != want {
			t.Errorf("%s: %s", host, got)
		}
	}
}
