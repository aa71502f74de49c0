//go:build linux

package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-smtp"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/config"
)

// replyLatency times each reply twice from the same delivery: until a bare IDLE client hears of it, and until the agent has its answer.
func replyLatency(r *run) []row {
	stack := rig.StartStack(r)
	agent := rig.Start(r, rig.Setup{Mail: stack}).Client(rig.AgentKey)
	noticed := idle(r, stack)
	var ours, bare []time.Duration
	for round := range 21 {
		summary := fmt.Sprintf("round %d.", round)
		answered := make(chan time.Time, 1)
		go func() {
			if approval, _ := agent.Ask(context.Background(), wire.Request{Summary: summary}); approval.Allowed {
				answered <- time.Now()
			}
		}()
		reply, err := rig.Await(r, stack, rig.Alice, "request", summary).Reply("allow").Encode()
		rig.Must(r, err)
		time.Sleep(time.Second) // a person is slower than the daemon's look at the inbox for a new request
		delivered := deliver(r, stack, reply)
		bare, ours = append(bare, when(r, noticed).Sub(delivered)), append(ours, when(r, answered).Sub(delivered))
	}
	return []row{timeRatio("Reply to answer, against bare IDLE", ours, bare, 1.03)}
}

func when(r *run, event <-chan time.Time) (at time.Time) {
	select {
	case at = <-event:
	case <-time.After(rig.Patience):
		r.Fatalf("a reply went unnoticed")
	}
	return at
}

// idle keeps a client in IDLE on the daemon's inbox, and reports each announcement.
func idle(r *run, stack *rig.Stack) <-chan time.Time {
	roots := x509.NewCertPool()
	rig.Must(r, config.AddCAs(roots, stack.CA))
	noticed := make(chan time.Time, 64)
	client, err := imapclient.DialTLS(fmt.Sprintf("%s:%d", stack.Host, stack.Ports.IMAPS), &imapclient.Options{
		TLSConfig: &tls.Config{RootCAs: roots},
		UnilateralDataHandler: &imapclient.UnilateralDataHandler{Mailbox: func(data *imapclient.UnilateralDataMailbox) {
			if data.NumMessages != nil {
				noticed <- time.Now()
			}
		}},
	})
	rig.Must(r, err)
	r.Cleanup(func() { client.Close() })
	rig.Must(r, client.Login(rig.Bridge, stack.Users[rig.Bridge]).Wait())
	_, err = client.Select("INBOX", &imap.SelectOptions{ReadOnly: true}).Wait()
	rig.Must(r, err)
	_, err = client.Idle()
	rig.Must(r, err)
	return noticed
}

// deliver hands a message straight to Dovecot, and returns when it was accepted.
func deliver(r *run, stack *rig.Stack, message []byte) time.Time {
	conn, err := net.Dial("tcp", net.JoinHostPort(stack.Host, fmt.Sprint(stack.Ports.LMTP)))
	rig.Must(r, err)
	lmtp := smtp.NewClientLMTP(conn)
	defer lmtp.Close()
	rig.Must(r, lmtp.SendMail(rig.Alice, []string{rig.Bridge}, bytes.NewReader(message)))
	return time.Now()
}
