package history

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

// AuditFilter selects entries of the audit log. The zero value selects all.
type AuditFilter struct {
	Since, Before time.Time
	Project, Key  string
}

// Audit streams the whole audit log.
func Audit(ctx context.Context, daemon *client.Client) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(daemon.ExportAudit(ctx, writer)) }()
	return reader
}

// Export writes the selected entries byte for byte, so that each can be found again in the whole chain.
func (f AuditFilter) Export(ctx context.Context, daemon *client.Client, w io.Writer) error {
	if f == (AuditFilter{}) {
		return daemon.ExportAudit(ctx, w)
	}
	whole := Audit(ctx, daemon)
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
		if entry.At.Before(f.Since) || !f.Before.IsZero() && !entry.At.Before(f.Before) {
			continue
		}
		if f.Key+f.Project != "" && entry.Key == "" && entry.RequestID != "" { // entries of format 1 name neither
			if _, known := owners[entry.RequestID]; !known {
				request, err := daemon.Get(ctx, entry.RequestID, 0)
				if refusal, ok := errors.AsType[*wire.Error](err); err != nil && (!ok || refusal.Code != wire.CodeNotFound) {
					return err
				}
				owners[entry.RequestID] = [2]string{request.RequestedBy, request.ProjectID}
			}
			entry.Key, entry.ProjectID = owners[entry.RequestID][0], owners[entry.RequestID][1]
		}
		if f.Key != "" && entry.Key != f.Key || f.Project != "" && entry.ProjectID != f.Project {
			continue
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
}
