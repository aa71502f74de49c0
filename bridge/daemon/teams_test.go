package daemon

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func twoOf(approvers ...string) func(*config.Config) {
	return func(cfg *config.Config) {
		cfg.Approvers, cfg.Quorum = approvers, 2
		cfg.Aliases = map[string][]string{alice: {"alice@corp.test"}}
	}
}

func TestOnePersonIsOneVote(t *testing.T) {
	l := newLab(t, twoOf(alice, bob, carol))
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "always")
	l.reply(alice, a, "allow")
	fromAlias := l.replyOf(alice, a, "always")
	fromAlias.From = "alice@corp.test"
	l.deliver(fromAlias)
	withBobsToken := l.replyOf(bob, a, "allow")
	withBobsToken.From = alice
	l.deliver(withBobsToken)
	l.awaitTrail(a, store.EventIgnored, 1)
	l.awaitQuiet()
	l.restart()
	if votes := l.wantPending(a).Votes; len(votes) != 1 || votes[0].Approver != alice {
		t.Fatalf("votes %+v", votes)
	}
	_, err := l.as("admin").Decide(t.Context(), a.ID, wire.Ruling{Decision: wire.Approved})
	l.wantRefusal(err, wire.CodeForbidden)

	l.reply(bob, a, "yes please")
	got := l.want(a, wire.StatusApproved, wire.ViaHuman, alice, bob)
	if got.Always || len(l.grants()) > 0 || !strings.Contains(got.Note, "yes please") {
		t.Errorf("one always of two must make no grant: %+v", got)
	}
	l.awaitQuiet()
	for address, want := range map[string]int{alice: 1, bob: 0, carol: 1} {
		if notices := l.mails(address, a, store.MailNotice); len(notices) != want {
			t.Errorf("%s got %d notices, want %d", address, len(notices), want)
		}
	}
}

func TestAQuorumOfAlwaysMakesAGrant(t *testing.T) {
	l := newLab(t, twoOf(alice, bob))
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "always")
	l.reply(bob, a, "一直同意")
	l.want(a, wire.StatusApproved, wire.ViaHuman)
	l.want(l.ask(bash("s", "make")), wire.StatusApproved, wire.ViaGrant)
}

func TestAnyRefusalBeforeTheQuorumDenies(t *testing.T) {
	for name, c := range map[string]struct {
		refuse func(*lab, wire.Approval)
		by     string
	}{
		"another approver": {func(l *lab, a wire.Approval) { l.reply(carol, a, "deny") }, carol},
		"a change of mind": {func(l *lab, a wire.Approval) { l.reply(alice, a, "no, wait") }, alice},
		"an admin": {func(l *lab, a wire.Approval) {
			_, err := l.as("admin").Decide(l.Context(), a.ID, wire.Ruling{Decision: wire.Denied})
			l.must(err)
		}, "admin:admin"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, twoOf(alice, bob, carol))
			a := l.ask(bash("s", "make"))
			l.awaitQuiet()
			l.reply(alice, a, "allow")
			l.awaitTrail(a, store.EventVote, 1)
			c.refuse(l, a)
			l.reply(bob, a, "allow")
			l.awaitMail(bob, a, store.AckAlreadyDecided)
			if got := l.want(a, wire.StatusDenied, wire.ViaHuman); got.DecidedBy != c.by {
				t.Errorf("decided by %q", got.DecidedBy)
			}
		})
	}
}

func TestItDeniesOnlyOnceTooFewAreLeft(t *testing.T) {
	l := newLab(t, twoOf(alice, "nobody@lab.test", bob))
	a := l.ask(bash("s", "make"))
	l.awaitQuiet()
	l.wantPending(a)
	l.must(l.mail.Deliver(mailbox, bounceOf(l.awaitMail(bob, a, store.MailRequest).MessageID, "failed")))
	l.want(a, wire.StatusDenied, wire.ViaPermanentFailure, "nobody@lab.test", bob)
	l.awaitMail(alice, a, store.MailNotice)
}

func TestARuleRoutesRemindsAndEscalatesAcrossRestarts(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Rules = []config.Rule{{Action: config.ActionAsk, Commands: []string{"git push"}, Panel: config.Panel{
			Approvers: []string{bob}, RemindAfter: 15 * time.Minute, EscalateAfter: 30 * time.Minute, EscalateTo: []string{carol},
		}}}
	})
	a := l.ask(bash("s", "git push"))
	l.awaitTrail(a, store.EventMailed, 1)
	l.restart()
	l.jump(15 * time.Minute)
	l.awaitMail(bob, a, store.MailReminder)
	l.awaitQuiet()
	if l.mail.Count(carol) > 0 {
		t.Fatal("escalated early")
	}
	l.down()
	l.jump(15 * time.Minute)
	l.up()
	l.reply(carol, a, "allow")
	l.want(a, wire.StatusApproved, wire.ViaHuman, carol)
	l.awaitQuiet()
	if l.mail.Count(alice) != 0 || l.mail.Count(bob) != 3 {
		t.Errorf("alice got %d mails and bob %d; want none, and a request, a reminder and a notice", l.mail.Count(alice), l.mail.Count(bob))
	}
}

