package engine

import (
	"log/slog"

	"github.com/mayi/mayi/store"
)

// recordSent notes that the server took a mail. Its request may be settled by now: a reply can beat this commit.
func (c *change) recordSent(mail store.Mail) {
	c.DeleteMail(mail)
	health := c.MailHealth()
	health.SentAt, health.SendError = c.Now(), ""
	c.SaveMailHealth(health)
	r, found := c.Request(mail.RequestID)
	if !found {
		return
	}
	c.audit(slog.LevelInfo, store.Entry{Event: store.EventMailed, RequestID: r.ID, Actor: mail.To, Detail: string(mail.Kind)})
	if voter := voterAt(&r, mail.To); mail.Kind == store.MailRequest && voter != nil && voter.MailedAt.IsZero() {
		voter.MailedAt = c.Now()
		c.SaveRequest(&r)
		if r.Status != store.Pending {
			c.notify(&r, *voter)
		}
	}
}

// recordUnsent gives a mail up. Only the first mail to an approver bears on the outcome.
func (c *change) recordUnsent(mail store.Mail, cause error, forGood bool) {
	if !c.DeleteMail(mail) {
		return
	}
	c.audit(slog.LevelWarn, store.Entry{
		Event: store.EventUnsent, RequestID: mail.RequestID, Actor: mail.To, Detail: string(mail.Kind) + ": " + excerpt(cause.Error(), 400),
	})
	if r, found := c.Request(mail.RequestID); found && mail.Kind == store.MailRequest && c.stillOpen(&r) {
		c.lose(&r, voterAt(&r, mail.To), cause.Error(), forGood, store.Receipt{})
	}
}

func (c *change) recordSendError(cause error) {
	if health, text := c.MailHealth(), excerpt(cause.Error(), 300); health.SendError != text {
		health.SendError = text
		c.SaveMailHealth(health)
	}
}
