package mailer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mayi/mayi/mailer/internal/imap"

	goimap "github.com/emersion/go-imap/v2"
)

// rescanMargin is how many messages a rescan reads although the server dates them before the
// oldest pending request, in case its clock or time zone is wrong.
const rescanMargin = 500

// possibleReplies lists the messages before end that may answer a pending request. The end must
// be known before the receiver is asked: a request made in between is answered after it.
func (f *folderReader) possibleReplies(ctx context.Context, s *imap.Session, end goimap.UID) ([]goimap.UID, error) {
	since, err := f.receiver.Since(ctx)
	if err != nil {
		return nil, receiverError{fmt.Errorf("finding the oldest pending request: %w", err)}
	}
	if since.IsZero() || end == 1 {
		return nil, nil
	}
	// SINCE takes a day, in the server's time zone.
	uids, err := s.Search(ctx, f.timing.dateSearch, goimap.SearchCriteria{Since: since.UTC().AddDate(0, 0, -1)})
	if err != nil {
		return nil, err
	}
	uids = slices.DeleteFunc(uids, func(uid goimap.UID) bool { return uid >= end })
	if len(uids) <= rescanMargin || f.undated {
		return uids, nil
	}
	tooOld, err := s.ArrivedBefore(ctx, uids, since.Truncate(time.Second))
	f.undated = err != nil
	if f.undated {
		return nil, err
	}
	tooOld = tooOld[:max(0, len(tooOld)-rescanMargin)]
	return slices.DeleteFunc(uids, func(uid goimap.UID) bool {
		_, found := slices.BinarySearch(tooOld, uid)
		return found
	}), nil
}
