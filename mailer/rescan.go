package mailer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
)

// rescanMargin is how many messages a rescan reads although the server dates them before the
// oldest pending request, in case its clock or time zone is wrong.
const rescanMargin = 500

// folderEnd returns a UID above those of all messages in the open folder.
func (s *imapSession) folderEnd(ctx context.Context, state *imap.SelectData) (imap.UID, error) {
	if state.NumMessages == 0 {
		return max(state.UIDNext, 1), nil
	}
	// NetEase states no UIDNEXT, so the last message is asked as well.
	return imapCall(ctx, s, "FETCH", s.timing.answer, func() (imap.UID, error) {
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

// possibleReplies lists the messages before end that may answer a pending request. The end must
// be known before the receiver is asked: a request made in between is answered after it.
func (f *folderReader) possibleReplies(ctx context.Context, s *imapSession, end imap.UID) ([]imap.UID, error) {
	since, err := f.receiver.Since(ctx)
	if err != nil {
		return nil, receiverError{fmt.Errorf("finding the oldest pending request: %w", err)}
	}
	if since.IsZero() || end == 1 {
		return nil, nil
	}
	// SINCE takes a day, in the server's time zone.
	uids, err := s.search(ctx, s.timing.dateSearch, imap.SearchCriteria{Since: since.UTC().AddDate(0, 0, -1)})
	if err != nil {
		return nil, err
	}
	uids = slices.DeleteFunc(uids, func(uid imap.UID) bool { return uid >= end })
	if len(uids) <= rescanMargin || f.undated {
		return uids, nil
	}
	tooOld, err := s.arrivedBefore(ctx, uids, since.Truncate(time.Second))
	if f.undated = err != nil; f.undated {
		return nil, err
	}
	tooOld = tooOld[:max(0, len(tooOld)-rescanMargin)]
	return slices.DeleteFunc(uids, func(uid imap.UID) bool {
		_, found := slices.BinarySearch(tooOld, uid)
		return found
	}), nil
}

// arrivedBefore returns, in order, those of the messages that the server dates before the moment.
func (s *imapSession) arrivedBefore(ctx context.Context, uids []imap.UID, moment time.Time) ([]imap.UID, error) {
	const perCommand = 500 // Scattered UIDs must fit a command line of 8,192 bytes (RFC 7162, 4).
	var before []imap.UID
	for some := range slices.Chunk(uids, perCommand) {
		err := s.do(ctx, "FETCH", s.timing.answer, func() error {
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