func TestEscalationDoesNotWaitWhenNobodyIsLeft(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Approvers, cfg.EscalateAfter, cfg.EscalateTo = []string{"nobody@lab.test"}, 30*time.Minute, []string{carol}
	})
	for _, seconds := range []int{3600, 540} { // the second ends before the escalation is due
		asked := bash("s", "make "+strconv.Itoa(seconds))
		asked.TimeoutSeconds = seconds
		a := l.ask(asked)
		l.reply(carol, a, "allow")
		l.want(a, wire.StatusApproved, wire.ViaHuman, carol)
	}
}

func TestRemovingAnApproverVoidsTheirVoteAndToken(t *testing.T) {
	l := newLab(t, twoOf(alice, bob, carol))
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "allow")
	l.awaitTrail(a, store.EventVote, 1)
	l.awaitQuiet()
	l.cfg.Approvers = []string{bob, carol}
	l.reload()
	l.cfg.Approvers = []string{alice, bob, carol}
	l.reload()
	l.reply(alice, a, "allow")
	l.reply(bob, a, "allow")
	l.awaitTrail(a, store.EventVote, 2)
	if votes := l.wantPending(a).Votes; len(votes) != 1 || votes[0].Approver != bob {
		t.Fatalf("votes %+v", votes)
	}
	l.cfg.Approvers = []string{alice, bob}
	l.restart()
	l.want(a, wire.StatusDenied, wire.ViaCancelled, "no longer an approver", "Ask again")
	l.wantPending(l.ask(bash("s", "make")))
}

func TestRemovingAnApproverRevokesTheirGrantsAlone(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Approvers = []string{alice, bob} })
	for session, approver := range map[string]string{"hers": alice, "his": bob} {
		a := l.ask(bash(session, "make "+session))
		l.reply(approver, a, "always")
		l.want(a, wire.StatusApproved, wire.ViaHuman, approver)
	}
	_, err := l.as("admin").Decide(t.Context(), l.ask(bash("admin's", "make")).ID, wire.Ruling{Decision: wire.Approved, Always: true})
	l.must(err)
	l.awaitQuiet()
	l.cfg.Approvers = []string{alice}
	l.reload()
	l.wantPending(l.ask(bash("his", "make his")))
	l.want(l.ask(bash("hers", "make hers")), wire.StatusApproved, wire.ViaGrant, alice)
	l.want(l.ask(bash("admin's", "make")), wire.StatusApproved, wire.ViaGrant, "admin")
}

func TestRemovingAKeyCancelsItsRequests(t *testing.T) {
	l := newLab(t)
	a := l.ask(bash("s", "make"))
	l.cfg.Keys = l.cfg.Keys[len(l.cfg.Keys)-1:]
	l.reload()
	l.want(a, wire.StatusDenied, wire.ViaCancelled, "removed")
	_, err := l.as("agent").Get(t.Context(), a.ID, 0)
	l.wantRefusal(err, wire.CodeUnauthorized)
}

func TestAGrantEndsWithAnyOfItsGrantors(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Approvers, cfg.Quorum = []string{alice, bob, carol}, 2 })
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "always")
	l.reply(bob, a, "always")
	l.want(a, wire.StatusApproved, wire.ViaHuman)
	l.want(l.ask(bash("s", "make")), wire.StatusApproved, wire.ViaGrant, alice, bob)
	l.cfg.Approvers = []string{bob, carol}
	l.reload()
	l.wantPending(l.ask(bash("s", "make")))
}

func TestAReloadEndsAGrantThatItsGrantorsCouldNoLongerMake(t *testing.T) {
	for name, change := range map[string]func(*config.Config){
		"a larger quorum": func(cfg *config.Config) { cfg.Quorum = 2 },
		"a rule for another key": func(cfg *config.Config) {
			cfg.Approvers, cfg.Rules = []string{bob}, []config.Rule{{Action: config.ActionAsk, Keys: []string{"other"}, Panel: config.Panel{Approvers: []string{alice}}}}
		},
		"a rule for other commands": func(cfg *config.Config) {
			cfg.Approvers, cfg.Rules = []string{bob}, []config.Rule{{Action: config.ActionAsk, Commands: []string{"git push"}, Panel: config.Panel{Approvers: []string{alice}}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, func(cfg *config.Config) { cfg.Approvers = []string{alice, bob} })
			a := l.ask(bash("s", "make"))
			l.reply(alice, a, "always")
			l.want(a, wire.StatusApproved, wire.ViaHuman)
			l.reload()
			l.want(l.ask(bash("s", "make")), wire.StatusApproved, wire.ViaGrant)
			change(l.cfg)
			l.reload()
			l.wantPending(l.ask(bash("s", "make")))
			if left := l.grants(); len(left) > 0 {
				t.Errorf("still listed: %+v", left)
			}
		})
	}
}

