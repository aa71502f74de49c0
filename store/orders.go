package store

import (
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store/internal/kv"
)

// Order is a message, a task or a stop on its way to a session. It is kept, without its attachments, as long as the session is.
type Order struct {
	// The ID is given by the store, and sorts among those of requests.
	wire.Order
	Key string `json:"key"`
	// Runner holds the session. Without one, the order goes with the outcome of the session's next call.
	Runner string `json:"runner,omitempty"`
	// From is the approver or the admin who wrote it. RequestID and InReplyTo name the thread in which an approver is told of it.
	From      string `json:"from,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	InReplyTo string `json:"in_reply_to,omitempty"`
	// ClosedAt is zero while it waits. Lost says that it was closed without being delivered.
	CreatedAt time.Time `json:"created_at"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	Lost      bool      `json:"lost,omitempty"`
}

// The orders table holds the records by session, an index of those that wait for a runner, and attachments.
const (
	orderRecords    = "r"
	ordersByRunner  = "w"
	attachmentsByID = "a"
)

func ordersOf(key, sessionID string) string { return orderRecords + term(key) + term(sessionID) }

func orderRows(o Order) []row {
	if o.Runner == "" || !o.ClosedAt.IsZero() {
		return nil
	}
	return []row{{kv.Orders, ordersByRunner + term(o.Key) + term(o.Runner) + o.ID}}
}

// RunnerTopic changes when a runner gets an order.
func RunnerTopic(key, id string) Topic { return Topic("runner:" + key + ":" + id) }

// AddOrder stores a new order, and its attachments apart.
func (t *Tx) AddOrder(o Order) {
	o.ID, o.CreatedAt = t.newID(), t.now
	t.SaveAttachments(o.ID, o.Attachments)
	o.Attachments = nil
	t.put(kv.Orders, ordersOf(o.Key, o.SessionID)+o.ID, encode(t, o))
	t.reindex(ordersOf(o.Key, o.SessionID)+o.ID, nil, orderRows(o))
	t.announce(RunnerTopic(o.Key, o.Runner))
}

// CloseOrder ends an order's wait, and deletes its attachments.
func (t *Tx) CloseOrder(o Order, lost bool) {
	t.reindex("", orderRows(o), nil)
	t.SaveAttachments(o.ID, nil)
	o.ClosedAt, o.Lost = t.now, lost
	t.put(kv.Orders, ordersOf(o.Key, o.SessionID)+o.ID, encode(t, o))
}

// OrdersOf returns the latest orders of a session, up to limit of them, the newest first.
func (t *Tx) OrdersOf(key, sessionID string, limit int) (orders []Order) {
	span := kv.Prefix(ordersOf(key, sessionID), limit)
	span.Reverse = true
	for _, pair := range t.scan(kv.Orders, span) {
		orders = append(orders, decode[Order](t, pair.Value))
	}
	return orders
}

// OrdersFor returns the orders that wait for a runner, oldest first.
func (t *Tx) OrdersFor(key, runner string) (orders []Order) {
	for _, record := range ids(t.scan(kv.Orders, kv.Prefix(ordersByRunner+term(key)+term(runner), everything))) {
		orders = append(orders, follow[Order](t, kv.Orders, record))
	}
	return orders
}

func (t *Tx) deleteOrders(key, sessionID string) {
	for _, o := range t.OrdersOf(key, sessionID, everything) {
		t.CloseOrder(o, true)
		t.delete(kv.Orders, ordersOf(key, sessionID)+o.ID)
	}
}

// Attachments returns the files that are kept for an order, or for the request of a task.
func (t *Tx) Attachments(id string) []wire.Attachment {
	files, _ := load[[]wire.Attachment](t, kv.Orders, attachmentsByID+id)
	return files
}

// SaveAttachments replaces what Attachments returns.
func (t *Tx) SaveAttachments(id string, files []wire.Attachment) {
	if len(files) == 0 {
		t.delete(kv.Orders, attachmentsByID+id)
		return
	}
	t.put(kv.Orders, attachmentsByID+id, encode(t, files))
}
