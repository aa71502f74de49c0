package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
)

var errPooled = errors.New("it is behind a pooler in transaction or statement mode, such as PgBouncer's. Locks do not hold there, so every replica " +
	"would do the mail. Connect to PostgreSQL directly, or use session mode")

// Check connects, and changes nothing.
func Check(ctx context.Context, url string) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	if err := (&DB{sessions: config.ConnConfig}).refusePooler(ctx); err != nil {
		return fmt.Errorf("the PostgreSQL store cannot be used: %w", err)
	}
	return nil
}

// refusePooler finds out whether a connection keeps one server process to itself. It changes no setting, which a pooler would pass on to others.
func (d *DB) refusePooler(ctx context.Context) error {
	return bounded(ctx, func(ctx context.Context) error {
		first, err := pgx.ConnectConfig(ctx, d.sessions)
		if err != nil {
			return err
		}
		defer hangUp(first)
		before, err := backend(ctx, first, "")
		if err != nil || before == strconv.Itoa(int(first.PgConn().PID())) { // a pooler makes up the number that it announces
			return err
		}
		second, err := pgx.ConnectConfig(ctx, d.sessions)
		if err != nil {
			return err
		}
		defer hangUp(second)
		// A pooler gives the second the first's idle process, or else gives the first another one next time.
		other, err := backend(ctx, second, "BEGIN;")
		if sqlState(err) == protocolViolation || err == nil && other == before { // statement mode refuses BEGIN
			return errPooled
		} else if err != nil {
			return err
		}
		after, err := backend(ctx, first, "")
		if err == nil && after != before {
			return errPooled
		}
		return errors.Join(err, exec(ctx, second, "ROLLBACK"))
	})
}

const protocolViolation = "08P01"

// backend returns the id of the server process that runs the connection's next statement.
func backend(ctx context.Context, conn *pgx.Conn, first string) (string, error) {
	results, err := conn.PgConn().Exec(ctx, first+"SELECT pg_backend_pid()").ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}
