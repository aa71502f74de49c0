package service

import (
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// The mail about the status shows up to statusShows of the statusReads sessions that were seen last.
	statusShows, statusReads = 30, 1000
	// hookLives is how long a session that no runner holds is taken to be alive after its last call.
	hookLives = 24 * time.Hour
)

// status is what an approver may know of the live sessions, and the projects in which they may start one.
func (tx *transaction) status(approver string) *lifecycle.Status {
	status := &lifecycle.Status{Projects: tx.projects(tx.startsIn(approver))}
	sessions, _ := tx.Sessions("", "", statusReads)
	for _, session := range sessions {
		lives := hookLives
		if session.Runner != "" || session.Stopped() {
			lives = wire.ResumeFor
		}
		if session.Ended || tx.Now().Sub(session.SeenAt) > lives || !tx.startsIn(approver)(session.Key) {
			continue
		}
		if len(status.Sessions) == statusShows {
			status.More++
			continue
		}
		status.Sessions = append(status.Sessions, tx.overview(session).LiveSession)
	}
	return status
}
