package daemon

import (
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func withRules(cfg *config.Config) {
	cfg.Rules = []config.Rule{
		{Action: config.ActionDeny, Commands: []string{"mkfs"}},
		{Action: config.ActionRead, Commands: []string{"ls"}},
		{Action: config.ActionAsk, Commands: []string{"git push"}},
		{Action: config.ActionAllow, Commands: []string{"make", "git"}},
	}
}

func TestAskAndExplainAgreeOnEveryLine(t *testing.T) {
	l := newLab(t, withRules)
	granted := l.ask(bash("granted", "touch a"))
	l.reply(alice, granted, "always")
	l.want(granted, wire.StatusApproved, wire.ViaHuman)
	for _, c := range []struct {
		key, tier, session, command string
		line                        int
		status                      wire.Status
		via                         wire.Via
	}{
		{"full", "", "s", "mkfs /dev/sda", 1, wire.StatusDenied, wire.ViaRule},
		{"plan", "", "s", "ls", 2, wire.StatusApproved, wire.ViaRule},
		{"plan", "", "s", "make", 3, wire.StatusDenied, wire.ViaTier},
		{"plan", "full", "s", "make", 3, wire.StatusDenied, wire.ViaTier},
		{"full", "plan", "s", "make", 3, wire.StatusDenied, wire.ViaTier},
		{"agent", "plan", "granted", "touch b", 3, wire.StatusDenied, wire.ViaTier},
		{"full", "", "s", "git push", 4, wire.StatusApproved, wire.ViaTier},
		{"agent", "", "granted", "git push", 5, wire.StatusPending, ""},
		{"agent", "", "s", "make", 6, wire.StatusApproved, wire.ViaRule},
		{"agent", "", "granted", "touch b", 7, wire.StatusApproved, wire.ViaGrant},
		{"agent", "full", "s", "touch b", 8, wire.StatusPending, ""},
		{"other", "", "granted", "touch b", 8, wire.StatusPending, ""},
		{"agent", "", "", "touch b", 8, wire.StatusPending, ""},
	} {
		request := bash(c.session, c.command)
		request.Tier = c.tier
		explained, err := l.as(c.key).Explain(t.Context(), request)
		l.must(err)
		got := l.askAs(c.key, request)
		if explained.Line != c.line || explained.Status != c.status || explained.Via != c.via || got.Status != c.status || got.Via != c.via {
			t.Errorf("%+v: explained as %+v, asked as %s via %q", c, explained, got.Status, got.Via)
		}
	}
}

func TestAQuestionIsAnsweredNeverAllowed(t *testing.T) {
	l := newLab(t)
	for key, typed := range map[string]string{"plan": "eu-west-1\n\nand keep the old one", "full": "always"} {
		question := l.askAs(key, wire.Request{Summary: "which region for " + key, Kind: wire.KindUserInput, Tool: "Ask", SessionID: "s"})
		l.reply(alice, question, typed)
		if got := l.want(question, wire.StatusAnswered, wire.ViaHuman); got.Note != typed || got.Decision != nil || got.Always {
			t.Errorf("got %+v", got)
		}
	}
	question := l.ask(wire.Request{Summary: "which colour", Kind: wire.KindUserInput})
	_, err := l.as("admin").Decide(t.Context(), question.ID, wire.Ruling{Decision: wire.Approved})
	l.wantRefusal(err, wire.CodeInvalidRequest)
	_, err = l.as("admin").Decide(t.Context(), question.ID, wire.Ruling{Decision: wire.Approved, Note: "blue"})
	l.must(err)
	if got := l.want(question, wire.StatusAnswered, wire.ViaHuman); got.Note != "blue" || len(l.grants()) != 0 {
		t.Errorf("got %+v and %v", got, l.grants())
	}
}

func TestAlwaysSettlesWhatItCoversAndNoMore(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Replies.Acknowledge = config.AcknowledgeSurprises }, withRules)
	first, covered := l.ask(bash("s", "touch a")), l.ask(bash("s", "touch b"))
	uncovered := []wire.Approval{
		l.ask(bash("s", "git push")), l.ask(bash("another", "touch c")), l.askAs("other", bash("s", "touch d")),
		l.ask(wire.Request{Summary: "write", Tool: "Write", SessionID: "s"}),
		l.ask(wire.Request{Summary: "question", Tool: "Bash", SessionID: "s", Kind: wire.KindUserInput}),
	}
	l.reply(alice, first, "一直同意")
	if !l.want(first, wire.StatusApproved, wire.ViaHuman).Always {
		t.Error("always is false")
	}
	l.want(covered, wire.StatusApproved, wire.ViaGrant)
	for _, a := range uncovered {
		l.wantPending(a)
	}
	l.awaitMail(alice, first, store.AckGranted)
}

func TestAlwaysCountsAsOnceWhereNoGrantCanBe(t *testing.T) {
	l := newLab(t, withRules)
	for _, request := range []wire.Request{bash("s", "git push"), bash("", "touch a"), {Summary: "no tool", SessionID: "s"}} {
		a := l.ask(request)
		l.reply(alice, a, "always")
		if l.want(a, wire.StatusApproved, wire.ViaHuman).Always || len(l.grants()) > 0 {
			t.Errorf("%q made a grant", a.Summary)
		}
		l.awaitMail(alice, a, store.AckOnce)
	}
}

