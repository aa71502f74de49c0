package mailer

import (
	"context"
	"slices"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/mayi/mayi/mailer/internal/imap"
	"github.com/mayi/mayi/mailer/internal/smtp"
)

// ProbeSMTP connects and logs in as a Sender would, and sends nothing. It says whether the server asked for a login.
func (a *Account) ProbeSMTP(ctx context.Context) (loggedIn bool, err error) {
	s, err := a.connectSMTP(ctx)
	if err != nil {
		return false, sendError(a.cfg.SMTP, smtp.Connect, err)
	}
	defer s.Quit()
	return s.LoggedIn(), nil
}

// IMAPFacts is what ProbeIMAP learns.
type IMAPFacts struct {
	// Idle says that the server announces new mail: it offered IDLE, and the command worked.
	Idle bool
	// Junk names the folders that a Watcher reads besides the inbox. JunkErr is why it cannot.
	Junk    []string
	JunkErr error
	// Missing are the names in mail.folders that the mailbox does not have.
	Missing []string
}

// ProbeIMAP logs in and opens the folders as a Watcher would, and reads no message. It fails if the inbox cannot be opened.
func (a *Account) ProbeIMAP(ctx context.Context) (facts IMAPFacts, err error) {
	s, err := a.connectIMAP(ctx)
	if err != nil {
		return facts, a.imapError(err)
	}
	defer s.Close()
	if _, err := s.Examine(ctx, imap.Inbox); err != nil {
		return facts, a.imapError(err)
	}
	facts.Idle = s.Idle(ctx) == nil && s.CanIdle && s.Revive(ctx) == nil
	if second, err := a.connectIMAP(ctx); err == nil {
		defer second.Close()
		s = second
	}
	all, err := s.Folders(ctx)
	facts.Junk, facts.JunkErr = a.watched(all), err
	for i := 0; i < len(facts.Junk) && facts.JunkErr == nil; i++ {
		_, facts.JunkErr = s.Examine(ctx, facts.Junk[i])
	}
	for _, name := range a.cfg.Folders {
		if err == nil && !slices.ContainsFunc(all, func(folder imap.Folder) bool { return isNameOf(folder)(name) }) {
			facts.Missing = append(facts.Missing, name)
		}
	}
	return facts, nil
}

// FindElsewhere returns the starts of the messages whose subject holds text, in the folders that a Watcher does not read.
func (a *Account) FindElsewhere(ctx context.Context, text string) (found []Delivery, err error) {
	s, err := a.connectIMAP(ctx)
	if err != nil {
		return nil, a.imapError(err)
	}
	defer s.Close()
	all, err := s.Folders(ctx)
	if err != nil {
		return nil, a.imapError(err)
	}
	watched := a.watched(all)
	for _, folder := range all {
		if slices.Contains(watched, folder.Name) {
			continue
		}
		if _, err := s.Examine(ctx, folder.Name); err != nil {
			continue // others may still open
		}
		uids, _ := s.Search(ctx, a.timing.dateSearch, goimap.SearchCriteria{Header: []goimap.SearchCriteriaHeaderField{{Key: "Subject", Value: text}}})
		for _, uid := range uids[max(0, len(uids)-batchSize):] {
			if message, err := s.FetchOne(ctx, uid, batchBytes); err == nil {
				found = append(found, Delivery{Folder: folder.Name, UID: uint32(uid), Start: message.Raw, Arrived: message.Arrived})
			}
		}
	}
	return found, nil
}
