package config_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/config"
)

func keyBlock(name string, lines ...string) string {
	return fmt.Sprintf("[[keys]]\nname = %q\nsha256 = %q\n%s\n", name, config.HashKey(name), strings.Join(lines, "\n"))
}

func TestAKeyHasApproversOfItsOwn(t *testing.T) {
	c := load(t, t.TempDir(), "approvers = ['a@x', 'b@x']\nquorum = 2\naliases = { 'bob@x' = ['bob@home'] }\n"+mailbox+
		keyBlock("plain")+keyBlock("bob", "approvers = ['Bob <BOB@x>']")+keyBlock("ci", "approvers = ['c@x', 'd@x', 'e@x']", "quorum = 3")+
		keyBlock("easy", "quorum = 1")+`
[[rules]]
action = 'ask'
[[rules]]
action = 'ask'
approvers = ['s@x', 't@x', 'u@x']
[[rules]]
action = 'ask'
quorum = 2`)
	for key, want := range map[string][]string{
		"plain": {"2 of [a@x b@x]", "2 of [a@x b@x]", "2 of [s@x t@x u@x]", "2 of [a@x b@x]"},
		"bob":   {"1 of [bob@x]", "1 of [bob@x]", "2 of [s@x t@x u@x]", "2 of [bob@x]"},
		"ci":    {"3 of [c@x d@x e@x]", "3 of [c@x d@x e@x]", "3 of [s@x t@x u@x]", "2 of [c@x d@x e@x]"},
		"easy":  {"1 of [a@x b@x]", "1 of [a@x b@x]", "2 of [s@x t@x u@x]", "2 of [a@x b@x]"},
	} {
		var got []string
		for _, rule := range []*config.Rule{nil, &c.Rules[0], &c.Rules[1], &c.Rules[2]} {
			panel := c.PanelForKey(key, rule)
			got = append(got, fmt.Sprint(panel.Quorum, " of ", panel.Approvers))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
	if !c.IsApprover("Bob@x") || !c.Speaks("bob@home", "bob@x") || !slices.Contains(c.AllApprovers(), "e@x") {
		t.Errorf("a key's approvers are not known: %v", c.AllApprovers())
	}
	warnings := c.Warnings()
	if len(warnings) != 2 || !strings.Contains(warnings[0], "the key's is 1") || !strings.Contains(warnings[1], `only 1 can vote for key "bob"`) {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestATeamNeedsNoTopLevelApprovers(t *testing.T) {
	team := keyBlock("bob", "approvers = ['b@x']") + keyBlock("ci", "approvers = ['a@x', 'b@x']") + keyBlock("grafana", "role = 'viewer'") +
		rule("action = 'ask'", "keys = ['ci']", "quorum = 2")
	if warnings := load(t, t.TempDir(), team).Warnings(); len(warnings) > 0 {
		t.Errorf("got %q", warnings)
	}
	if warnings := load(t, t.TempDir(), team+keyBlock("new")).Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "nobody is asked") {
		t.Errorf("with a key that has no approvers, got %q", warnings)
	}
}

func TestAKeyHasOneHashOrSeveral(t *testing.T) {
	old, next := config.HashKey("old"), config.HashKey("next")
	for text, want := range map[string][]string{
		fmt.Sprintf("%q", old):                              {old},
		fmt.Sprintf("[%q]", old):                            {old},
		fmt.Sprintf("[%q, %q]", old, strings.ToUpper(next)): {old, next},
	} {
		key := load(t, t.TempDir(), mailbox+"[[keys]]\nname = 'a'\nsha256 = "+text).Keys[0]
		if !slices.Equal(key.SHA256, want) {
			t.Errorf("%s: got %v", text, key.SHA256)
		}
	}
}

func TestDiskQuota(t *testing.T) {
	keys := mailbox + keyBlock("own", "disk_quota = '1.5 GiB'") + keyBlock("other")
	for limits, want := range map[string]config.Size{"": 0, "[limits]\ndisk_per_key = '500mb'": 500e6} {
		c := load(t, t.TempDir(), keys+limits)
		if c.DiskQuota("own") != 3<<29 || c.DiskQuota("other") != want {
			t.Errorf("%q: got %d and %d", limits, c.DiskQuota("own"), c.DiskQuota("other"))
		}
	}
}

func TestTimezone(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	if got := noon.In(load(t, t.TempDir(), "timezone = 'Asia/Shanghai'\n"+mailbox).Location()); got.Hour() != 20 {
		t.Errorf("noon UTC is %v", got)
	}
	if got := load(t, t.TempDir(), mailbox).Location(); got != time.Local {
		t.Errorf("the default is %v", got)
	}
}

func TestWhichSettingsAreStale(t *testing.T) {
	stamp := func(age time.Duration, text string) config.Stamp {
		path, at := write(t, t.TempDir(), "mayi.toml", text+"\n"+mailbox), time.Now().Add(-age)
		if err := os.Chtimes(path, at, at); err != nil {
			t.Fatal(err)
		}
		c, err := config.LoadStamped(path)
		if err != nil {
			t.Fatal(err)
		}
		return c.Stamp()
	}
	const one, two = "approvers = ['a@x']\n", "approvers = ['a@x', 'b@x']\n"
	for _, c := range []struct {
		name         string
		mine, newest config.Stamp
		stale        bool
	}{
		{"from before an approver was added", stamp(time.Hour, one), stamp(time.Minute, two), true},
		{"from before a key was added", stamp(time.Hour, one), stamp(time.Minute, one+aKey), true},
		{"from after an approver was removed", stamp(time.Minute, one), stamp(time.Hour, two), false},
		{"an earlier copy for another host", stamp(time.Hour, "listen = 'localhost:1'\napprovers = ['b@x', 'a@x']"), stamp(time.Minute, two), false},
		{"an old revision that was copied anew", stamp(time.Minute, "revision = 1\n"+one), stamp(time.Hour, "revision = 2\n"+two), true},
		{"a new revision in an old file", stamp(time.Hour, "revision = 3\n"+one), stamp(time.Minute, "revision = 2\n"+two), false},
	} {
		if got := c.mine.Stale(c.newest); got != c.stale {
			t.Errorf("%s: stale is %v", c.name, got)
		}
	}
	if future := stamp(-time.Hour, one); future.Modified.After(time.Now()) {
		t.Errorf("a file from the future has the stamp %v", future)
	}
}
