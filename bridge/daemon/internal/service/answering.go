package service

import (
	"context"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/store"
)

// An exchange with a program that answers every mail ends at the first mail that is not answered.
// The hourly limit ends a quick one, and the limit of a thread a slow one.
const answersPerHour, answersPerThread = 10, 100

// mayAnswer counts an answer in a request's thread or, with no requestID, to a mail without a token.
// It reports whether the limits allow it, and marks the last that they do.
func (tx *transaction) mayAnswer(requestID string, mail *store.Mail) bool {
	answers := tx.Answers(requestID, mail.To)
	answers.Recent = slices.DeleteFunc(answers.Recent, func(at time.Time) bool { return tx.Now().Sub(at).Abs() >= time.Hour })
	left := answersPerHour - len(answers.Recent)
	if requestID != "" {
		left = min(left, answersPerThread-answers.Total)
	}
	if left > 0 {
		tx.SaveAnswers(requestID, mail.To, store.Answers{Total: answers.Total + 1, Recent: append(answers.Recent, tx.Now())})
	}
	mail.Last = left == 1
	return left > 0
}

// collected notes that the agent has been given a request's outcome, and returns the request.
// If that cannot be stored, the approver is needlessly told that nobody was waiting.
func (s *Service) collected(ctx context.Context, caller auth.Caller, snapshot lifecycle.Snapshot) lifecycle.Snapshot {
	if snapshot.CollectBy.IsZero() || caller.SeesAll() || ctx.Err() != nil {
		return snapshot
	}
	_ = s.update(ctx, func(tx *transaction) error {
		if r, found := tx.Request(snapshot.ID); found {
			r.CollectBy = time.Time{}
			tx.SaveRequest(&r)
		}
		return nil
	})
	return snapshot
}
