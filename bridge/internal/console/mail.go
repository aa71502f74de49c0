package console

import (
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/mayi/mayi/bridge/internal/engine"
	"github.com/mayi/mayi/config"
)

type mailView struct {
	Connections []connection
	Address     string
	Approvers   []string
	Unsent      int
}

type connection struct {
	Name, Server       string
	State, Tone, Fault string
	LastLabel          string
	Last               time.Time
}

func (v *visit) mail() {
	health, err := v.engine.Health(v.r.Context())
	if v.failed(err) {
		return
	}
	cfg := v.engine.Config()
	show(v, http.StatusOK, "mail", frame{now: health.Now, Title: v.Say("Mail", "邮件"), Tab: "mail"}, mailView{
		Connections: []connection{v.sending(cfg.Mail.SMTP, health), v.reading(cfg.Mail.IMAP, health)},
		Address:     cfg.Mail.Address, Approvers: cfg.Approvers, Unsent: health.Unsent,
	})
}

func (v *visit) sending(server config.Endpoint, health engine.Health) connection {
	c := connection{
		Name: v.Say("Sending (SMTP)", "发信（SMTP）"), Server: hostAndPort(server), Fault: health.SendError,
		LastLabel: v.Say("Last sent", "上次发送"), Last: health.SentAt,
	}
	switch {
	case health.SendError != "":
		c.State, c.Tone = v.Say("Failing", "故障"), bad
	case health.SentAt.IsZero():
		c.State = v.Say("Not used yet", "尚未使用")
	default:
		c.State, c.Tone = v.Say("Working", "正常"), good
	}
	return c
}

func (v *visit) reading(server config.Endpoint, health engine.Health) connection {
	c := connection{
		Name: v.Say("Reading (IMAP)", "收信（IMAP）"), Server: hostAndPort(server), Fault: health.InboxError,
		LastLabel: v.Say("Last read", "上次读取"), Last: health.InboxReadAt,
	}
	health.WriteFailed = false // the store's trouble is not the inbox's
	switch {
	case health.LoginRefused:
		c.State, c.Tone = v.Say("Login refused", "登录被拒"), bad
	case health.InboxError != "":
		c.State, c.Tone = v.Say("Failing", "故障"), bad
	case health.InboxReadableSince.IsZero():
		c.State = v.Say("Connecting", "连接中")
	case health.NotReady() != "":
		c.State, c.Tone = v.Say("Not read lately", "近期未读取"), bad
	default:
		c.State, c.Tone = v.Say("Working", "正常"), good
	}
	return c
}

func hostAndPort(server config.Endpoint) string {
	return net.JoinHostPort(server.Host, strconv.Itoa(server.Port))
}
