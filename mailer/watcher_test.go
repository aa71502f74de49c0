package mailer

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mayi/mayi/config"
)

func polling(cfg config.Mail) config.Mail {
	cfg.Poll = 10 * time.Millisecond
	return cfg
}

func TestIdleBringsMailWithoutPolling(t *testing.T) {
	for name, security := range securities() {
		t.Run(name, func(t *testing.T) {
			server := (&fakeIMAP{fakeServer: fakeServer{security: security}, caps: "IDLE"}).start(t)
			server.add("INBOX", "old")
			r := watch(t, quickAccount(t, server.settings(), nil), &recorder{})
			r.expectCursor("INBOX", Cursor{7, 2})
			server.add("INBOX", "one", "two")
			r.expect("one", "two")
			r.expectCursor("INBOX", Cursor{7, 4})
			r.awaitRead()
			r.stop()
			r.expect("one", "two")
			r.expectNoFailure()
			if r.advances != 2 {
				t.Errorf("the cursor was saved %d times", r.advances)
			}
			if server.count("ID") > server.count("IDLE") {
				t.Error("ID was sent to a server that does not offer it")
			}

			server.add("INBOX", "while down")
			watch(t, quickAccount(t, server.settings(), nil), r).expect("one", "two", "while down")
		})
	}
}

func TestServerQuirks(t *testing.T) {
	long := strings.Repeat("x", 3*batchBytes)
	for name, change := range map[string]func(*fakeIMAP){
		"NetEase: ID first, no IDLE, no UIDNEXT": func(s *fakeIMAP) { s.caps, s.needsID, s.noUIDNext = "ID", true, true },
		"ID refused":                             func(s *fakeIMAP) { s.caps, s.quirk = "ID", atStep("ID", -1, answering("BAD no")) },
		"NIL in the answer to ID": func(s *fakeIMAP) {
			s.caps, s.quirk = "ID", atStep("ID", -1, func(c *fakeConn) { c.say("* ID (\"os\" NIL)\r\n%s OK done", c.tag) })
		},
		"IDLE refused":  func(s *fakeIMAP) { s.quirk = atStep("IDLE", -1, answering("NO not today")) },
		"IDLE hangs up": func(s *fakeIMAP) { s.quirk = atStep("IDLE", -1, (*fakeConn).cut) },
		"IDLE is deaf": func(s *fakeIMAP) {
			s.quirk = atStep("IDLE", -1, func(c *fakeConn) { c.say("+ idling"); c.read(); answering("OK done")(c) })
		},
		"IDLE ends soon": func(s *fakeIMAP) {
			s.quirk = atStep("IDLE", -1, func(c *fakeConn) { c.say("+ idling\r\n%s OK done", c.tag) })
		},
		"UID after body": func(s *fakeIMAP) { s.uidLast = true },
		"flags first":    func(s *fakeIMAP) { s.flagFirst = true },
		"no partials":    func(s *fakeIMAP) { s.noPartial = true },
		"false sizes":    func(s *fakeIMAP) { s.falseSize = true },
		"only PLAIN":     func(s *fakeIMAP) { s.loginCaps, s.mechanisms = "LOGINDISABLED AUTH=PLAIN", "PLAIN" },
		"only LOGIN":     func(s *fakeIMAP) { s.loginCaps, s.mechanisms = "LOGINDISABLED SASL-IR AUTH=LOGIN", "LOGIN" },
	} {
		t.Run(name, func(t *testing.T) {
			server := plainIMAP(nil)
			change(server)
			server.start(t).add("INBOX", "old", "old")
			r := watch(t, quickAccount(t, polling(server.settings()), nil), &recorder{expecting: true})
			r.expectCursor("INBOX", Cursor{7, 3})
			server.add("INBOX", "one", long, long[:batchBytes])
			r.expect("one", long, long[:batchBytes])
			r.awaitRead()
			r.expectNoFailure()
		})
	}
}

func TestQuietMailboxIsStillRead(t *testing.T) {
	server := plainIMAP(nil)
	server.caps = ""
	a := quickAccount(t, server.start(t).settings(), nil)
	a.timing.quietPoll = 10 * time.Millisecond
	r := watch(t, a, &recorder{})
	r.expectCursor("INBOX", Cursor{7, 1})
	server.add("INBOX", "stop")
	r.expect("stop")
}

func TestIMAPCutOrStalledAtEachStep(t *testing.T) {
	t.Parallel()
	steps := []string{"greeting", "STARTTLS", "handshake", "CAPABILITY", "LOGIN", "ID", "EXAMINE INBOX", "SEARCH INBOX", "FETCH INBOX", "body INBOX 2", "IDLE", "DONE", "LIST", "NOOP"}
	for _, step := range steps {
		for fault, act := range lineFaults() {
			t.Run(step+" "+fault, func(t *testing.T) {
				t.Parallel()
				server := (&fakeIMAP{fakeServer: fakeServer{security: config.StartTLS, quirk: atStep(step, 1, act)}, caps: "IDLE ID", needsID: true}).start(t)
				server.add("INBOX", "one", "two")
				a := quickAccount(t, polling(server.settings()), nil)
				impatient(a)
				r := watch(t, a, pending())
				r.expect("one", "two")
				waitUntil(t, "the step is past", func() bool { return server.count(step) > 1 })
				server.add("INBOX", "three")
				r.expect("one", "two", "three")
				r.awaitRead()
				r.stop()
				if errors.Is(errors.Join(r.failures...), ErrLoginRefused) {
					t.Errorf("taken for a refusal: %v", r.failures)
				}
			})
		}
	}
}

