package mailer

import "context"

// ProbeSMTP connects and logs in as a Sender would, and sends nothing. It says whether the server asked for a login.
func (a *Account) ProbeSMTP(ctx context.Context) (loggedIn bool, err error) {
	s, err := withCredentials(ctx, a, a.dialSMTP)
	if err != nil {
		return false, sendError(a.cfg.SMTP, smtpConnect, err)
	}
	defer s.quit()
	loggedIn, _ = s.client.Extension("AUTH")
	return loggedIn, nil
}

// IMAPFacts is what ProbeIMAP learns.
type IMAPFacts struct {
	// Idle says that the server announces new mail: it offered IDLE, and the command worked.
	Idle bool
	// Junk names the folders that a Watcher reads besides the inbox. JunkErr is why it cannot.
	Junk    []string
	JunkErr error
}

// ProbeIMAP logs in and opens the folders as a Watcher would, and reads no message. It fails if the inbox cannot be opened.
func (a *Account) ProbeIMAP(ctx context.Context) (facts IMAPFacts, err error) {
	s, err := a.connectIMAP(ctx)
	if err != nil {
		return facts, a.imapError(err)
	}
	defer s.close()
	if _, err := s.examine(ctx, inboxName); err != nil {
		return facts, a.imapError(err)
	}
	facts.Junk, facts.JunkErr = a.probeJunk(ctx)
	facts.Idle = s.idle(ctx) == nil && s.canIdle && s.revive(ctx) == nil
	return facts, nil
}

func (a *Account) probeJunk(ctx context.Context) ([]string, error) {
	s, err := a.connectIMAP(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	names, err := s.junkFolders(ctx)
	for i := 0; i < len(names) && err == nil; i++ {
		_, err = s.examine(ctx, names[i])
	}
	return names, err
}
