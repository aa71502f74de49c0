package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// projects lists the projects of the keys that the filter takes. Where runners list the same name, the one seen last comes first.
func (tx *transaction) projects(ofKey func(string) bool) (projects []lifecycle.Project) {
	runners := tx.Runners("")
	slices.SortFunc(runners, func(a, b store.Runner) int { return b.SeenAt.Compare(a.SeenAt) })
	for _, runner := range runners {
		if !ofKey(runner.Key) || !tx.settings.keys.HasAgent(runner.Key) || tx.Now().Sub(runner.SeenAt) > wire.ResumeFor {
			continue
		}
		for _, project := range runner.Projects {
			if tier, err := grants.EffectiveTier(tx.settings.keys.Key(runner.Key).Tier, project.Tier); err == nil {
				projects = append(projects, lifecycle.Project{Name: project.Name, Tier: tier, Key: runner.Key, Runner: runner.ID, Machine: runner.Machine, Away: runner.Away})
			}
		}
	}
	return projects
}

// startsIn returns the test of whether an approver may start tasks under a key. One whom only a rule names may not.
func (tx *transaction) startsIn(approver string) func(string) bool {
	return func(key string) bool {
		return slices.ContainsFunc(tx.settings.PanelForKey(key, nil).Approvers, func(own string) bool { return tx.settings.Speaks(approver, own) })
	}
}

// Projects returns the projects that the caller may see.
func (s *Service) Projects(ctx context.Context, caller auth.Caller) (projects []lifecycle.Project, err error) {
	err = s.view(ctx, func(tx *transaction) error { projects = tx.projects(caller.Sees); return nil })
	return projects, err
}

// StartTask starts an admin's task in one of Projects, which its Key, Runner and Name identify. tier may be empty. It returns the session's handle.
// The same text under the same nonce, as from a form that is sent twice, starts one task.
func (s *Service) StartTask(ctx context.Context, caller auth.Caller, in lifecycle.Project, tier, text, nonce string) (handle string, err error) {
	if err := cmp.Or(caller.RequireAdmin(), s.refusal(faultOfText(text))); err != nil {
		return "", err
	}
	id := taskID(nonce, in.Runner, in.Name, tier, text)
	err = s.updateAs(ctx, caller, func(tx *transaction) error {
		projects := tx.projects(func(key string) bool { return key == in.Key })
		i := slices.IndexFunc(projects, func(p lifecycle.Project) bool { return p.Runner == in.Runner && p.Name == in.Name })
		if i < 0 {
			return errNotFound("project", "List it with `mayi projects add`, on the machine of its runner.")
		}
		granted, refusal := projects[i].TierFor(tier)
		if refusal != nil {
			return s.refusal(refusal)
		}
		order := store.Order{Order: wire.Order{SessionID: id, Text: tx.stripTokens(text), Project: in.Name, Tier: string(granted)}, Key: in.Key, Runner: in.Runner, From: caller.Actor()}
		if _, started := tx.Session(in.Key, id); !started {
			tx.start(order)
		}
		return nil
	})
	return store.SessionHandle(in.Key, id), err
}

func taskID(from ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", from))
	return fmt.Sprintf("task-%x", sum[:6])
}

// start makes a task's session, and hands the task to its runner.
func (tx *transaction) start(order store.Order) store.MailKind {
	session := store.Session{Runner: order.Runner, RunState: wire.SessionQueued}
	lifecycle.Join(&session, &store.Request{Key: order.Key, Action: store.Action{SessionID: order.SessionID, ProjectID: order.Project, Goal: order.Text}}, tx.Now())
	tx.SaveSession(store.Session{}, session)
	order.Kind = wire.OrderTask
	return tx.send(order)
}

// startApproved starts the task of a request that has just been settled, if that was by a yes. Its thread becomes the session's first.
func (tx *transaction) startApproved(r *store.Request, order store.Order) store.MailKind {
	order.Attachments = append(tx.Attachments(r.ID), order.Attachments...)
	tx.SaveAttachments(r.ID, nil)
	if r.Status != store.Approved {
		return ""
	}
	tx.LoadBody(r)
	r.SessionID = taskID(r.ID)
	tx.save(r)
	order.SessionID, order.Runner, order.Project, order.Tier, order.Text = r.SessionID, r.Runner, r.ProjectID, r.Tier, r.Content
	if !r.Plain && r.Note != "" {
		order.Text += "\n\n" + r.Note
	}
	return tx.start(order)
}

