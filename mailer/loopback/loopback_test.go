package loopback_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback"
)

const bridge, alice = "bridge@example.com", "alice@example.com"

func start(t *testing.T) *loopback.Servers {
	t.Helper()
	servers, err := loopback.Start(bridge, alice)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(servers.Close)
	return servers
}

func account(t *testing.T, cfg config.Mail) *mailer.Account {
	t.Helper()
	a, err := mailer.NewAccount(cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func send(t *testing.T, cfg config.Mail, to string) error {
	sender := account(t, cfg).NewSender(time.Now)
	defer sender.Close()
	return sender.Send(t.Context(), mailer.Message{From: cfg.Address, To: to, Text: "hello"})
}

func TestSMTP(t *testing.T) {
	servers := start(t)
	cfg := servers.Account(bridge)
	if err := send(t, cfg, "Alice@Example.com"); err != nil {
		t.Fatal(err)
	}
	if raw, err := servers.Await(t.Context(), alice, 0); err != nil || !bytes.Contains(raw, []byte("hello")) {
		t.Errorf("got %q, %v", raw, err)
	}
	if failure, ok := errors.AsType[*mailer.SendError](send(t, cfg, "nobody@example.com")); !ok || !failure.Permanent || failure.AllMail {
		t.Errorf("an unknown recipient gave %+v", failure)
	}
	cfg.Password = "wrong"
	if err := send(t, cfg, alice); !errors.Is(err, mailer.ErrLoginRefused) {
		t.Errorf("a wrong password gave %v", err)
	}
	if servers.Count(alice) != 1 || servers.Count(bridge) != 0 {
		t.Errorf("the mailboxes hold %d and %d", servers.Count(alice), servers.Count(bridge))
	}
}

// fromStart receives a whole inbox, and never asks for polling.
type fromStart chan []byte

func (fromStart) Cursor(context.Context, string) (mailer.Cursor, bool, error) {
	return mailer.Cursor{}, false, nil
}
func (fromStart) Since(context.Context) (time.Time, error)             { return time.Now(), nil }
func (r fromStart) Deliver(_ context.Context, d mailer.Delivery) error { r <- d.Raw; return nil }
func (fromStart) Advance(context.Context, string, mailer.Cursor) error { return nil }
func (fromStart) Expecting() bool                                      { return false }
func (fromStart) Refuses(mailer.Delivery) bool                         { return true }
func (fromStart) Report(error)                                         {}

// Each mail comes just as the watcher goes back into IDLE.
func TestIdleMissesNoMail(t *testing.T) {
	servers := start(t)
	received := make(fromStart, 1)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	watcher := account(t, servers.Account(bridge)).NewWatcher(received, slog.New(slog.DiscardHandler))
	running.Go(func() { watcher.Run(t.Context()) })
	for i := range 300 {
		want := fmt.Appendf(nil, "Subject: %d\r\n\r\n", i)
		if err := servers.Deliver(bridge, want); err != nil {
			t.Fatal(err)
		}
		select {
		case got := <-received:
			if !bytes.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(30 * time.Second):
			t.Fatalf("mail %d was not announced", i)
		}
	}
}
