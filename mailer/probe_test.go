package mailer

import (
	"slices"
	"testing"
)

func TestProbeIMAP(t *testing.T) {
	for name, c := range map[string]struct {
		caps, refused  string
		idle, junkRead bool
	}{
		"all well":     {"IDLE", "", true, true},
		"no IDLE":      {"", "", false, true},
		"IDLE refused": {"IDLE", "IDLE", false, true},
		"Junk refused": {"IDLE", "EXAMINE Junk", true, false},
	} {
		server := plainIMAP(atStep(c.refused, -1, answering("NO no")))
		server.caps = c.caps
		server.start(t).create("Junk", "", 1)
		facts, err := quickAccount(t, server.settings(), nil).ProbeIMAP(t.Context())
		if err != nil || facts.Idle != c.idle || (facts.JunkErr == nil) != c.junkRead || !slices.Equal(facts.Junk, []string{"Junk"}) {
			t.Errorf("%s: got %+v, %v", name, facts, err)
		}
	}
}