// receiveUnasked takes a mail without a known token. Its From line proves nothing, so at most it brings a mail to that approver's own address.
func (tx *transaction) receiveUnasked(m lifecycle.Incoming) {
	approvers := tx.settings.AllApprovers()
	i := slices.IndexFunc(approvers, func(approver string) bool { return len(m.From) == 1 && tx.settings.Speaks(m.From[0], approver) })
	why := store.Cause{Code: "ignored.unknown_token"}
	if i < 0 || m.Distrust != nil {
		if len(m.Tokens) == 0 {
			why = *cmp.Or(m.Distrust, &store.Cause{Code: "ignored.not_an_approver"})
		}
		tx.audit(lifecycle.Ignored(m, why))
		return
	}
	answer := store.Mail{Kind: store.MailStatus, To: approvers[i], InReplyTo: lifecycle.Shorten(m.MessageID, 900)}
	m.Footers = tx.Footers(answer.To)
	task, projects := lifecycle.TaskIn(m), tx.projects(tx.startsIn(answer.To))
	listed := slices.IndexFunc(projects, func(p lifecycle.Project) bool { return strings.EqualFold(p.Name, task.Project) })
	switch {
	case listed >= 0, lifecycle.AsksStatus(m):
	case m.AnswersTokenless():
		answer.Kind = store.AckNoSession
	case len(m.Tokens) > 0 && tx.settings.Replies.Acknowledge != config.AcknowledgeNone: // its request was pruned, say
		tx.audit(lifecycle.Ignored(m, why))
		answer.Kind, answer.Cause = store.AckNoSession, &why
	default:
		tx.audit(lifecycle.Ignored(m, why))
		return
	}
	if tx.hasSeen("", m) {
		return
	}
	if !tx.mayAnswer("", &answer) {
		tx.audit(lifecycle.Ignored(m, store.Cause{Code: "ignored.too_many"}))
		return
	}
	tx.markSeen("", m)
	if listed >= 0 {
		answer.Kind, answer.Cause = store.AckNoTask, tx.askToStart(answer, projects[listed], task, m)
	}
	if listed < 0 || answer.Cause != nil {
		tx.QueueMail(answer)
	}
}

// askToStart opens the request for a mailed task, whose mail takes the place of answer, or returns why it cannot.
func (tx *transaction) askToStart(answer store.Mail, project lifecycle.Project, task lifecycle.Task, m lifecycle.Incoming) *store.Cause {
	tier, refusal := project.TierFor(task.Tier)
	switch fault := faultOfText(task.Text); {
	case refusal != nil:
		return refusal
	case m.Partial:
		return &store.Cause{Code: "ignored.too_large"}
	case m.Doubts.OfText.Code != "" && m.Text != "":
		return lifecycle.CauseOf(m.Doubts.OfText)
	case fault != nil:
		return fault
	}
	files := lifecycle.FilesOf(m.Files, true, tx.Word)
	r := store.Request{Key: project.Key, Runner: project.Runner, Action: store.Action{
		Kind: wire.KindTask, Phrase: &wire.Phrase{Code: "summary.start_task", Text: project.Name}, ProjectID: project.Name, Content: files.After(task.Text),
		Facts: []wire.Fact{{Phrase: wire.Phrase{Code: "fact.task_tier", Text: string(tier)}}},
	}}
	terms := lifecycle.Terms{Panel: config.Panel{Approvers: []string{answer.To}, Quorum: 1}, Confirm: tx.settings.Confirms(nil)}
	if err := tx.openOwn(&r, tier, terms); err != nil {
		return store.Prose(err.Error())
	}
	if r.Status != store.Pending {
		return r.Cause
	}
	tx.SaveAttachments(r.ID, files.Passed)
	for _, mail := range tx.MailOf(r) {
		if mail.Last = answer.Last; mail.Last && tx.DeleteMail(mail) {
			tx.QueueMail(mail)
		}
	}
	return nil
}
