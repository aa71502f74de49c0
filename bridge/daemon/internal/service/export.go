package service

import (
	"context"
	"io"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
)

// ExportAudit writes the audit log as JSON Lines.
func (s *Service) ExportAudit(ctx context.Context, caller auth.Caller, w io.Writer) error {
	if err := caller.RequireSeesAll(); err != nil {
		return err
	}
	return s.public(ctx, s.store.ExportAudit(ctx, w))
}

// Backup writes a copy of the store. It holds live tokens, and is as secret as the data folder.
func (s *Service) Backup(ctx context.Context, caller auth.Caller, w io.Writer) error {
	if err := caller.RequireAdmin(); err != nil {
		return err
	}
	if err := s.disarmIfBackup(ctx); err != nil {
		return s.public(ctx, err)
	}
	return s.public(ctx, s.store.Backup(ctx, w))
}
