package rig

import (
	"fmt"
	"strings"

	"github.com/mayi/mayi/store/pgtest"
)

// StartPostgres starts a private PostgreSQL, and returns it with the URL of an empty database.
func StartPostgres(t T) (server *pgtest.Server, url string) {
	t.Helper()
	server, err := pgtest.Start()
	Must(t, err)
	t.Cleanup(server.Close)
	url, err = server.NewDatabase()
	Must(t, err)
	return server, url
}

// OnPostgres returns the setup with its store at url. Tables must not have a [store] already.
func (s Setup) OnPostgres(url string) Setup {
	s.Tables += fmt.Sprintf("\n[store]\nurl = %q\n", url)
	return s
}

// Replicas are daemons that share a database.
type Replicas []*Daemon

// StartReplicas starts daemons from one setup, which is OnPostgres, and waits until all are ready.
func StartReplicas(t T, setup Setup, count int) Replicas {
	t.Helper()
	replicas := make(Replicas, count)
	for i := range replicas {
		replicas[i] = Prepare(t, setup)
		replicas[i].Up()
	}
	for _, d := range replicas {
		d.AwaitReady()
	}
	return replicas
}

// URL lists the replicas' addresses as a client takes them.
func (r Replicas) URL() string {
	urls := make([]string, len(r))
	for i, d := range r {
		urls[i] = d.URL
	}
	return strings.Join(urls, ",")
}

// DoesMail reports whether a running replica, by its own log, does the mail.
func (d *Daemon) DoesMail() bool {
	log := d.Stderr()
	return !d.Exited() && strings.Count(log, "now does the mail") > strings.Count(log, "no longer does the mail")
}

// LeaderFirst waits until exactly one replica does the mail, and returns them all with that one first.
func (r Replicas) LeaderFirst() (ordered Replicas) {
	r[0].t.Helper()
	Eventually(r[0].t, "one replica to do the mail", func() bool {
		var leaders, others Replicas
		for _, d := range r {
			if d.DoesMail() {
				leaders = append(leaders, d)
			} else {
				others = append(others, d)
			}
		}
		ordered = append(leaders, others...)
		return len(leaders) == 1
	})
	return ordered
}
