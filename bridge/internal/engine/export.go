package engine

import (
	"context"
	"io"
)

// ExportAudit writes the audit log as JSON Lines.
func (e *Engine) ExportAudit(ctx context.Context, caller Caller, w io.Writer) error {
	if err := caller.RequireAdmin(); err != nil {
		return err
	}
	return e.public(ctx, e.store.ExportAudit(ctx, w))
}

// Backup writes a copy of the store. It holds live tokens, and is as secret as the data folder.
func (e *Engine) Backup(ctx context.Context, caller Caller, w io.Writer) error {
	if err := caller.RequireAdmin(); err != nil {
		return err
	}
	return e.public(ctx, e.store.Backup(ctx, w))
}
