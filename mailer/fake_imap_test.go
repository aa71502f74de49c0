package mailer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/config"
)

// fakeIMAP's steps are "greeting", "handshake", "DONE" and its commands, of which those on a folder
// name it: "EXAMINE INBOX", "SEARCH INBOX", "FETCH INBOX". Each body sent is "body FOLDER UID".
// It knows no command that changes a mailbox.
type fakeIMAP struct {
	fakeServer
	caps      string // after the login
	loginCaps string // before it
	noUIDNext bool
	needsID   bool
	uidLast   bool // UID follows the body
	flagFirst bool // a flag update precedes the body
	noPartial bool
	falseSize bool

	folders map[string]*fakeFolder // by their names on the wire
	idlers  map[*fakeConn]*fakeFolder
	sent    int // bytes of bodies
}

type fakeFolder struct {
	attributes     string
	validity, next uint32
	messages       []fakeMessage
}

type fakeMessage struct {
	uid     uint32
	arrived time.Time
	text    string
}

func (s *fakeIMAP) start(t *testing.T) *fakeIMAP {
	s.folders, s.idlers = map[string]*fakeFolder{}, map[*fakeConn]*fakeFolder{}
	s.create("INBOX", "", 7)
	s.listen(t, s.serve)
	return s
}

func plainIMAP(quirk func(*fakeConn, string) bool) *fakeIMAP {
	return &fakeIMAP{fakeServer: fakeServer{security: config.Plaintext, quirk: quirk}, caps: "IDLE"}
}

func (s *fakeIMAP) create(name, attributes string, validity uint32) {
	s.locked(func() { s.folders[name] = &fakeFolder{attributes: attributes, validity: validity, next: 1} })
}

func (s *fakeIMAP) add(folder string, texts ...string) { s.addAt(folder, time.Now(), texts...) }

func (s *fakeIMAP) addAt(name string, arrived time.Time, texts ...string) {
	s.locked(func() {
		folder := s.folders[name]
		for _, text := range texts {
			folder.messages = append(folder.messages, fakeMessage{folder.next, arrived, text})
			folder.next++
		}
		for c, watched := range s.idlers {
			if watched == folder && !c.frozen {
				fmt.Fprintf(c.conn, "* %d EXISTS\r\n", len(folder.messages))
			}
		}
	})
}

// fakeView is a connection's state.
type fakeView struct {
	*fakeConn
	loggedIn, named bool
	name            string
	folder          *fakeFolder
	told            int // the number of messages that the client knows of
}

func (s *fakeIMAP) serve(c *fakeConn) {
	if c.step("greeting") {
		c.say("* OK ready")
	}
	for v := (&fakeView{fakeConn: c}); c.read(); {
		var command string
		c.tag, command, _ = strings.Cut(c.line, " ")
		command, byUID := strings.CutPrefix(command, "UID ")
		verb, arguments, _ := strings.Cut(command, " ")
		step := verb
		switch verb {
		case "EXAMINE":
			step += " " + strings.Trim(arguments, `"`)
		case "SEARCH", "FETCH":
			step += " " + v.name
		}
		if !c.step(step) {
			continue
		}
		if result := s.run(v, verb, arguments, byUID); result != "" {
			c.say("%s %s", c.tag, result)
		}
	}
}

func (s *fakeIMAP) run(v *fakeView, verb, arguments string, byUID bool) string {
	switch verb {
	case "CAPABILITY":
		v.say("* CAPABILITY IMAP4rev1 %s ", strings.TrimSpace("LITERAL+ "+map[bool]string{true: s.caps, false: s.loginCaps}[v.loggedIn]))
	case "STARTTLS":
		v.say("%s OK go ahead", v.tag)
		v.secure()
		return ""
	case "LOGIN", "AUTHENTICATE":
		return s.logIn(v, verb, arguments)
	case "ID":
		v.named = true
		v.say(`* ID ("name" "fake")`)
	case "LIST":
		s.list(v)
	case "EXAMINE":
		return s.examine(v, strings.Trim(arguments, `"`))
	case "SEARCH":
		s.search(v, arguments)
	case "FETCH":
		return s.fetch(v, arguments, byUID)
	case "IDLE":
		return s.idle(v)
	case "NOOP":
	default:
		return "BAD unknown command"
	}
	return "OK done"
}

func (s *fakeIMAP) logIn(v *fakeView, verb, arguments string) string {
	if verb == "AUTHENTICATE" {
		v.loggedIn = v.authenticate(arguments, "+")
	} else if !strings.Contains(s.loginCaps, "LOGINDISABLED") {
		user, password, _ := strings.Cut(strings.ReplaceAll(arguments, `"`, ""), " ")
		v.loggedIn = s.accepts(user, password)
	}
	if !v.loggedIn {
		return "NO [AUTHENTICATIONFAILED] no"
	}
	return "OK welcome"
}

