package service

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// settings is a configuration with what is worked out from it once.
type settings struct {
	*config.Config
	keys     auth.Keyring
	stamp    config.Stamp
	location func() *time.Location
	// digest changes with anything that bears on a judgement.
	digest string
	// replaced is closed when other settings come into force.
	replaced chan struct{}
}

func newSettings(cfg *config.Config) *settings {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(cfg.Rules) // rules always encode
	fmt.Fprintln(sum, cfg.Confirm)
	for _, key := range cfg.Keys {
		fmt.Fprintf(sum, "%q %q\n", key.Name, key.Tier)
	}
	return &settings{
		Config: cfg, keys: auth.NewKeyring(cfg.Keys), stamp: cfg.Stamp(), location: sync.OnceValue(cfg.Location),
		digest: hex.EncodeToString(sum.Sum(nil)[:12]), replaced: make(chan struct{}),
	}
}

// stale reports whether another replica has newer settings that name other keys or approvers.
// Someone whom this one's lack may then be new, and nothing of theirs may be voided.
func (tx *transaction) stale() bool {
	return tx.service.store.Shared() && tx.settings.stamp.Stale(config.Stamp(tx.NewestSettings()))
}

// outdated reports whether another replica has newer settings of any sort.
func (tx *transaction) outdated() bool {
	return tx.service.store.Shared() && tx.settings.stamp.Before(config.Stamp(tx.NewestSettings()))
}

// Reload puts new settings in force, and calls Reconcile. If that fails the new settings still
// hold: a request or a grant is held to them whenever it is next used.
func (s *Service) Reload(ctx context.Context, cfg *config.Config) error {
	close(s.settings.Swap(newSettings(cfg)).replaced)
	return s.Reconcile(ctx)
}

// Reconcile ends the grants, votes and pending requests that the settings in force no longer support.
func (s *Service) Reconcile(ctx context.Context) error {
	var pending, judgedBefore []string
	var stale bool
	err := s.update(ctx, func(tx *transaction) error {
		stale = tx.stale()
		if s.store.Shared() && !tx.outdated() {
			tx.SaveNewestSettings(store.SettingsStamp(tx.settings.stamp))
		}
		tx.reconcileGrants()
		pending, judgedBefore = nil, nil
		for r := range tx.Requests(store.Filter{Status: store.Pending}) {
			if tx.needsRejudging(&r) {
				judgedBefore = append(judgedBefore, r.ID)
			} else {
				pending = append(pending, r.ID)
			}
		}
		tx.checkStillOpen(pending)
		return nil
	})
	if stale {
		s.log.Warn("another replica has newer settings; until this one has them too, it voids nothing")
	}
	for ids := range slices.Chunk(judgedBefore, batch) {
		if err == nil {
			err = s.rejudge(ctx, ids)
		}
	}
	return err
}

func (tx *transaction) checkStillOpen(ids []string) {
	for _, id := range ids {
		if r, found := tx.Request(id); found {
			tx.step(&r, func(t *lifecycle.Transition) { t.StillOpen() })
		}
	}
}

// rejudge reads each request's command before the transaction that all other requests wait behind.
func (s *Service) rejudge(ctx context.Context, ids []string) error {
	judged := map[string]lifecycle.Judgement{}
	for _, id := range ids {
		var r store.Request
		if err := s.view(ctx, func(tx *transaction) error { r, _ = tx.Request(id); tx.LoadBody(&r); return nil }); err != nil {
			return err
		}
		if j, err := s.settings.Load().judge(&r, r.Tier); err == nil {
			judged[id] = j.conclude()
		}
	}
	return s.update(ctx, func(tx *transaction) error {
		tx.judged = judged
		tx.checkStillOpen(ids)
		return nil
	})
}

func (tx *transaction) needsRejudging(r *store.Request) bool {
	return r.JudgedUnder != tx.settings.digest && tx.settings.keys.HasAgent(r.Key) && !tx.outdated()
}

// Rejudge does the reading itself only for a request that is touched before Reconcile has come to it.
func (tx *transaction) Rejudge(r *store.Request) (lifecycle.Judgement, bool) {
	if !tx.needsRejudging(r) {
		return lifecycle.Judgement{}, false
	}
	if known, found := tx.judged[r.ID]; found && known.Terms.JudgedUnder == tx.settings.digest {
		return known, true
	}
	whole := *r
	tx.LoadBody(&whole)
	j, err := tx.settings.judge(&whole, r.Tier)
	if err != nil {
		return lifecycle.Judgement{}, false
	}
	return j.conclude(), true
}
