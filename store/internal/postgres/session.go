package postgres

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// heartbeat is how often a session proves that both its ends live.
	heartbeat = time.Second
	// sessionTimeout is the silence after which the server ends a session, and frees its lock.
	sessionTimeout = 5 * time.Second
	// lease runs from the sending of the last heartbeat that was answered. It is
	// the shorter, so a leader that is cut off stops before another can start.
	lease = 4 * time.Second
)

// session is a connection that holds something for as long as it lives: the lead, or a subscription.
type session struct {
	conn     *pgx.Conn
	leaseEnd time.Time
}

func (d *DB) openSession(ctx context.Context) (*session, error) {
	s := &session{}
	err := bounded(ctx, func(ctx context.Context) (err error) {
		s.conn, err = pgx.ConnectConfig(ctx, d.sessions)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.leaseEnd = time.Now().Add(lease)
	if _, err := s.ask(ctx, setTimeout("idle_session_timeout", sessionTimeout)); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() { hangUp(s.conn) }

// ask runs a statement within the lease, renews that, and reports whether the result is true.
// The statement goes as one message, so the server's idle timer runs until it has it all.
func (s *session) ask(ctx context.Context, sql string) (bool, error) {
	ctx, cancel := context.WithDeadline(ctx, s.leaseEnd)
	defer cancel()
	sent := time.Now()
	results, err := s.conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return false, err
	}
	s.leaseEnd = sent.Add(lease)
	return len(results[0].Rows) == 1 && string(results[0].Rows[0][0]) == "t", nil
}

// keep passes on notifications until ctx ends, the connection breaks, the lease
// runs out, or the check, which is the heartbeat, is no longer true.
func (s *session) keep(ctx context.Context, check string, notified func(payload string)) error {
	for {
		if err := s.receive(ctx, notified); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if holds, err := s.ask(ctx, check); !holds {
			return cmp.Or(err, errors.New("the session's check failed"))
		}
	}
}

// receive reads until the next heartbeat is due.
func (s *session) receive(ctx context.Context, notified func(payload string)) error {
	ctx, cancel := context.WithDeadline(ctx, s.leaseEnd.Add(heartbeat-lease))
	defer cancel()
	for {
		notification, err := s.conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		notified(notification.Payload)
	}
}

// pause reports whether ctx still lives after the delay.
func pause(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
