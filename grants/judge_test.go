package grants_test

import (
	"slices"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

var now = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func verdict(settings *config.Config, call grants.Call, held []store.Grant, now time.Time) grants.Verdict {
	return grants.Examine(settings, call).WithGrants(held, now).Verdict
}

// offer is the grant that "always" would make where no rule applies.
func offer(call grants.Call, covers config.Covers) *store.Scope {
	call.Tier = config.TierWorkspace
	return grants.Examine(&config.Config{Grants: config.Grants{Covers: covers}}, call).Offer
}

func judge(rules []config.Rule, call grants.Call, held []store.Grant, now time.Time) grants.Verdict {
	return verdict(&config.Config{Rules: rules}, call, held, now)
}

func grantFor(call grants.Call, covers config.Covers) store.Grant {
	return store.Grant{ID: "g", Scope: *offer(call, covers), CreatedAt: now, ExpiresAt: now.Add(time.Hour)}
}

func TestEffectiveTier(t *testing.T) {
	for _, c := range [][3]config.Tier{
		{"workspace", "", "workspace"}, {"workspace", "plan", "plan"}, {"workspace", "full", "workspace"}, {"plan", "full", "plan"},
		{"full", "workspace", "workspace"}, {"full", "full", "full"}, {"full", "root", ""}, {"", "plan", ""},
	} {
		if got, err := grants.EffectiveTier(c[0], string(c[1])); got != c[2] || (err != nil) != (c[2] == "") {
			t.Errorf("%q asking %q: got %q, %v", c[0], c[1], got, err)
		}
	}
}

func TestOrderOfJudging(t *testing.T) {
	var rules []config.Rule
	for _, action := range []config.Action{config.ActionAllow, config.ActionAsk, config.ActionRead, config.ActionDeny} {
		rules = append(rules, config.Rule{Action: action, Tools: []string{"*" + string(action) + "*"}})
	}
	handlings := map[int]grants.Handling{1: grants.Refuse, 2: grants.Permit, 3: grants.Refuse, 4: grants.Permit, 5: grants.Ask, 6: grants.Permit, 7: grants.Permit}
	// Each tool meets the rules in its name, and has a grant. The lines are for plan, workspace, full and a tier that is none.
	for tool, lines := range map[string][4]int{
		"deny read ask allow": {1, 1, 1, 1},
		"read allow":          {2, 2, 2, 2},
		"read ask allow":      {3, 5, 4, 3},
		"allow":               {3, 6, 4, 3},
		"other":               {3, 7, 4, 3},
	} {
		for i, tier := range []config.Tier{config.TierPlan, config.TierWorkspace, config.TierFull, ""} {
			call := grants.Call{Key: "k", Tier: tier, Action: store.Action{Tool: tool, SessionID: "s"}}
			held := []store.Grant{grantFor(call, config.CoversTool)}
			if got := judge(rules, call, held, now); got.Line() != lines[i] || got.Handling != handlings[got.Line()] {
				t.Errorf("%s in %q: got %+v, want line %d", tool, tier, got, lines[i])
			}
			call.Kind = wire.KindUserInput
			if got := judge(rules, call, held, now); got.Line() != 8 || got.Handling != grants.Ask {
				t.Errorf("a question by %s in %q: got %+v", tool, tier, got)
			}
		}
	}
}

func TestVerdictNamesTheFirstRuleMet(t *testing.T) {
	rules := []config.Rule{
		{Action: config.ActionAsk, Commands: []string{"git push --force"}},
		{Action: config.ActionAsk, Commands: []string{"git push"}, Name: "pushes"},
		{Action: config.ActionAsk},
	}
	for command, want := range map[string]string{"git push --force": "rules[0] (git push --force)", "git push": "pushes (git push)", "ls": "rules[2]"} {
		if got := judge(rules, shellCall(command), nil, now); got.Match.Cause().Text != want {
			t.Errorf("%s: got %q, want %q", command, got.Match, want)
		}
	}
}

func TestDoubtDoesNotLowerTheQuorum(t *testing.T) {
	ask := func(command string, quorum int, approvers ...string) config.Rule {
		return config.Rule{Name: command, Action: config.ActionAsk, Commands: []string{command}, Panel: config.Panel{Quorum: quorum, Approvers: approvers}}
	}
	const command = "X=apply; sudo terraform $X"
	for name, c := range map[string]struct {
		possible, certain config.Rule
		topQuorum         int
		want              string
	}{
		"the larger quorum is earlier":     {ask("terraform apply", 2), ask("sudo", 0), 1, "terraform apply"},
		"the larger quorum is later":       {ask("terraform apply", 0, "bob"), ask("sudo", 2), 1, "sudo"},
		"the larger quorum is inherited":   {ask("terraform apply", 0), ask("sudo", 1), 2, "terraform apply"},
		"the earlier has its own people":   {ask("terraform apply", 0, "bob"), ask("sudo", 0), 1, "terraform apply"},
		"the later has its own people":     {ask("terraform apply", 0), ask("sudo", 0, "bob"), 1, "sudo"},
		"both have their own people":       {ask("terraform apply", 0, "bob"), ask("sudo", 0, "carol"), 1, "terraform apply"},
		"between equals, certainty counts": {ask("terraform apply", 0), ask("sudo", 0), 1, "sudo"},
	} {
		settings := &config.Config{Rules: []config.Rule{c.possible, c.certain}}
		settings.Approvers, settings.Quorum = []string{"alice", "bob"}, c.topQuorum
		if got := verdict(settings, shellCall(command), nil, now); got.Line() != 5 || got.Rule.Name != c.want {
			t.Errorf("%s: line %d by %s, want %s", name, got.Line(), got.Match, c.want)
		}
	}
}

func meets(rule config.Rule, action store.Action) bool {
	return judge([]config.Rule{rule}, grants.Call{Key: "ci-7", Tier: config.TierWorkspace, Action: action}, nil, now).Rule != nil
}

func TestPaths(t *testing.T) {
	for _, c := range []struct {
		pattern, cwd string
		paths        []string
		allow, deny  bool
	}{
		{"/repo/**", "/repo", []string{"a", "/repo/b/c", "."}, true, true},
		{"/repo/**", "/repo", []string{"a", "../etc/passwd"}, false, true},
		{"/repo/**", "/repo", []string{"/repo/../etc/passwd"}, false, false},
		{"/repo/**", "/repo", []string{"/repository/a"}, false, false},
		{"/repo/**", "/repo", []string{"~/a"}, false, false},
		{"/repo/**", "/repo", []string{`a\..\..\b`}, false, false},
		{"/repo/**", "/repo", []string{"/REPO/a"}, false, true},
		{"/repo/**", "/repo", []string{""}, false, false},
		{"/repo/**", "/repo", nil, false, false},
		{"/repo/**", "", []string{"repo/a"}, false, true},
		{"/repo/", "/", []string{"repo/a"}, true, true},
		{"/repo", "/", []string{"repo/a"}, false, true},
		{"/repo/*", "/", []string{"repo/a/b"}, false, false},
		{"/repo/**/*.md", "/repo", []string{"a.md", "b/c/d.md"}, true, true},
		{"docs/**", "/repo", []string{"docs/a", "/repo/docs/b"}, true, true},
		{"docs/**", "/repo", []string{"/other/docs/a"}, false, true},
		{"docs/**", "", []string{"docs/a"}, true, true},
		{"docs/**", "", []string{"../docs/a"}, false, true},
		{"**", "/repo", []string{"../a"}, false, true},
		{"**/*.md", "/repo", []string{"/other/a.md"}, true, true},
		{"*.pem", "/repo", []string{"keys/a.pem"}, false, true},
		{".env", "/repo", []string{".envrc"}, false, false},
		{"~/.ssh/**", "/repo", []string{"/Users/me/.ssh/id"}, false, true},
		{"/etc/**", "/repo", []string{"file:///etc/passwd"}, false, true},
		{"C:/repo/**", `C:\repo`, []string{`src\a.go`}, true, true},
		{"C:/repo/**", `C:\repo`, []string{`..\Windows\a`}, false, false},
	} {
		action := store.Action{Tool: "Write", Cwd: c.cwd, Paths: c.paths, Content: "text"}
		allow := meets(config.Rule{Action: config.ActionAllow, Paths: []string{c.pattern}}, action)
		deny := meets(config.Rule{Action: config.ActionDeny, Paths: []string{c.pattern}}, action)
		if allow != c.allow || deny != c.deny {
			t.Errorf("%s, %q in %q: allow %v, deny %v", c.pattern, c.paths, c.cwd, allow, deny)
		}
	}
}

func TestOneFieldDoesNotApproveAnother(t *testing.T) {
	byCommand := config.Rule{Action: config.ActionAllow, Commands: []string{"cat", "cd"}}
	byPath := config.Rule{Action: config.ActionAllow, Paths: []string{"/repo/**"}}
	byBoth := config.Rule{Action: config.ActionAllow, Commands: byCommand.Commands, Paths: byPath.Paths}
	reading := config.Rule{Action: config.ActionRead, Paths: byPath.Paths}
	for _, c := range []struct {
		rule   config.Rule
		action store.Action
		want   bool
	}{
		{byCommand, store.Action{Command: "cat a", Paths: []string{"/repo/a"}}, true},
		{byCommand, store.Action{Command: "cat a", Paths: []string{"/etc/passwd"}}, false},
		{byCommand, store.Action{Command: "cat a", Content: "text"}, false},
		{byCommand, store.Action{Command: "cat a", Kind: "permissions"}, false},
		{byCommand, store.Action{Command: "cat a", Kind: "file_change"}, false},
		{byCommand, store.Action{Summary: "cat a"}, false},
		{byPath, store.Action{Paths: []string{"a"}, Command: "rm -r /"}, false},
		{byPath, store.Action{Paths: []string{"a"}, Kind: "permissions"}, false},
		{byBoth, store.Action{Command: "cat -n a /repo/b"}, true},
		{byBoth, store.Action{Command: "cat /etc/passwd", Paths: []string{"a"}}, false},
		{byBoth, store.Action{Command: "cat a", Paths: []string{"/etc/passwd"}}, false},
		{byBoth, store.Action{Command: "cat a < /etc/passwd"}, false},
		{byBoth, store.Action{Command: "cat a --from=/etc/passwd"}, false},
		{byBoth, store.Action{Command: "cat a -f/etc/passwd"}, false},
		{byBoth, store.Action{Command: "cd && cat a"}, false},
		{reading, store.Action{Paths: []string{"a"}}, true},
		{reading, store.Action{Paths: []string{"a"}, Content: "text"}, false},
		{reading, store.Action{Paths: []string{"a"}, Kind: "file_change"}, false},
	} {
		if c.action.Cwd = "/repo"; meets(c.rule, c.action) != c.want {
			t.Errorf("%v %v with %+v: want %v", c.rule.Commands, c.rule.Paths, c.action, c.want)
		}
	}
}

func TestAllMatchersMustMatch(t *testing.T) {
	for _, action := range []config.Action{config.ActionAllow, config.ActionDeny} {
		rule := config.Rule{Action: action, Tools: []string{"Bash"}, Keys: []string{"ci-*"}, Projects: []string{"acme*"}, Commands: []string{"make"}}
		request := store.Action{Tool: "Bash", ProjectID: "acme/web", Command: "make"}
		if !meets(rule, request) {
			t.Errorf("%s does not match", action)
		}
		for i, spoil := range []func(*config.Rule){
			func(r *config.Rule) { r.Tools = []string{"Write"} },
			func(r *config.Rule) { r.Keys = []string{"ci"} },
			func(r *config.Rule) { r.Projects = []string{"web"} },
			func(r *config.Rule) { r.Commands = []string{"make all"} },
			func(r *config.Rule) { r.Paths = []string{"/etc/**"} },
		} {
			spoilt := rule
			if spoil(&spoilt); meets(spoilt, request) {
				t.Errorf("%s matches without matcher %d", action, i)
			}
		}
		if request.Tool = "bash"; meets(rule, request) != (action == config.ActionDeny) {
			t.Errorf("%s treats case wrongly", action)
		}
	}
}

func TestGrantBelongsToKeySessionToolAndTime(t *testing.T) {
	call := shellCall("rm x")
	for name, spoil := range map[string]func(*store.Grant, *grants.Call){
		"":           func(*store.Grant, *grants.Call) {},
		"key":        func(g *store.Grant, _ *grants.Call) { g.Key = "other" },
		"session":    func(g *store.Grant, _ *grants.Call) { g.SessionID = "other" },
		"tool":       func(g *store.Grant, _ *grants.Call) { g.Tool = "Write" },
		"expired":    func(g *store.Grant, _ *grants.Call) { g.ExpiresAt = now },
		"future":     func(g *store.Grant, _ *grants.Call) { g.CreatedAt = now.Add(time.Hour) },
		"no session": func(g *store.Grant, c *grants.Call) { g.SessionID, c.SessionID = "", "" },
		"no tool":    func(g *store.Grant, c *grants.Call) { g.Tool, c.Tool = "", "" },
	} {
		grant, call := grantFor(call, config.CoversTool), call
		spoil(&grant, &call)
		if got := judge(nil, call, []store.Grant{grant}, now); (got.Handling == grants.Permit) != (name == "") || (got.Grant != nil) != (name == "") {
			t.Errorf("%q: got %+v", name, got)
		}
	}
}

func TestGrantByCommand(t *testing.T) {
	for _, c := range []struct {
		command            string
		offer, covered, no []string
	}{
		{"git commit -m x", []string{"git commit"}, []string{"git commit --amend", "bash -lc 'git commit'", "ls && git commit"},
			[]string{"git", "git clean", "git commit; rm x", "git commit $(x)", "git commit > x", "./git commit", "sudo git commit", "X=1 git commit", ""}},
		{"git add . && git commit", []string{"git add", "git commit"}, []string{"git commit", "git add x"}, []string{"git rm x"}},
		{"git -C x fetch", []string{"git -C x fetch"}, nil, []string{"git -C x clean", "git fetch"}},
		{"git --version", []string{"git --version"}, nil, []string{"git clean", "git --version clean"}},
		{"mkdir -p a", []string{"mkdir"}, []string{"mkdir b"}, nil},
		{"rm a", []string{"rm a"}, nil, []string{"rm b", "rm a b"}},
		{"sort notes", []string{"sort notes"}, nil, []string{"sort notes -o /etc/hosts"}},
		{"convert a.png b.png", []string{"convert a.png b.png"}, nil, []string{"convert a.png /etc/hosts"}},
		{"sd s/a/b/ x", []string{"sd s/a/b/ x"}, nil, []string{"sd s/a/b/ /etc/hosts"}},
		{"rake db:migrate x", []string{"rake db:migrate x"}, nil, []string{"rake db:migrate x -n", "rake db:drop x", "rake db:migrate db:drop"}},
		{"sudo apt update", []string{"sudo apt update"}, nil, []string{"sudo apt purge x"}},
		{"timeout 5 make", []string{"timeout 5 make"}, nil, []string{"timeout 5 rm x"}},
		{"uv run pytest", []string{"uv run pytest"}, nil, []string{"uv run rm x"}},
		{"python3 a.py 1", []string{"python3 a.py"}, []string{"python3 a.py 2"}, []string{"python3 b.py", "python3 -c x"}},
		{"CI=1 make > out", []string{"CI=1 make > out"}, nil, []string{"CI=1 make", "CI=1 make > other"}},
		{"'git commit'", []string{"'git commit'"}, nil, []string{"git commit"}},
	} {
		grant := grantFor(shellCall(c.command), config.CoversCommand)
		if !slices.Equal(slices.Compact(grant.Commands()), c.offer) {
			t.Errorf("%q offers %q, want %q", c.command, grant.Commands(), c.offer)
		}
		for _, command := range slices.Concat([]string{c.command}, c.covered, c.no) {
			if got := judge(shellRules, shellCall(command), []store.Grant{grant}, now); (got.Line() == 7) == slices.Contains(c.no, command) {
				t.Errorf("a grant for %q takes %q to line %d", c.command, command, got.Line())
			}
		}
	}
}

func TestNoOffer(t *testing.T) {
	for name, spoil := range map[string]func(*grants.Call){
		"no session": func(c *grants.Call) { c.SessionID = "" },
		"no tool":    func(c *grants.Call) { c.Tool = "" },
		"question":   func(c *grants.Call) { c.Kind = wire.KindUserInput },
		"expansion":  func(c *grants.Call) { c.Command = "make $X" },
		"comment":    func(c *grants.Call) { c.Command = "# make" },
		"content":    func(c *grants.Call) { c.Content = "text" },
	} {
		call := shellCall("make")
		if spoil(&call); offer(call, config.CoversCommand) != nil {
			t.Errorf("%s: a grant is offered", name)
		}
	}
}