func TestHalfSentResponsesAreNotBelieved(t *testing.T) {
	for step, half := range map[string]string{"body INBOX 1": "* 1 FETCH (UID 1 BODY[]<0> {12}\r\nyes", "STARTTLS": "T1 OK"} {
		server := (&fakeIMAP{fakeServer: fakeServer{security: config.StartTLS, quirk: atStep(step, 1, func(c *fakeConn) {
			c.write(strings.Replace(half, "T1", c.tag, 1))
			c.cut()
		})}}).start(t)
		server.add("INBOX", "yes, but not")
		a := quickAccount(t, server.settings(), nil)
		impatient(a)
		watch(t, a, pending()).expect("yes, but not")
	}
}

func TestLostConnectionIsNoFailure(t *testing.T) {
	for name, spoil := range map[string]func(*fakeServer){"closed": (*fakeServer).cutAll, "half-open": (*fakeServer).freezeAll} {
		t.Run(name, func(t *testing.T) {
			server := plainIMAP(nil).start(t)
			a := quickAccount(t, polling(server.settings()), nil)
			a.timing.revive = 100 * time.Millisecond
			r := watch(t, a, pending())
			r.awaitRead()
			waitUntil(t, "the client idles", server.idling)
			spoil(&server.fakeServer)
			server.add("INBOX", "yes")
			r.expect("yes")
			r.expectNoFailure()
		})
	}
}

func TestSessionThatRefusesEverythingIsReplaced(t *testing.T) {
	for _, folder := range []string{"INBOX", "Junk"} {
		var expired atomic.Pointer[fakeConn]
		server := plainIMAP(func(c *fakeConn, step string) bool {
			refuse := step == "EXAMINE "+folder && (expired.CompareAndSwap(nil, c) || expired.Load() == c)
			if refuse {
				answering("NO Session invalidated")(c)
			}
			return refuse
		}).start(t)
		server.create("Junk", "", 9)
		server.add(folder, "yes")
		watch(t, quickAccount(t, polling(server.settings()), nil), pending()).expect("yes")
	}
}

func TestSilentServerIsReported(t *testing.T) {
	server := plainIMAP(atStep("greeting", -1, (*fakeConn).stall)).start(t)
	a := quickAccount(t, server.settings(), nil)
	impatient(a)
	if err := watch(t, a, pending()).awaitFailure(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyBadCredentialsAreARefusal(t *testing.T) {
	for answer, refused := range map[string]bool{
		"NO [AUTHENTICATIONFAILED] Authentication failed.": true,
		"NO LOGIN failed.": true,
		"NO [ALERT] Application-specific password required": true,
		"NO password is incorrect, or system is busy":       true,
		"NO [UNAVAILABLE] The password database is down":    false,
		"NO [LIMIT] Slow down":                              false,
		"NO [ALERT] Too many simultaneous connections":      false,
		"NO Server Unavailable. 15":                         false,
		"BAD cannot parse LOGIN x " + fakePassword:          false,
	} {
		server := plainIMAP(atStep("LOGIN", 2, answering(answer))).start(t)
		r := watch(t, quickAccount(t, server.settings(), nil), pending())
		if err := r.awaitFailure(); errors.Is(err, ErrLoginRefused) != refused || strings.Contains(err.Error(), fakePassword) {
			t.Errorf("%s: got %v", answer, err)
		}
		r.awaitRead()
	}
}

func TestCheckCutsShortABackOff(t *testing.T) {
	server := plainIMAP(atStep("greeting", 1, (*fakeConn).cut)).start(t)
	a := quickAccount(t, server.settings(), nil)
	a.timing.retries.urgent = doubling(time.Hour, time.Hour)
	r := watch(t, a, pending())
	_ = r.awaitFailure()
	r.awaitRead()
}

func TestReceiverErrorsLoseNothing(t *testing.T) {
	full := errors.New("the disk is full")
	for _, method := range []string{"Cursor", "Since", "Deliver", "Advance"} {
		t.Run(method, func(t *testing.T) {
			server := plainIMAP(nil).start(t)
			server.add("INBOX", "one", "two")
			r, left := pending(), atomic.Int32{}
			left.Store(5)
			r.before = func(called string) error {
				if called == method && left.Add(-1) >= 0 {
					return full
				}
				return nil
			}
			if err := watch(t, quickAccount(t, server.settings(), nil), r).awaitFailure(); !errors.Is(err, full) {
				t.Errorf("got %v", err)
			}
			r.expectCursor("INBOX", Cursor{7, 3})
			r.expect("one", "two")
			r.awaitRead()
			if logins := server.count("LOGIN"); logins != 2 {
				t.Errorf("%d logins, not one for the inbox and one for Junk", logins)
			}
		})
	}
}