func TestAGrantByCommandCoversOnlyThatCommand(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Grants.Covers = config.CoversCommand })
	first := l.ask(bash("s", "git commit -m one"))
	l.reply(alice, first, "always")
	l.want(first, wire.StatusApproved, wire.ViaHuman)
	l.want(l.ask(bash("s", "git commit -m two")), wire.StatusApproved, wire.ViaGrant)
	l.wantPending(l.ask(bash("s", "git push")))
	l.wantPending(l.ask(bash("s", "git commit -m three; rm x")))
}

func TestEveryWayThatAGrantEnds(t *testing.T) {
	for name, end := range map[string]func(*lab, wire.Approval){
		"its time is up": func(l *lab, _ wire.Approval) { l.jump(24 * time.Hour) },
		"revoked":        func(l *lab, _ wire.Approval) { l.must(l.as("agent").Revoke(l.Context(), l.grants()[0].ID)) },
		"session ended":  func(l *lab, _ wire.Approval) { l.must(l.as("agent").EndSession(l.Context(), "a/../b c")) },
		"stop": func(l *lab, a wire.Approval) {
			l.reply(alice, a, "stop")
			l.awaitTrail(a, store.EventStopped, 1)
			l.resume(a)
		},
		"key removed and put back": func(l *lab, _ wire.Approval) {
			keys := l.cfg.Keys
			l.cfg.Keys = keys[len(keys)-1:]
			l.restart()
			l.cfg.Keys = keys
			l.reload()
		},
		"the clock went back, and then its time was up": func(l *lab, _ wire.Approval) {
			l.jump(-48 * time.Hour)
			l.until("the grant to move", func() bool { return l.grants()[0].ExpiresAt.Before(l.now().Add(25 * time.Hour)) })
			l.jump(24*time.Hour + time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			first := l.ask(bash("a/../b c", "touch a"))
			l.reply(alice, first, "always")
			l.want(first, wire.StatusApproved, wire.ViaHuman)
			l.restart()
			l.want(l.ask(bash("a/../b c", "touch b")), wire.StatusApproved, wire.ViaGrant)
			end(l, first)
			l.wantPending(l.ask(bash("a/../b c", "touch c")))
			if grants := l.grants(); len(grants) != 0 {
				t.Errorf("still listed: %v", grants)
			}
			l.awaitTrail(first, store.EventRevoked, 1)
		})
	}
}

func TestStopClearsItsSessionOnly(t *testing.T) {
	l := newLab(t)
	first, second := l.ask(bash("s", "touch a")), l.ask(wire.Request{Summary: "why", Kind: wire.KindUserInput, SessionID: "s"})
	lone, otherLone := l.ask(bash("", "touch b")), l.ask(bash("", "touch c"))
	otherSession, otherKey := l.ask(bash("t", "touch d")), l.askAs("other", bash("s", "touch e"))
	l.reply(alice, first, "停止")
	l.reply(alice, lone, "stop")
	for _, a := range []wire.Approval{first, second, lone} {
		if got := l.want(a, wire.StatusDenied, wire.ViaHuman, "stop"); !got.Stop || got.DecidedBy != alice {
			t.Errorf("got %+v", got)
		}
	}
	for _, a := range []wire.Approval{otherLone, otherSession, otherKey} {
		l.wantPending(a)
	}
}

func TestReasonsFollowTheLanguage(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Language = config.Chinese })
	l.want(l.askAs("plan", bash("s", "make")), wire.StatusDenied, wire.ViaTier, "计划", "workspace")
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "allow")
	l.want(a, wire.StatusApproved, wire.ViaHuman, "已同意")
}

func TestExplainRefusesWhatAskingWouldAndNamesNoRuleWhereNoneApplies(t *testing.T) {
	l, request := newLab(t), bash("s", "git push")
	explanation, err := l.as("agent").Explain(t.Context(), request)
	l.must(err)
	if explanation.Rule != "" || explanation.Parts[0].Rule != "" {
		t.Errorf("no rule applies, but it says %+v", explanation)
	}
	request.TimeoutSeconds = 720_000
	_, err = l.as("agent").Explain(t.Context(), request)
	l.wantRefusal(err, wire.CodeInvalidRequest)
}

func TestAConfinedCallSaysWhereItRuns(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Rules = []config.Rule{{Action: config.ActionAllow, Effects: []config.Effect{config.EffectRead, config.EffectBuild}}}
	})
	confined := func(command string, leaves bool) wire.Request {
		request := bash("s", command)
		request.Root, request.Cwd, request.Confined, request.Leaves = "/srv/shop", "/srv/shop", true, leaves
		return request
	}
	explanation, err := l.as("agent").Explain(t.Context(), confined("./x.sh", false))
	l.must(err)
	inside, outside, leaving := l.ask(confined("./x.sh", false)), l.ask(confined("ls", false)), l.ask(confined("./x.sh ", true))
	l.reply(alice, leaving, "yes")
	leaving = l.want(leaving, wire.StatusApproved, wire.ViaHuman)
	if !explanation.Inside || !inside.Allowed || !inside.Inside || !outside.Allowed || outside.Inside || leaving.Inside {
		t.Errorf("%+v\n%+v\n%+v\n%+v", explanation, inside, outside, leaving)
	}
	report := l.ask(wire.Request{Summary: "done", Kind: wire.KindReport, SessionID: "s"})
	if text := l.awaitMail(alice, report, store.MailRequest).Text; !strings.Contains(text, "1 ran in the sandbox") {
		t.Errorf("the report says:\n%s", text)
	}
}
