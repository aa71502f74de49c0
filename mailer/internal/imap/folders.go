package imap

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
)

// Inbox is the name that every server has for it.
const Inbox = "INBOX"

// Folder is a folder that can be opened.
type Folder struct {
	Name string
	// Short is the name in lower case, without a parent such as "INBOX." or "[Gmail]/".
	Short string
	// Junk is set if the provider files suspected spam there.
	Junk bool
}

// Folders lists all but the inbox.
func (s *Session) Folders(ctx context.Context) ([]Folder, error) {
	return call(ctx, s, "LIST", s.server.Answer, func() (folders []Folder, err error) {
		command := s.client.List("", "*", &imap.ListOptions{ReturnSpecialUse: s.marksOnRequest})
		for listed := command.Next(); listed != nil; listed = command.Next() {
			closed := slices.Contains(listed.Attrs, imap.MailboxAttrNoSelect) || slices.Contains(listed.Attrs, imap.MailboxAttrNonExistent)
			if closed || strings.EqualFold(listed.Mailbox, Inbox) {
				continue
			}
			short := strings.ToLower(listed.Mailbox)
			for _, parent := range []string{"inbox", "[gmail]", "[google mail]"} {
				short = strings.TrimPrefix(short, parent+string(listed.Delim))
			}
			folders = append(folders, Folder{listed.Mailbox, short, slices.Contains(listed.Attrs, imap.MailboxAttrJunk) || isJunkName(short)})
		}
		return folders, command.Close()
	})
}

// isJunkName is for servers that lack the mark of RFC 6154.
func isJunkName(name string) bool {
	switch name {
	case "junk", "junk mail", "junk email", "junk e-mail", "junk-e-mail", "spam", "bulk", "bulk mail",
		"垃圾邮件", "垃圾郵件", "垃圾箱", "垃圾邮件箱", "迷惑メール", "스팸편지함", "спам",
		"spamverdacht", "courrier indésirable", "correo no deseado", "posta indesiderata", "lixo eletrônico":
		return true
	}
	return false
}

// FolderEnd returns a UID above those of all messages in the open folder.
func (s *Session) FolderEnd(ctx context.Context, state *imap.SelectData) (imap.UID, error) {
	if state.NumMessages == 0 {
		return max(state.UIDNext, 1), nil
	}
	// NetEase states no UIDNEXT, so the last message is asked as well.
	return call(ctx, s, "FETCH", s.server.Answer, func() (imap.UID, error) {
		last, err := s.client.Fetch(imap.SeqSetNum(state.NumMessages), &imap.FetchOptions{UID: true}).Collect()
		switch {
		case err != nil:
			return 0, err
		case len(last) > 0 && last[0].UID != 0:
			return max(state.UIDNext, last[0].UID+1), nil
		case state.UIDNext == 0:
			return 0, errors.New("the server does not say where the folder ends")
		}
		return state.UIDNext, nil
	})
}

// ArrivedBefore returns, in order, those of the messages that the server dates before the moment.
func (s *Session) ArrivedBefore(ctx context.Context, uids []imap.UID, moment time.Time) ([]imap.UID, error) {
	const perCommand = 500 // Scattered UIDs must fit a command line of 8,192 bytes (RFC 7162, 4).
	var before []imap.UID
	for some := range slices.Chunk(uids, perCommand) {
		err := s.do(ctx, "FETCH", s.server.Answer, func() error {
			messages, err := s.client.Fetch(imap.UIDSetNum(some...), &imap.FetchOptions{UID: true, InternalDate: true}).Collect()
			for _, message := range messages {
				if !message.InternalDate.IsZero() && message.InternalDate.Before(moment) {
					before = append(before, message.UID)
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(before)
	return before, nil
}
