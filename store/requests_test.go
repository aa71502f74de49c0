package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Some are prefixes of others, and all serve as every kind of label.
var labels = []string{"", "a", "a\x00", "a/b"}

// history makes and settles requests at random, and returns them in the order of creation.
func (s subject) history(random *rand.Rand) (all []Request) {
	for range 12 {
		s.pass(time.Minute)
		s.update(func(tx *Tx) {
			for range 12 {
				r := pending(tx, pick(random, labels[1:]...), fmt.Sprint(len(all)))
				r.TaskID, r.ProjectID, r.SessionID = pick(random, labels...), pick(random, labels...), pick(random, labels...)
				r.RemindAt = pick(random, time.Time{}, tx.Now().Add(10*time.Minute), r.ExpiresAt.Add(time.Hour))
				r.EscalateAt = pick(random, time.Time{}, tx.Now().Add(7*time.Minute))
				if random.IntN(4) == 0 {
					r.Voting, r.Status, r.DecidedAt = Voting{}, Approved, tx.Now()
				}
				tx.SaveRequest(&r)
				all = append(all, r)
				if old := &all[random.IntN(len(all))]; old.Status == Pending {
					old.EscalateAt, old.Status = time.Time{}, pick(random, Pending, Approved, Denied, Expired)
					old.DecidedAt = tx.Now()
					old.Voters = append(slices.Clone(old.Voters), Voter{Token: fmt.Sprint("late", len(all))})
					tx.SaveRequest(old)
					tx.MarkReply(old.ID, "reply")
					tx.QueueMail(Mail{Kind: pick(random, MailRequest, MailNotice), Key: old.Key, RequestID: old.ID})
				}
			}
		})
	}
	return all
}

