package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// auditFilter selects entries. The zero value selects all.
type auditFilter struct {
	since, before time.Time
	project, key  string
}

// parsePeriod reads a day or a moment, and returns its start and the first moment after it.
func parsePeriod(text string) (start, after time.Time, err error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return start, after, errors.New("give a day such as 2026-12-31, or a time such as 2026-12-31T18:00:00+01:00")
	}
	return moment, moment.Add(time.Nanosecond), nil
}

// export writes the selected entries byte for byte, so that each can be found again in the whole chain.
func (f auditFilter) export(ctx context.Context, daemon *client.Client, w io.Writer) error {
	whole := streamAudit(ctx, daemon)
	defer whole.Close()
	owners := map[string][2]string{}
	for lines := json.NewDecoder(whole); ; {
		var line json.RawMessage
		var entry store.Entry
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			return err
		}
		if entry.At.Before(f.since) || !f.before.IsZero() && !entry.At.Before(f.before) {
			continue
		}
		if f.key+f.project != "" && entry.Key == "" && entry.RequestID != "" { // entries of format 1 name neither
			if _, known := owners[entry.RequestID]; !known {
				request, err := daemon.Get(ctx, entry.RequestID, 0)
				if refusal, ok := errors.AsType[*wire.Error](err); err != nil && (!ok || refusal.Code != wire.CodeNotFound) {
					return err
				}
				owners[entry.RequestID] = [2]string{request.RequestedBy, request.ProjectID}
			}
			entry.Key, entry.ProjectID = owners[entry.RequestID][0], owners[entry.RequestID][1]
		}
		if f.key != "" && entry.Key != f.key || f.project != "" && entry.ProjectID != f.project {
			continue
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
}
