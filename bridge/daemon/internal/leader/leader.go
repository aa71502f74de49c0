// Package leader runs the work that only one daemon among replicas may do, and keeps the deadlines.
package leader

import (
	"context"
	"time"
)

// Repeat calls round until ctx ends, and pauses after each for as long as it says.
func Repeat(ctx context.Context, round func() (pause time.Duration)) {
	for ctx.Err() == nil {
		pause := round()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
