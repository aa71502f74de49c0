package service

import (
	"context"
	"slices"

	"github.com/mayi/mayi/store"
)

// Only what was sent can tell the quote in a reply from words that were typed into it.

// Written keeps the lines of a mail that is about to be sent, for its reply may come before the server's receipt.
func (s *Service) Written(ctx context.Context, mail store.Mail, lines []string) error {
	if mail.RequestID == "" {
		return nil
	}
	return s.update(ctx, func(tx *transaction) error {
		known := tx.Letter(mail.RequestID)
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, lines))))
		if len(all) > len(known) {
			tx.SaveLetter(mail.RequestID, all)
		}
		return nil
	})
}

// Letter returns the lines that were written about the request of the tokens.
func (s *Service) Letter(ctx context.Context, tokens []string) (lines []string, err error) {
	err = s.view(ctx, func(tx *transaction) error {
		if requests := tx.requestsOf(tokens); len(requests) == 1 {
			lines = tx.Letter(requests[0].ID)
		}
		return nil
	})
	return lines, err
}
