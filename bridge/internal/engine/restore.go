package engine

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Disarm ends all that could still allow something in a store that came from a
// backup, and returns how many requests and grants that was.
//
// The backup cannot know which of its pending requests were refused since, nor
// which grants and logins were ended. Its mailbox cursor is old too, so a yes
// that once lost to a refusal would be read again, and this time win.
func Disarm(ctx context.Context, s *store.Store, language config.Language) (requests, grants int, err error) {
	e := &Engine{store: s, log: slog.New(slog.DiscardHandler)}
	err = s.Update(ctx, func(tx *store.Tx) error {
		c := &change{Tx: tx, engine: e, say: phrases{language}}
		totals, held := c.Totals(), c.Grants("")
		requests, grants = totals.Pending, len(held)
		c.audit(slog.LevelWarn, store.Entry{
			Event: store.EventRestored, Actor: bySystem,
			Detail: fmt.Sprintf("restored from a backup whose last entry is of %s", totals.LastEntryAt.Format(time.RFC3339)),
		})
		for r := range c.Requests(store.Filter{Status: store.Pending}) {
			c.settle(&r, bySystemVia(store.Denied, wire.ViaCancelled, c.say.restored()), store.Receipt{})
		}
		for _, grant := range held {
			c.revoke(grant, bySystem, "the store was restored from a backup")
		}
		// What was unsent then has most likely gone out since, and a notice of these denials could contradict it.
		for mail := range c.Outbox("") {
			c.DeleteMail(mail)
		}
		c.DeleteLogins()
		return nil
	})
	return requests, grants, err
}

func (p phrases) restored() string {
	return p.pick(
		"The daemon was restored from a backup, and any decision made since then is lost. Ask again if it is still needed.",
		"服务已从备份恢复，备份之后作出的决定已丢失。如仍需要，请重新请求。")
}
