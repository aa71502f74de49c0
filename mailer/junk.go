package mailer

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
)

// junkReader looks at the folders where a provider files suspected spam. It has a connection of
// its own, so that nothing in them can delay the inbox.
type junkReader struct {
	account  *Account
	receiver Receiver
	log      *slog.Logger

	busy chan struct{} // full during a look, which owns the rest

	session  *imapSession
	names    []string
	listed   time.Time
	folders  map[string]*folderReader
	failures int
	retryAt  time.Time
}

// lookWithin lets a slow look carry on unwatched, and starts no other until that has ended.
func (j *junkReader) lookWithin(ctx context.Context, patience time.Duration) error {
	select {
	case j.busy <- struct{}{}:
	default:
		return nil
	}
	done := make(chan error, 1)
	go func() {
		err := j.look(ctx)
		<-j.busy
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return nil
	}
}

// stop waits for a look that is under way, whose context must have ended.
func (j *junkReader) stop() {
	j.busy <- struct{}{}
	j.close()
}

// look returns only the receiver's errors. The server's are logged, and make it rest for a while.
func (j *junkReader) look(ctx context.Context) error {
	if time.Now().Before(j.retryAt) {
		return nil
	}
	err := j.readAll(ctx)
	if j.session != nil && j.session.lost {
		j.close()
	}
	if _, ours := errors.AsType[receiverError](err); ours || err == nil || ctx.Err() != nil {
		j.failures = 0
		return err
	}
	if j.failures++; j.failures == 1 {
		j.log.Warn("cannot read the junk folder; a reply filed there is not seen", "error", j.account.imapError(err))
	}
	if j.failures%refusalsPerSession == 0 {
		j.close()
	}
	retry := j.account.timing.retry
	if errors.Is(err, ErrLoginRefused) {
		retry = j.account.timing.loginRetry
	}
	j.names, j.retryAt = nil, time.Now().Add(retry.after(j.failures-1))
	return nil
}

func (j *junkReader) readAll(ctx context.Context) (err error) {
	if j.session != nil && j.session.revive(ctx) != nil {
		j.close()
	}
	if j.session == nil {
		if j.session, err = j.account.connectIMAP(ctx); err != nil {
			return err
		}
	}
	// Many servers make the folder only when they first need it.
	if len(j.names) == 0 || time.Since(j.listed) >= j.account.timing.quietPoll {
		if j.names, err = j.session.junkFolders(ctx); err != nil {
			return err
		}
		j.listed = time.Now()
	}
	for _, name := range j.names {
		if err = errors.Join(err, j.read(ctx, name)); j.session.lost {
			break
		}
	}
	return err
}

func (j *junkReader) read(ctx context.Context, name string) error {
	if j.folders[name] == nil {
		j.folders[name] = &folderReader{name: name, receiver: j.receiver}
	}
	if err := j.folders[name].open(ctx, j.session); err != nil {
		return err
	}
	return j.folders[name].read(ctx, j.session)
}

func (j *junkReader) close() {
	if j.session != nil {
		j.session.close()
		j.session = nil
	}
}

func (s *imapSession) junkFolders(ctx context.Context) ([]string, error) {
	return imapCall(ctx, s, "LIST", s.timing.answer, func() (names []string, err error) {
		command := s.client.List("", "*", &imap.ListOptions{ReturnSpecialUse: s.marksOnRequest})
		for folder := command.Next(); folder != nil; folder = command.Next() {
			if isJunk(folder) {
				names = append(names, folder.Mailbox)
			}
		}
		return names, command.Close()
	})
}

// isJunk goes by the mark of RFC 6154, or else by the usual names, at the top or one level down
// as in "INBOX.spam" and "[Gmail]/Spam".
func isJunk(folder *imap.ListData) bool {
	if slices.Contains(folder.Attrs, imap.MailboxAttrNoSelect) || slices.Contains(folder.Attrs, imap.MailboxAttrNonExistent) {
		return false
	}
	if slices.Contains(folder.Attrs, imap.MailboxAttrJunk) {
		return true
	}
	name := strings.ToLower(folder.Mailbox)
	for _, parent := range []string{"inbox", "[gmail]", "[google mail]"} {
		name = strings.TrimPrefix(name, parent+string(folder.Delim))
	}
	switch name {
	case "junk", "junk mail", "junk email", "junk e-mail", "junk-e-mail", "spam", "bulk", "bulk mail",
		"垃圾邮件", "垃圾郵件", "垃圾箱", "垃圾邮件箱", "迷惑メール", "스팸편지함", "спам",
		"spamverdacht", "courrier indésirable", "correo no deseado", "posta indesiderata", "lixo eletrônico":
		return true
	}
	return false
}
