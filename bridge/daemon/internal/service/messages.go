package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Say sends an admin's message to a session. key is as for StopSession.
func (s *Service) Say(ctx context.Context, caller auth.Caller, key, id, text string) (wire.Session, error) {
	if err := cmp.Or(caller.RequireAdmin(), s.refusal(faultOfText(text))); err != nil {
		return wire.Session{}, err
	}
	return s.steerSession(ctx, caller, key, id, func(tx *transaction, session store.Session) error {
		switch {
		case session.Stopped():
			return s.refusal(&store.Cause{Code: "refusal.session_stopped"})
		case session.Ended:
			return s.refusal(&store.Cause{Code: "refusal.session_ended"})
		}
		tx.send(store.Order{Order: wire.Order{Kind: wire.OrderMessage, SessionID: id, Text: tx.stripTokens(text)}, Key: session.Key, From: caller.Actor()})
		return nil
	})
}

// faultOfText refuses a message or a task that is empty or too long.
func faultOfText(text string) *store.Cause {
	switch length := utf8.RuneCountInString(strings.TrimSpace(text)); {
	case length == 0:
		return &store.Cause{Code: "refusal.no_text"}
	case length > lifecycle.MaxNote:
		return &store.Cause{Code: "refusal.long_text", Count: length, Total: lifecycle.MaxNote}
	}
	return nil
}

// send puts a message or a task on its way, and returns what its writer should be told.
func (tx *transaction) send(order store.Order) store.MailKind {
	session, found := tx.Session(order.Key, order.SessionID)
	switch {
	case session.Stopped():
		return store.AckWhileStopped
	case !found || session.Ended:
		return store.AckUndelivered
	}
	order.Runner = session.Runner
	tx.AddOrder(order)
	if !order.Outcome {
		tx.auditOrder(store.EventMessage, order, display.Shorten(order.Text, 500))
	}
	if session.Runner == "" {
		tx.editSession(order.Key, order.SessionID, func(s *store.Session) { s.Unread++ })
		tx.answerReports(order.Key, order.SessionID)
		return store.AckMessage
	}
	if order.Kind == wire.OrderMessage && !order.Outcome {
		tx.editSession(order.Key, order.SessionID, func(s *store.Session) { lifecycle.Instruct(s, order.Text) })
	}
	tx.retireReports(order.Key, order.SessionID)
	if runner, _ := tx.Runner(order.Key, session.Runner); runner.Away {
		return store.AckKept
	}
	return store.AckCounted
}

func (tx *transaction) auditOrder(event store.Event, order store.Order, detail string) {
	tx.audit(store.Entry{Event: event, Actor: order.From, RequestID: order.RequestID, Key: order.Key, SessionID: order.SessionID, Detail: detail})
}

// closeOrder ends an order's wait. The writer of one that is lost is told.
func (tx *transaction) closeOrder(order store.Order, lost bool) {
	tx.CloseOrder(order, lost)
	switch {
	case order.Kind == wire.OrderStop:
	case lost:
		tx.auditOrder(store.EventUndelivered, order, "")
		tx.tellWriter(order, store.AckUndelivered)
	default:
		tx.auditOrder(store.EventDelivered, order, "")
	}
}

// tellWriter writes to the approver behind an order, if there is one. It needs no limit: each order is told of once or twice.
func (tx *transaction) tellWriter(order store.Order, kind store.MailKind) {
	if r, found := tx.Request(order.RequestID); found && slices.ContainsFunc(r.Voters, func(v store.Voter) bool { return v.Address == order.From }) {
		tx.queue(&r, store.Mail{Kind: kind, To: order.From, InReplyTo: order.InReplyTo, Typed: display.Shorten(order.Text, 200)})
	}
}

// waitingOrders returns a session's orders that it has not taken, oldest first.
func (tx *transaction) waitingOrders(session store.Session) []store.Order {
	if session.Runner != "" {
		return slices.DeleteFunc(tx.OrdersFor(session.Key, session.Runner), func(o store.Order) bool { return o.SessionID != session.ID })
	}
	orders := tx.OrdersOf(session.Key, session.ID, session.Unread)
	slices.Reverse(orders)
	return orders
}

