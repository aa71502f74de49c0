package mailer

import (
	"net/textproto"
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
)

// fakeSMTP's steps are its commands, "greeting", "handshake", "body", "end" and "accepted".
type fakeSMTP struct{ fakeServer }

func (s *fakeSMTP) start(t *testing.T) *fakeSMTP {
	s.listen(t, s.serve)
	return s
}

func plainSMTP(t *testing.T, quirk func(*fakeConn, string) bool) *fakeSMTP {
	return (&fakeSMTP{fakeServer{security: config.Plaintext, mechanisms: "PLAIN", quirk: quirk}}).start(t)
}

func (s *fakeSMTP) serve(c *fakeConn) {
	if c.step("greeting") {
		c.say("220 ready")
	}
	loggedIn, open := s.mechanisms == "", false
	for c.read() {
		verb, arguments, _ := strings.Cut(c.line, " ")
		switch {
		case !c.step(verb):
		case verb == "EHLO":
			s.hello(c)
		case verb == "STARTTLS":
			c.say("220 go ahead")
			c.secure()
		case verb == "AUTH":
			loggedIn = c.authenticate(arguments, "334")
			c.say("%s", map[bool]string{true: "235 2.7.0 welcome", false: "535 5.7.8 no"}[loggedIn])
		case verb == "*":
			c.say("501 cancelled")
		case verb == "QUIT":
			c.say("221 bye")
		case !loggedIn:
			c.say("530 5.7.0 log in first")
		case verb == "MAIL" && open:
			c.say("503 5.5.1 nested MAIL")
		case verb == "DATA":
			open = false
			s.receive(c)
		default:
			open = verb != "RSET"
			c.say("250 ok")
		}
	}
}

func (s *fakeSMTP) hello(c *fakeConn) {
	c.say("250-hello")
	if s.security == config.StartTLS && c.conn == c.raw {
		c.say("250-STARTTLS")
	} else if s.mechanisms != "" {
		c.say("250-AUTH %s", s.mechanisms)
	}
	c.say("250 SIZE")
}

func (s *fakeSMTP) receive(c *fakeConn) {
	c.say("354 go ahead")
	if !c.step("body") {
		return
	}
	if _, err := textproto.NewReader(c.in).ReadDotBytes(); err == nil && c.step("end") && c.step("accepted") {
		c.say("250 queued")
	}
}
