package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/mayi/mayi/store/internal/kv"
)

// migrations[n] takes format n to n+1. A released one never changes, so it names its own tables.
var migrations = [kv.Format]string{
	`DO $$ DECLARE name text; BEGIN
		-- IF NOT EXISTS would demand the right to create a schema, even of a role that was given one.
		IF to_regnamespace('mayi') IS NULL THEN CREATE SCHEMA mayi; END IF;
		CREATE TABLE mayi.format (version integer PRIMARY KEY);
		INSERT INTO mayi.format VALUES (0);
		FOREACH name IN ARRAY '{values, requests, filters, relays, tokens, due, events, replies,
			grants, grant_index, outbox, audit, trails, logins}'::text[] LOOP
			EXECUTE format('CREATE TABLE mayi.%I (key bytea PRIMARY KEY, value bytea NOT NULL)', name);
		END LOOP;
	END $$`,
	`CREATE TABLE mayi.bodies (key bytea PRIMARY KEY, value bytea NOT NULL);
	CREATE TABLE mayi.sessions (key bytea PRIMARY KEY, value bytea NOT NULL);
	` + views2,
	`ALTER TABLE mayi.format ADD origin text;
	CREATE TABLE mayi.orders (key bytea PRIMARY KEY, value bytea NOT NULL);
	CREATE TABLE mayi.runners (key bytea PRIMARY KEY, value bytea NOT NULL);
	` + views3,
}

// views2 are for auditors. They name each field that they show, and so show no reply token.
// PostgreSQL's JSON has no NUL and no half of a surrogate pair, so those become U+FFFD.
const views2 = `
	CREATE FUNCTION mayi.record(bytea) RETURNS json LANGUAGE sql STABLE STRICT
		RETURN regexp_replace(replace(convert_from($1, 'UTF8'), E'\\\\', E'\\u005c'), E'\\\\u(0000|d[89a-f]..)', E'\\\\ufffd', 'gi')::json;
	CREATE VIEW mayi.audit_entries AS
		SELECT e.* FROM mayi.audit, json_to_record(mayi.record(value)) AS e (seq bigint, at timestamptz, event text, request_id text, grant_id text,
			actor text, status text, via text, detail text, key text, session_id text, project_id text, rule text, effects text[], hash text);
	CREATE VIEW mayi.request_history AS
		SELECT r.*, b.* FROM mayi.requests LEFT JOIN mayi.bodies USING (key),
			json_to_record(mayi.record(requests.value)) AS r (id text, key text, session_id text, project_id text, task_id text, kind text, tool text,
				summary text, cwd text, tier text, rule text, effects text[], status text, via text, note text, decided_by text,
				created_at timestamptz, decided_at timestamptz),
			json_to_record(mayi.record(coalesce(bodies.value, requests.value))) AS b (command text, paths text[])`

// views3 follows a request's rule, which is now a cause. Replacing the view keeps what auditors were granted.
const views3 = `
	CREATE OR REPLACE VIEW mayi.request_history AS
		SELECT r.id, r.key, session_id, project_id, task_id, kind, tool, summary, cwd, tier,
			coalesce((rule_cause->>'who') || ' (possibly ' || (rule_cause->>'text') || ')', rule_cause->>'text') AS rule,
			effects, status, via, note, decided_by, created_at, decided_at, b.*
		FROM mayi.requests LEFT JOIN mayi.bodies USING (key),
			json_to_record(mayi.record(requests.value)) AS r (id text, key text, session_id text, project_id text, task_id text, kind text, tool text,
				summary text, cwd text, tier text, rule_cause json, effects text[], status text, via text, note text, decided_by text,
				created_at timestamptz, decided_at timestamptz),
			json_to_record(mayi.record(coalesce(bodies.value, requests.value))) AS b (command text, paths text[])`

// A dump that is loaded is a backup too. It is known by its row of mayi.format, which then stands
// in another table, written by another transaction, than the row itself says. pg_upgrade keeps both.
const (
	noteOrigin = `UPDATE mayi.format SET origin = tableoid || '/' || pg_current_xact_id()::xid`
	markDump   = `WITH loaded AS (` + noteOrigin + ` WHERE origin <> tableoid || '/' || xmin RETURNING version)
		INSERT INTO mayi."values" SELECT '` + kv.IsBackup + `', '' FROM loaded ON CONFLICT DO NOTHING`
	startMigration = `INSERT INTO mayi."values" VALUES ('` + kv.Migrating + `', '{}')`
)

// oldestServer brought idle_session_timeout, which takes the lead from a frozen replica.
const oldestServer = 14

func qualified(table kv.Table) string { return `mayi."` + string(table) + `"` }

// layOut brings the tables up to date under the writers' lock, in one transaction, so replicas may start together.
func (d *DB) layOut(ctx context.Context) error {
	if d.laidOut.Load() {
		return nil
	}
	if err := d.refusePooler(ctx); err != nil {
		return err
	}
	t, err := d.begin(ctx, d.writer, func(t *tx, ctx context.Context) error { return t.lock(ctx, func(*pgx.Batch) {}) })
	if err != nil {
		return err
	}
	defer t.end()
	format, err := storedFormat(ctx, t.conn.Conn())
	if err != nil {
		return err
	}
	for _, step := range stepsFrom(format) {
		if err := exec(ctx, t.conn.Conn(), step); err != nil {
			return fmt.Errorf("laying out the tables of format %d: %w", kv.Format, err)
		}
	}
	if err := t.commit(); err != nil {
		return err
	}
	d.laidOut.Store(true)
	return nil
}

func stepsFrom(format int) []string {
	if format == kv.Format {
		return []string{markDump}
	}
	steps := slices.Concat(migrations[format:], []string{fmt.Sprintf("%s, version = %d", noteOrigin, kv.Format)})
	if format > 0 {
		steps = append(steps, startMigration)
	}
	return steps
}

// storedFormat is zero in a new database.
func storedFormat(ctx context.Context, conn *pgx.Conn) (format int, err error) {
	err = bounded(ctx, func(ctx context.Context) error {
		var server int
		var laidOut bool
		err := conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000,
			EXISTS (SELECT FROM pg_tables WHERE schemaname = 'mayi' AND tablename = 'format')`).Scan(&server, &laidOut)
		switch {
		case err != nil:
			return err
		case server < oldestServer:
			return fmt.Errorf("the server is PostgreSQL %d, and mayi needs %d or later", server, oldestServer)
		case !laidOut:
			return nil
		}
		if err := conn.QueryRow(ctx, "SELECT coalesce(max(version), 0) FROM mayi.format").Scan(&format); err != nil {
			return err
		}
		return checkFormat(format)
	})
	return format, err
}

func checkFormat(format int) error {
	if format < 1 {
		return errors.New("the table mayi.format has lost its version")
	}
	return kv.CheckFormat(format)
}