func TestRemovingAnAdminKeyRevokesItsGrants(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Keys = append(cfg.Keys, config.Key{Name: "leaked", Role: config.RoleAdmin, SHA256: []string{config.HashKey("leaked")}})
	})
	_, err := l.as("leaked").Decide(t.Context(), l.ask(bash("s", "make")).ID, wire.Ruling{Decision: wire.Approved, Always: true})
	l.must(err)
	l.want(l.ask(bash("s", "make")), wire.StatusApproved, wire.ViaGrant)
	l.cfg.Keys = l.cfg.Keys[:len(l.cfg.Keys)-1]
	l.reload()
	l.wantPending(l.ask(bash("s", "make")))
}

func TestAReloadDeniesWhatItWouldNowRefuse(t *testing.T) {
	l := newLab(t)
	byRule, byTier, spared := l.ask(bash("s", "terraform apply")), l.askAs("other", bash("s", "make other")), l.ask(bash("s", "make"))
	large := l.ask(wire.Request{Summary: "Stored apart", Command: "terraform apply " + strings.Repeat("x", 20_000)})
	l.cfg.Rules = []config.Rule{{Action: config.ActionDeny, Commands: []string{"terraform apply"}}}
	l.cfg.Keys = slices.Clone(l.cfg.Keys)
	l.cfg.Keys[slices.IndexFunc(l.cfg.Keys, func(key config.Key) bool { return key.Name == "other" })].Tier = config.TierPlan
	l.reload()
	l.want(byRule, wire.StatusDenied, wire.ViaRule)
	page, err := l.as("admin").List(t.Context(), wire.Query{NewestFirst: true})
	l.must(err)
	if got := l.want(large, wire.StatusDenied, wire.ViaRule); got.Command != large.Command || page.Approvals[0].Command != large.Command {
		t.Error("a large command did not come back whole")
	}
	l.want(byTier, wire.StatusDenied, wire.ViaTier)
	l.wantPending(spared)
}

func TestAKeysOwnApproversAreAsked(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Keys = append(cfg.Keys, config.Key{Name: "bobs", Role: config.RoleAgent, Tier: config.TierWorkspace, SHA256: []string{config.HashKey("bobs")}, Approvers: []string{bob}})
	})
	a := l.askAs("bobs", bash("s", "make"))
	l.reply(bob, a, "yes")
	l.want(a, wire.StatusApproved, wire.ViaHuman, bob)
	if l.mail.Count(alice) > 0 {
		t.Error("Alice was mailed")
	}
}

func TestWhoIsTakenOffAKeyNoLongerDecidesForIt(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Approvers = []string{alice, bob}
		cfg.Keys = append(cfg.Keys, config.Key{Name: "bobs", Role: config.RoleAgent, Tier: config.TierWorkspace, SHA256: []string{config.HashKey("bobs")}, Approvers: []string{bob}})
	})
	granting, waiting := l.askAs("bobs", bash("s", "make")), l.askAs("bobs", bash("other", "make more"))
	l.reply(bob, granting, "always")
	l.want(granting, wire.StatusApproved, wire.ViaHuman)
	l.cfg.Keys = slices.Clone(l.cfg.Keys)
	l.cfg.Keys[len(l.cfg.Keys)-1].Approvers = []string{alice}
	l.reload()
	l.want(waiting, wire.StatusDenied, wire.ViaCancelled)
	l.wantPending(l.askAs("bobs", bash("s", "make")))
}

func TestAViewerReadsAndChangesNothing(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Keys = append(cfg.Keys, config.Key{Name: "viewer", Role: config.RoleViewer, SHA256: []string{config.HashKey("viewer")}})
	})
	a := l.ask(bash("s", "make"))
	for route, want := range map[string]int{
		"GET /metrics": 200, "GET /api/v1/audit": 200, "GET /api/v1/approvals/" + a.ID: 200, "GET /api/v1/sessions": 200,
		"GET /api/v1/backup": 403, "POST /api/v1/sessions/s/stop": 403, "POST /api/v1/sessions/s/resume": 403, "DELETE /api/v1/sessions/s": 403,
	} {
		method, path, _ := strings.Cut(route, " ")
		if got := l.call("viewer", method, path, "", nil); got != want {
			t.Errorf("%s: %d", route, got)
		}
	}
	_, err := l.as("viewer").Decide(t.Context(), a.ID, wire.Ruling{Decision: wire.Approved})
	l.wantRefusal(err, wire.CodeForbidden)
	_, err = l.as("viewer").Cancel(t.Context(), a.ID)
	l.wantRefusal(err, wire.CodeForbidden)
	_, err = l.as("viewer").Create(t.Context(), bash("s", "make"))
	l.wantRefusal(err, wire.CodeForbidden)
	l.wantPending(a)
}

func TestAKeyPastItsDiskQuotaIsRefusedClearly(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Limits.DiskPerKey = 100 << 10 })
	large := wire.Request{Summary: "write", Content: strings.Repeat("x", 60<<10)}
	l.askAs("full", large)
	var err error
	for i := 0; i < 3 && err == nil; i++ {
		_, err = l.as("full").Create(t.Context(), large)
	}
	if err == nil || !strings.Contains(err.Error(), "quota") {
		t.Errorf("got %v", err)
	}
	l.wantPending(l.ask(large))
}
