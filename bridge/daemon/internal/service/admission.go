package service

import (
	"context"
	"sync"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
)

// admissions ends the calls that are held open by a key which a reload removes.
type admissions struct {
	mu       sync.Mutex
	byCaller map[auth.Caller]admission
}

type admission struct {
	context.Context
	end context.CancelFunc
}

// Admit fails once the caller's secret is removed, or has another name or role.
func (s *Service) Admit(caller auth.Caller) error { return s.settings.Load().keys.Admit(caller) }

// Admission returns a context that ends when Admit begins to fail.
func (s *Service) Admission(caller auth.Caller) context.Context {
	s.admissions.mu.Lock()
	defer s.admissions.mu.Unlock()
	a, known := s.admissions.byCaller[caller]
	if !known {
		a.Context, a.end = context.WithCancel(context.Background())
		s.admissions.byCaller[caller] = a
	}
	s.endIfRemoved(caller, a)
	return a
}

func (s *Service) endRemovedAdmissions() {
	s.admissions.mu.Lock()
	defer s.admissions.mu.Unlock()
	for caller, a := range s.admissions.byCaller {
		s.endIfRemoved(caller, a)
	}
}

func (s *Service) endIfRemoved(caller auth.Caller, a admission) {
	if s.Admit(caller) != nil {
		a.end()
		delete(s.admissions.byCaller, caller)
	}
}
