package rig

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/config"
)

// Stack is a private Postfix and Dovecot, over TLS. It needs root and Debian's packages.
type Stack struct {
	Host  string
	CA    string
	Ports struct{ IMAP, IMAPS, LMTP, SMTP, Submission, Submissions int }
	// Bounce is an address that Postfix accepts and Dovecot refuses, which makes a real bounce.
	Bounce string
	Users  map[string]string

	t   T
	dir string
}

// StartStack starts the servers.
func StartStack(t T) *Stack {
	t.Helper()
	// Not t.TempDir: the path must be short, and open to the users that the servers run as.
	dir, err := os.MkdirTemp("/tmp", "mayi-mail-")
	Must(t, err)
	s := &Stack{t: t, dir: dir}
	t.Cleanup(func() {
		s.script("down")
		Must(t, os.RemoveAll(dir))
	})
	Must(t, json.Unmarshal(s.script("up"), s))
	return s
}

func (s *Stack) script(verb string) []byte {
	s.t.Helper()
	var complaint strings.Builder
	cmd := exec.Command("bash", filepath.Join(Root(), ".ci", "mailstack"), verb, s.dir)
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log", "start.log"))
		s.t.Fatalf("mailstack %s: %v: %s%s", verb, err, complaint.String(), log)
	}
	return printed
}

// RestartIMAP restarts Dovecot, cutting its sessions.
func (s *Stack) RestartIMAP() { s.script("restart-imap") }

// Account implements Mail.
func (s *Stack) Account(address string) config.Mail {
	account := config.Default().Mail
	account.Address, account.Username, account.Password, account.CAFile = address, address, config.Secret(s.Users[address]), s.CA
	account.SMTP = config.Endpoint{Host: s.Host, Port: s.Ports.Submissions}
	account.IMAP = config.Endpoint{Host: s.Host, Port: s.Ports.IMAPS}
	return account
}

// Maildir is where Dovecot keeps a user's inbox.
func (s *Stack) Maildir(address string) string {
	user, _, _ := strings.Cut(address, "@")
	return filepath.Join(s.dir, "mail", user, "Maildir")
}

// Messages implements Mail.
func (s *Stack) Messages(address string) [][]byte {
	type message struct {
		raw []byte
		at  time.Time
	}
	var found []message
	for _, folder := range []string{"cur", "new"} {
		paths, _ := filepath.Glob(filepath.Join(s.Maildir(address), folder, "*"))
		for _, path := range paths {
			info, statErr := os.Stat(path)
			raw, readErr := os.ReadFile(path)
			if cmp.Or(statErr, readErr) == nil { // else Dovecot has just moved it, and the next look finds it
				found = append(found, message{raw, info.ModTime()})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b message) int { return a.at.Compare(b.at) })
	messages := make([][]byte, len(found))
	for i, m := range found {
		messages[i] = m.raw
	}
	return messages
}
