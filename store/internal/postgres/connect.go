package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// connectWithin is for each host of the URL, and leaves a call time to try a second.
const connectWithin = 2 * time.Second

var errSilent = fmt.Errorf("PostgreSQL gave no answer within %v", answerWithin)

// parseURL never quotes the URL, nor pgx's complaint about it, which masks the password only where it can find it.
func parseURL(url string) (*pgxpool.Config, error) {
	const advice = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any @ / ? # % or space in a name or password percent-encoded"
	// After a stray @ or /, the rest of the password would pass for a host or a database, and errors name those.
	_, rest, isURL := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); !isURL || (at >= 0 && strings.ContainsAny(rest[:at], "@/")) {
		return nil, errors.New("the PostgreSQL URL is ambiguous: " + advice)
	}
	config, err := pgxpool.ParseConfig(url)
	if err == nil && isRemote(config.ConnConfig) && !strings.Contains(url, "sslmode=") && os.Getenv("PGSSLMODE") == "" {
		// PostgreSQL's own default takes any server's word, and whoever can pose as the server can approve anything.
		separator := "?"
		if strings.Contains(url, "?") {
			separator = "&"
		}
		config, err = pgxpool.ParseConfig(url + separator + "sslmode=verify-full")
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the PostgreSQL URL names a file that cannot be read: %w", file)
	} else if err != nil {
		return nil, errors.New("the PostgreSQL URL or one of its options is not valid: " + advice)
	}
	conn := config.ConnConfig
	// A standby has advisory locks of its own, and would crown a second leader.
	conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectWithin
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "mayi"
	}
	return config, nil
}

func isRemote(config *pgx.ConnConfig) bool {
	remote := func(host string) bool {
		network, _ := pgconn.NetworkAddress(host, 0)
		return network != "unix" && host != "localhost" && !net.ParseIP(host).IsLoopback()
	}
	return remote(config.Host) || slices.ContainsFunc(config.Fallbacks, func(other *pgconn.FallbackConfig) bool { return remote(other.Host) })
}

// Every query walks a primary key. A plan made while a table was small must not outlive that.
const planSettings = `
	SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
	SET plan_cache_mode = force_generic_plan;`

func setTimeout(name string, limit time.Duration) string {
	return fmt.Sprintf("SET %s = %d;", name, limit.Milliseconds())
}

func readerSettings() string {
	return planSettings + setTimeout("idle_in_transaction_session_timeout", time.Minute)
}

func writerSettings() string {
	return planSettings + setTimeout("idle_in_transaction_session_timeout", writerStall) + setTimeout("lock_timeout", time.Second/2) + `
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'`
}

func newPool(base *pgxpool.Config, size int32, settings string) (*pgxpool.Pool, error) {
	config := base.Copy()
	config.MaxConns, config.MinConns, config.MinIdleConns = size, 0, 0
	// A ping would cost a round trip, and begin replaces a dead connection anyway.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error { return exec(ctx, conn, settings) }
	return pgxpool.NewWithConfig(context.Background(), config)
}

// bounded gives talk until answerWithin.
func bounded(ctx context.Context, talk func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	err := talk(limited)
	if err != nil && ctx.Err() == nil && limited.Err() != nil && !errors.Is(err, errSilent) {
		return fmt.Errorf("%w: %w", errSilent, err)
	}
	return err
}

func exec(ctx context.Context, conn *pgx.Conn, sql string) error {
	return bounded(ctx, func(ctx context.Context) error { return conn.PgConn().Exec(ctx, sql).Close() })
}

// hangUp closes a connection without waiting for the server, which pgx does for 15 s after a failure.
func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_ = conn.Close(ctx)
	_ = conn.PgConn().Conn().Close()
}

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// away tells a server that may come back from one that has refused.
func away(err error) bool {
	if state := sqlState(err); state != "" {
		// Connection trouble, too few resources, and starting up or shutting down.
		return strings.HasPrefix(state, "08") || strings.HasPrefix(state, "53") || strings.HasPrefix(state, "57")
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, errSilent) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrReadOnlyConnection)
}
