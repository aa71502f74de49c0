// Package leader runs the work that only one daemon among replicas may do, and keeps the deadlines.
package leader

import (
	"context"
	"log/slog"
	"time"

	"github.com/mayi/mayi/store"
)

// Run calls work whenever this daemon leads, until ctx ends. It pauses between tries.
func Run(ctx context.Context, s *store.Store, pause time.Duration, log *slog.Logger, work func(context.Context)) {
	for {
		err := s.Lead(ctx, work)
		if err != nil && ctx.Err() == nil {
			log.Warn("cannot take the lead, which does the mail", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