func (s *fakeIMAP) list(v *fakeView) {
	var folders map[string]*fakeFolder
	s.locked(func() { folders = maps.Clone(s.folders) })
	for name, folder := range folders {
		v.say(`* LIST (%s) "/" "%s"`, folder.attributes, name)
	}
}

func (s *fakeIMAP) examine(v *fakeView, name string) string {
	if s.needsID && !v.named {
		return "NO SELECT Unsafe Login"
	}
	var now fakeFolder
	s.locked(func() { v.name, v.folder, now = name, s.folders[name], *s.folders[name] })
	v.told = len(now.messages)
	v.say("* %d EXISTS\r\n* OK [UIDVALIDITY %d] ok", v.told, now.validity)
	if !s.noUIDNext {
		v.say("* OK [UIDNEXT %d] ok", now.next)
	}
	return "OK [READ-ONLY] done"
}

func (s *fakeIMAP) messages(v *fakeView) (messages []fakeMessage) {
	s.locked(func() { messages = v.folder.messages })
	return messages
}

// matching returns the positions of the messages in a set of UIDs.
func matching(messages []fakeMessage, set string) (positions []int) {
	for span := range strings.SplitSeq(set, ",") {
		from, to, _ := strings.Cut(span, ":")
		low, _ := strconv.Atoi(from)
		high, _ := strconv.Atoi(cmp.Or(to, from))
		i, _ := slices.BinarySearchFunc(messages, low, func(m fakeMessage, uid int) int { return int(m.uid) - uid })
		if to == "*" {
			i, high = max(0, min(i, len(messages)-1)), math.MaxInt
		}
		for ; i < len(messages) && int(messages[i].uid) <= high; i++ {
			positions = append(positions, i)
		}
	}
	return positions
}

func (s *fakeIMAP) search(v *fakeView, arguments string) {
	key, value, _ := strings.Cut(arguments, " ")
	day := time.Time{}
	if key == "SINCE" { // The server lives in the last time zone of the day.
		day, _ = time.ParseInLocation(`"2-Jan-2006"`, value, time.FixedZone("", -12*60*60))
		value = "1:*"
	}
	var found strings.Builder
	messages := s.messages(v)
	for _, i := range matching(messages, value) {
		if !messages[i].arrived.Before(day) {
			fmt.Fprintf(&found, " %d", messages[i].uid)
		}
	}
	v.say("* SEARCH%s", found.String())
}

func (s *fakeIMAP) fetch(v *fakeView, arguments string, byUID bool) string {
	set, items, _ := strings.Cut(arguments, " ")
	messages := s.messages(v)
	if !byUID {
		n, _ := strconv.Atoi(set)
		v.say("* %d FETCH (UID %d)", n, messages[n-1].uid)
		return "OK done"
	}
	_, partial, wantsBody := strings.Cut(items, "BODY.PEEK[]<0.")
	limit, _ := strconv.Atoi(strings.TrimRight(partial, ">)"))
	var dates strings.Builder
	for _, i := range matching(messages, set) {
		if m := messages[i]; !wantsBody {
			fmt.Fprintf(&dates, "* %d FETCH (UID %d INTERNALDATE %q)\r\n", i+1, m.uid, m.arrived.Format("_2-Jan-2006 15:04:05 -0700"))
		} else if v.step(fmt.Sprintf("body %s %d", v.name, m.uid)) {
			s.sendBody(v, i+1, m, limit)
		}
	}
	v.write(dates.String())
	return "OK done"
}

func (s *fakeIMAP) sendBody(v *fakeView, number int, m fakeMessage, limit int) {
	size, text := len(m.text), m.text
	if s.falseSize {
		size = 10
	}
	if !s.noPartial {
		text = text[:min(limit, len(text))]
	}
	s.locked(func() { s.sent += len(text) })
	if s.flagFirst {
		v.say(`* %d FETCH (UID %d FLAGS (\Seen))`, number, m.uid)
	}
	if s.uidLast {
		v.say("* %d FETCH (BODY[]<0> {%d}\r\n%s RFC822.SIZE %d UID %d)", number, len(text), text, size, m.uid)
	} else {
		v.say("* %d FETCH (UID %d INTERNALDATE %q RFC822.SIZE %d BODY[]<0> {%d}\r\n%s)", number, m.uid, m.arrived.Format("02-Jan-2006 15:04:05 -0700"), size, len(text), text)
	}
}

func (s *fakeIMAP) idle(v *fakeView) string {
	v.say("+ idling")
	var count int
	s.locked(func() { s.idlers[v.fakeConn], count = v.folder, len(v.folder.messages) })
	if count != v.told {
		v.told = count
		v.say("* %d EXISTS", count)
	}
	v.read()
	s.locked(func() { delete(s.idlers, v.fakeConn) })
	if !v.step("DONE") {
		return ""
	}
	return "OK done"
}

func (s *fakeIMAP) idling() (yes bool) {
	s.locked(func() { yes = len(s.idlers) > 0 })
	return yes
}