// takeMessages closes all that waits for a session, and returns it.
func (tx *transaction) takeMessages(session *store.Session, lost bool) []store.Order {
	orders := tx.waitingOrders(*session)
	for _, order := range orders {
		tx.closeOrder(order, lost)
		if order.Kind == wire.OrderTask {
			session.Ended, session.RunState = true, ""
		} else if !lost {
			lifecycle.Instruct(session, order.Text)
		}
	}
	session.Unread = 0
	return orders
}

func textsOf(orders []store.Order) (texts []string) {
	for _, order := range orders {
		texts = append(texts, order.Text)
	}
	return texts
}

// withMessages gives a new call the messages that wait for a session without a runner. Only an agent's program,
// which names itself, has a model to pass them to. The call gives way to them, unless they fit into its outcome.
func (tx *transaction) withMessages(r *store.Request, session *store.Session, result lifecycle.Judgement) lifecycle.Judgement {
	passes := result.Outcome.Status == store.Approved && !r.DropsNote
	if session.Unread == 0 || r.Host == "" || lifecycle.TraitsOf(r.Kind).Report || !passes && r.DropsReason {
		return result
	}
	r.Messages = textsOf(tx.takeMessages(session, false))
	if !passes && result.Outcome.Status != store.Denied {
		result.Outcome = lifecycle.Cancelled(store.Cause{Code: "reason.message_first"})
	}
	return result
}

// withWaitingReports moves each report of a session that waits for a reply.
func (tx *transaction) withWaitingReports(key, id string, move func(*lifecycle.Transition)) {
	for r := range tx.Requests(store.Filter{Key: key, SessionID: id, Status: store.Pending}) {
		if lifecycle.TraitsOf(r.Kind).Report && !r.NoReply {
			tx.ifOpen(&r, move)
		}
	}
}

// answerReports gives a waiting report the messages that wait for a session without a runner.
func (tx *transaction) answerReports(key, id string) {
	tx.withWaitingReports(key, id, func(t *lifecycle.Transition) {
		var orders []store.Order
		tx.editSession(key, id, func(session *store.Session) { orders = tx.takeMessages(session, false) })
		if len(orders) > 0 {
			t.AnswerWith(orders[len(orders)-1].From, strings.Join(textsOf(orders), "\n\n"))
		}
	})
}

// retireReports ends the wait of a runner's reports, since their session goes on. A reply to one is then a message.
func (tx *transaction) retireReports(key, id string) {
	tx.withWaitingReports(key, id, func(t *lifecycle.Transition) { t.Settle(lifecycle.WentOn()) })
}

// forward sends a session what a transition has for it, and returns what the approver should be told, if anything was sent.
func (tx *transaction) forward(t *lifecycle.Transition) (ack store.MailKind) {
	r := t.Request
	order := store.Order{Order: wire.Order{Kind: wire.OrderMessage, SessionID: r.SessionID, Attachments: t.Attachments}, Key: r.Key, From: r.DecidedBy, RequestID: r.ID}
	if t.Answer != nil {
		order.From, order.InReplyTo = t.Answer.To, t.Answer.InReplyTo
	}
	switch {
	case t.Message != "":
		order.Text = t.Message
	case t.Settled && r.Kind == wire.KindTask:
		return tx.startApproved(r, order)
	case t.Settled && r.Runner != "" && r.Kind == wire.KindReport && r.Status == store.Answered:
		order.Text = r.Note
	case t.Settled && r.Parked && lifecycle.WasDecided(r):
		order.Text, order.Outcome = tx.wordParked(r), true
	case len(t.Attachments) > 0 && r.Kind == wire.KindTask:
		tx.SaveAttachments(r.ID, append(tx.Attachments(r.ID), t.Attachments...))
		return ""
	case len(t.Attachments) > 0 && r.SessionID != "":
		order.Text, order.Outcome = tx.service.Words().With("reason.files_follow", store.Cause{Text: r.Summary}), true
	default:
		return ""
	}
	return tx.send(order)
}
