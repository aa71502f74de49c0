// Package demo is a whole installation in one process: the real daemon, with
// embedded mail servers and an approver whose replies travel as mail.
package demo

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/daemon"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback"
	"github.com/mayi/mayi/mailer/loopback/mua"
)

// The two mailboxes, and the name of the one project.
const (
	Bridge   = "mayi@demo.test"
	Approver = "you@demo.test"
	Project  = "shop"
)

// Demo is a running installation. Close removes every trace of it.
type Demo struct {
	URL                string
	AgentKey, AdminKey config.Secret

	language     config.Language
	agent, admin *client.Client
	servers      *loopback.Servers
	daemon       *daemon.Daemon
	dataDir      string
	opened       int
}

// Start brings the servers and the daemon up.
func Start(ctx context.Context, listen string, language config.Language, log *slog.Logger) (_ *Demo, err error) {
	d := &Demo{AgentKey: config.NewKey(), AdminKey: config.NewKey(), language: language}
	d.servers, err = loopback.Start(Bridge, Approver)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.Close())
		}
	}()
	d.dataDir, err = os.MkdirTemp("", "mayi-demo-")
	if err != nil {
		return nil, err
	}
	cfg := config.Default()
	cfg.Listen, cfg.DataDir, cfg.Language = listen, d.dataDir, language
	cfg.Approvers, cfg.Mail, cfg.Limits.MinTimeout = []string{Approver}, d.servers.Account(Bridge), time.Second
	cfg.Keys = []config.Key{
		{Name: "demo-agent", Role: config.RoleAgent, Tier: config.TierWorkspace, SHA256: []string{config.HashKey(d.AgentKey.Reveal())}},
		{Name: "demo-admin", Role: config.RoleAdmin, SHA256: []string{config.HashKey(d.AdminKey.Reveal())}},
	}
	d.daemon, err = daemon.Start(ctx, cfg, log)
	if err != nil {
		return nil, err
	}
	d.URL = d.daemon.URL()
	d.agent, err = client.New(client.Config{URL: d.URL, Key: d.AgentKey.Reveal()})
	if err != nil {
		return nil, err
	}
	d.admin, err = client.New(client.Config{URL: d.URL, Key: d.AdminKey.Reveal()})
	if err != nil {
		return nil, err
	}
	return d, nil
}

// ConsoleLink returns an address that signs a browser in, once.
func (d *Demo) ConsoleLink(ctx context.Context) (string, error) {
	link, err := d.admin.ConsoleLink(ctx)
	return link.URL, err
}

// nextMail waits for the approver's next mail.
func (d *Demo) nextMail(ctx context.Context) (mua.Mail, error) {
	raw, err := d.servers.Await(ctx, Approver, d.opened)
	if err != nil {
		return mua.Mail{}, err
	}
	d.opened++
	return mua.Open(raw)
}

// send submits a mail over SMTP, as the approver.
func (d *Demo) send(ctx context.Context, message mailer.Message) error {
	account, err := mailer.NewAccount(d.servers.Account(Approver), nil)
	if err != nil {
		return err
	}
	sender := account.NewSender(time.Now)
	defer sender.Close()
	return sender.Send(ctx, message)
}

// Close stops everything and deletes the data.
func (d *Demo) Close() (err error) {
	if d.daemon != nil {
		err = d.daemon.Close()
	}
	d.servers.Close()
	return errors.Join(err, os.RemoveAll(d.dataDir))
}
