package console

import (
	"net/http"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/config"
)

type mailView struct {
	Connections []connection
	Address     string
	Approvers   []string
	NoApprover  bool
	Unsent      int
}

type connection struct {
	// Name, State and LastLabel are codes.
	Name, Server       string
	State, Tone, Fault string
	// FaultTo is set if only the mail to that address fails.
	FaultTo     string
	LastLabel   string
	Last, Since time.Time
}

// noApprover reports whether some agent's requests would find nobody to ask.
func noApprover(cfg *config.Config) bool {
	return len(cfg.AllApprovers()) == 0 || slices.ContainsFunc(cfg.Keys, func(key config.Key) bool {
		return key.Role == config.RoleAgent && len(cfg.PanelForKey(key.Name, nil).Approvers) == 0
	})
}

// mailFault is the warning on every page, or "".
func (v *visit) mailFault() string {
	switch {
	case noApprover(v.service.Config()):
		return v.Say("console.no_approver")
	case v.health.InboxCause != nil || v.health.SendCause != nil:
		return v.Say("console.mail_failing")
	}
	return ""
}

func (v *visit) mail() {
	cfg, health := v.service.Config(), v.health
	show(v, http.StatusOK, "mail", v.frame("console.mail"), mailView{
		Connections: []connection{v.sending(cfg, health), v.reading(cfg.Mail.IMAP, health)},
		Address:     cfg.Mail.Address, Approvers: cfg.AllApprovers(), NoApprover: noApprover(cfg), Unsent: health.Unsent,
	})
}

func (v *visit) sending(cfg *config.Config, health service.Health) connection {
	c := connection{
		Name: "console.sending", Server: cfg.Mail.SMTP.Address(), LastLabel: "console.last_sent", Last: health.SentAt,
		Fault: v.Cause(health.SendCause), FaultTo: health.SendFailingTo, Since: health.SendFailingSince,
	}
	switch {
	case c.Fault != "":
		c.State, c.Tone = "console.failing", bad
	case len(cfg.AllApprovers()) == 0:
		c.State, c.Tone = "console.nobody_to_mail", bad
	case health.SentAt.IsZero():
		c.State = "console.not_used"
	default:
		c.State, c.Tone = "console.working", good
	}
	return c
}

func (v *visit) reading(server config.Endpoint, health service.Health) connection {
	c := connection{
		Name: "console.reading", Server: server.Address(), LastLabel: "console.last_read", Last: health.InboxReadAt,
		Fault: v.Cause(health.InboxCause), Since: health.InboxFailingSince,
	}
	health.WriteFailed = false // the store's trouble is not the inbox's
	switch {
	case health.LoginRefused:
		c.State, c.Tone = "console.login_refused", bad
	case c.Fault != "":
		c.State, c.Tone = "console.failing", bad
	case health.InboxReadableSince.IsZero():
		c.State = "console.connecting"
	case health.NotReady() != "":
		c.State, c.Tone = "console.not_read_lately", bad
	default:
		c.State, c.Tone = "console.working", good
	}
	return c
}
