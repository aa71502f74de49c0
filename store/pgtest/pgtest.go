// Package pgtest runs a private PostgreSQL server for tests and benchmarks, from
// the programs installed on this machine. It listens on loopback only, and keeps
// all its files in a scratch folder.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrNotInstalled is returned by Start when PostgreSQL's server programs cannot be found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed: initdb is neither on PATH nor under /usr/lib/postgresql")

// Server is a running cluster. NewDatabase is safe for concurrent use.
type Server struct {
	programs, dir     string
	address, password string
	settings          []string
	process           *exec.Cmd
	exited            chan struct{}
}

// Start makes a cluster and starts it, with settings such as "synchronous_commit=off".
// Under root, which PostgreSQL refuses, it runs as the user nobody.
func Start(settings ...string) (*Server, error) {
	s := &Server{password: rand.Text(), settings: settings}
	for _, step := range []func() error{s.findPrograms, s.pickAddress, s.initialise, s.Resume} {
		if err := step(); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Server) findPrograms() error {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return ErrNotInstalled
	}
	s.programs = filepath.Dir(found[len(found)-1])
	return nil
}

func (s *Server) pickAddress() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.address = listener.Addr().String()
	return listener.Close()
}

func (s *Server) initialise() (err error) {
	s.dir, err = os.MkdirTemp("", "mayi-pg-")
	if err != nil {
		return err
	}
	passwordFile := filepath.Join(s.dir, "password")
	if err := errors.Join(os.WriteFile(passwordFile, []byte(s.password), 0o600), handOver(s.dir), handOver(passwordFile)); err != nil {
		return err
	}
	output, err := s.command("initdb", "--username=mayi", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.programs, program), append([]string{"-D", "data"}, args...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"LC_ALL=C"}, unprivileged()
	return cmd
}

// Resume starts the server again after Stop or Crash, on the same port, and waits until it answers.
func (s *Server) Resume() error {
	host, port, _ := net.SplitHostPort(s.address)
	args := []string{"-h", host, "-p", port, "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process, exited := s.command("postgres", args...), make(chan struct{})
	process.Stderr = log
	if err := process.Start(); err != nil {
		return err
	}
	s.process, s.exited = process, exited
	go func() { _ = process.Wait(); close(exited) }()
	for giveUp := time.After(time.Minute); s.run("SELECT") != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-giveUp:
		}
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("PostgreSQL did not start:\n%s", output)
	}
	return nil
}

// Stop shuts the server down in good order, cutting off its clients.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Crash ends the server at once. What it had not written out is lost, and it recovers on Resume.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

func (s *Server) end(signal os.Signal) {
	if s.process != nil {
		_ = s.process.Process.Signal(signal) // it may have ended already
		<-s.exited
	}
}

// Close ends the server and removes its files.
func (s *Server) Close() {
	s.Crash()
	_ = os.RemoveAll(s.dir)
}

// NewDatabase makes an empty database and returns its URL.
func (s *Server) NewDatabase() (url string, err error) {
	name := "db_" + strings.ToLower(rand.Text())
	return s.url(name), s.run("CREATE DATABASE " + name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://mayi:%s@%s/%s?sslmode=disable", s.password, s.address, database)
}

func (s *Server) run(sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, sql).Close()
}
