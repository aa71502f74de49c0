// Package leader runs the work that only one daemon among replicas may do, and keeps the deadlines.
package leader

import (
	"context"
	"log/slog"
	"time"
)

// Election is how a daemon comes to lead. A store is one.
type Election interface {
	// Lead waits until this daemon alone leads, then calls work with a context that ends when the lead is lost.
	Lead(ctx context.Context, work func(context.Context)) error
}

// Run calls work whenever this daemon leads, until ctx ends. It pauses between tries.
func Run(ctx context.Context, election Election, pause time.Duration, log *slog.Logger, work func(context.Context)) {
	for {
		err := election.Lead(ctx, work)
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