func idsWhere(all []Request, keep func(Request) bool) (ids []string) {
	for _, r := range all {
		if keep(r) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func (f Filter) passes(r Request) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(f.Key, r.Key) && is(string(f.Status), string(r.Status)) && is(f.TaskID, r.TaskID) && is(f.ProjectID, r.ProjectID) &&
		is(f.SessionID, r.SessionID) && (f.After == "" || (r.ID != f.After && (r.ID < f.After) == f.NewestFirst))
}

func TestFiltersAgreeWithAPlainSearch(t *testing.T) {
	onEach(t, func(s subject) {
		random := rand.New(rand.NewPCG(3, 4))
		all, found := s.history(random), 0
		label := func() string { return pick(random, "", pick(random, labels...)) }
		s.view(func(tx *Tx) {
			for range 150 {
				f := Filter{
					Key: label(), TaskID: label(), ProjectID: label(), SessionID: label(), NewestFirst: random.IntN(2) == 0,
					Status: pick(random, "", Pending, Approved, Expired), After: pick(random, "", pick(random, all...).ID, pick(random, all...).ID[:9]),
				}
				want := idsWhere(all, f.passes)
				if found += len(want); f.NewestFirst {
					slices.Reverse(want)
				}
				sameList(s, fmt.Sprintf("%#v", f), idsWhere(slices.Collect(tx.Requests(f)), Filter{}.passes), want)
			}
			sameList(s, "every record", slices.Collect(tx.Requests(Filter{})), all)
			sameList(s, "a status that runs into a key", slices.Collect(tx.Requests(Filter{Status: "pending/a", Key: "b"})), nil)
		})
		if found < 500 {
			s.Errorf("the filters matched only %d requests", found)
		}
	})
}

func TestRequestsMayBeSettledWhileListed(t *testing.T) {
	onEach(t, func(s subject) {
		s.fill(300)
		s.update(func(tx *Tx) {
			for r := range tx.Requests(Filter{Key: "laptop", Status: Pending, NewestFirst: true}) {
				equal(s, "the status", r.Status, Pending)
				for next := range tx.Requests(Filter{Status: Pending, After: r.ID, NewestFirst: true}) {
					next.Status = Denied
					tx.SaveRequest(&next)
					break
				}
				r.Status = Denied
				tx.SaveRequest(&r)
			}
			equal(s, "pending", tx.Totals().Pending, 0)
		})
	})
}

func TestDueOutcomesLookupsAndCounters(t *testing.T) {
	onEach(t, func(s subject) {
		all := s.history(rand.New(rand.NewPCG(5, 6)))
		due := func(r Request) time.Time {
			return slices.MinFunc([]time.Time{r.ExpiresAt, cmp.Or(r.RemindAt, r.ExpiresAt), cmp.Or(r.EscalateAt, r.ExpiresAt)}, time.Time.Compare)
		}
		byDue, byEvent := slices.Clone(all), slices.Clone(all)
		slices.SortStableFunc(byDue, func(a, b Request) int { return due(a).Compare(due(b)) })
		slices.SortStableFunc(byEvent, func(a, b Request) int { return cmp.Compare(a.EventID, b.EventID) })
		s.view(func(tx *Tx) {
			for by := epoch; by.Before(epoch.Add(80 * time.Minute)); by = by.Add(3 * time.Minute) {
				sameList(s, "due", tx.Due(by, 999), idsWhere(byDue, func(r Request) bool { return r.Status == Pending && !due(r).After(by) }))
			}
			for _, key := range labels {
				for _, after := range []uint64{0, 17, 1<<64 - 1} {
					want := idsWhere(byEvent, func(r Request) bool { return Filter{Key: key}.passes(r) && r.EventID > after })
					sameList(s, "outcomes", tx.Outcomes(key, after, 999), want)
				}
				equal(s, "pending of a key", tx.PendingOf(key, false), len(idsWhere(all, func(r Request) bool { return r.Key == key && r.Status == Pending })))
			}
			open := len(idsWhere(all, Filter{Status: Pending}.passes))
			equal(s, "pending", tx.Totals().Pending, open)
			equal(s, "the last event", tx.Totals().LastEventID, uint64(len(all)-open))
			equal(s, "outcomes within a limit", len(tx.Outcomes("", 0, 3))+len(tx.Outcomes("", 0, 0)), 3)
			for _, r := range all {
				got, _ := tx.RequestByRelay(r.Key, r.RelayKey)
				_, shared := tx.RequestByRelay(r.Key+"x", r.RelayKey)
				equal(s, "by relay key", got.ID == r.ID && ValidID(r.ID) && !shared, true)
				for _, voter := range r.Voters {
					got, _ = tx.RequestByToken(voter.Token)
					equal(s, "by token", got.ID, r.ID)
				}
			}
		})
	})
}

func TestARequestGetsOneOutcome(t *testing.T) {
	onEach(t, func(s subject) {
		var stale, settled Request
		s.update(func(tx *Tx) {
			stale = pending(tx, "key", "one")
			tx.SaveRequest(&stale)
			settled = stale
			settled.Status = Denied
			tx.SaveRequest(&settled)
		})
		for _, r := range []Request{stale, settled} {
			for _, r.Status = range []Status{Approved, Pending} {
				wantError(s, s.tryUpdate(func(tx *Tx) { tx.SaveRequest(new(r)) }), "second outcome")
			}
		}
	})
}

func TestPruningLeavesNoStrayRows(t *testing.T) {
	onEach(t, func(s subject) {
		all := s.history(rand.New(rand.NewPCG(7, 8)))
		cutoff := epoch.Add(6 * time.Minute)
		kept := idsWhere(all, func(r Request) bool { return r.Status == Pending || !r.DecidedAt.Before(cutoff) })
		s.update(func(tx *Tx) {
			equal(s, "pruned", []int{tx.PruneRequests(cutoff, 5), tx.PruneRequests(cutoff, 999)}, []int{5, len(all) - len(kept) - 5})
			sameList(s, "kept", idsWhere(slices.Collect(tx.Requests(Filter{})), Filter{}.passes), kept)
			for r := range tx.Requests(Filter{Status: Pending}) {
				r.Status, r.DecidedAt = Expired, tx.Now()
				tx.SaveRequest(&r)
			}
		})
		s.pass(time.Hour)
		s.update(func(tx *Tx) {
			tx.PruneRequests(tx.Now(), 999)
			equal(s, "totals", tx.Totals(), Totals{LastEventID: uint64(len(all))})
		})
		left := rows(s.T, s.Store)
		equal(s, "what is left", left, map[kv.Table]map[string]string{kv.Values: {headKey: left[kv.Values][headKey]}})
	})
}

func TestARecordFromAWrongClockDoesNotStopRetention(t *testing.T) {
	onEach(t, func(s subject) {
		const century = 100 * 365 * 24 * time.Hour
		for i, step := range []time.Duration{century, -century, 2 * time.Hour, century} {
			s.pass(step)
			s.update(func(tx *Tx) {
				tx.SaveRequest(&Request{Key: "key", RelayKey: fmt.Sprint(i), Outcome: Outcome{Status: Approved, DecidedAt: tx.Now()}})
				tx.Audit(Entry{Event: EventOutcome})
			})
		}
		s.pass(-century)
		s.update(func(tx *Tx) {
			cutoff := tx.Now().Add(-time.Hour)
			equal(s, "pruned", []int{tx.PruneRequests(cutoff, 9), tx.PruneAudit(cutoff, 9)}, []int{2, 2})
		})
	})
}

func TestOddTextComesBackAsItWas(t *testing.T) {
	onEach(t, func(s subject) {
		long := strings.Repeat("长", 4000)
		for _, text := range []string{"\x00", "a\x00b", `'; DROP TABLE mayi.requests; --`, `\x00 \u0000 %_ $1`, "同意😀\u202e\u2028\ufffd\r\n", long, long + "."} {
			var r Request
			s.update(func(tx *Tx) {
				r = pending(tx, text, text)
				r.Action = Action{
					Summary: text, Command: text, Paths: []string{text}, Content: text, SessionID: text, TaskID: text, ProjectID: text,
					Detail: json.RawMessage(`{"z":"a && b <c>","nul":"\u0000","big":12345678901234567890}`),
				}
				tx.SaveRequest(&r)
				tx.Audit(Entry{Event: EventAsked, RequestID: r.ID, Detail: text})
			})
			s.view(func(tx *Tx) {
				got, _ := tx.RequestByRelay(text, text)
				equal(s, "by relay key", got, r)
				equal(s, "by filter", slices.Collect(tx.Requests(Filter{Key: text, SessionID: text, TaskID: text})), []Request{r})
				equal(s, "audited", tx.Trail(r.ID, 9)[0].Detail, text)
			})
		}
		wantError(s, s.tryUpdate(func(tx *Tx) { tx.SaveRequest(new(pending(tx, "key", "\xff"))) }), "UTF-8")
	})
}
