package grants_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

func loadRules(t *testing.T, text string) *config.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mayi.toml")
	if err := os.WriteFile(path, []byte("[grants]\ncovers = 'command'\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := config.LoadRules(path)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func inShop(command string) grants.Call {
	return grants.Call{Key: "k", Tier: config.TierWorkspace, Action: store.Action{
		Kind: "command", Tool: "Bash", SessionID: "s", Command: command, Cwd: "/home/me/shop", Root: "/home/me/shop", Home: "/home/me",
	}}
}

const coding = `
[[rules]]
action = "ask"
effects = ["irreversible", "secret", "control"]
except = ["rm -rf generated"]
[[rules]]
action = "read"
effects = ["read", "fetch"]
[[rules]]
action = "allow"
effects = ["edit", "build"]
`

func TestRulesMustCoverEveryEffectOfEveryPart(t *testing.T) {
	settings := loadRules(t, coding)
	for want, commands := range map[grants.Basis][]string{
		grants.ByReadRule:  {"rg x src/*.go | head", "gh pr view 7", "git -C . diff main -- a"},
		grants.ByAllowRule: {"NODE_ENV=test npm test > out.txt", "git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\"", "rm -rf node_modules && npm ci"},
		grants.ByAskRule:   {"git checkout -- .", "ls; git push -f", "cat .env", "rm -rf generated src", "cd a; cd b; cd c; cd ~/.config; cat gh/hosts.yml"},
		grants.ByDefault:   {"go test ./... && git push", "npm run deploy", "cp a ~/notes", "PATH=. ls", "rm -rf generated"},
	} {
		for _, command := range commands {
			if got := verdict(settings, inShop(command), nil, now); got.Basis != want {
				t.Errorf("%s: %s (%s), want %s", command, got.Basis, got.Effects, want)
			}
		}
	}
}

func TestANarrowGrantCoversOnlyWhatWasSeen(t *testing.T) {
	settings := loadRules(t, "")
	for granted, c := range map[string]struct{ covered, not string }{
		"gh pr view 1":                        {"gh pr view 2", "gh pr merge --admin"},
		"npm run lint":                        {"npm run lint", "npm run deploy"},
		"aws s3 ls":                           {"aws s3 ls s3://logs", "aws s3 rm --recursive s3://logs"},
		"docker compose ps":                   {"docker compose ps -a", "docker compose down -v"},
		"git push":                            {"git push origin main", "git push -f"},
		"git push -n":                         {"git push -n", "git push"},
		"git push origin x":                   {"git push origin y", "git push https://other.test/r.git x"},
		"make -n deploy":                      {"make -n deploy", "make deploy"},
		"kubectl apply --dry-run=client -f a": {"kubectl apply --dry-run=client -f a", "kubectl apply -f a"},
		"bash deploy.sh --help":               {"bash deploy.sh --help", "bash deploy.sh"},
		"npm run db -- status":                {"npm run db -- status", "npm run db -- reset"},
		"python manage.py shell -c 1":         {"python manage.py shell -c 1", "python manage.py shell -c 2"},
		"aws s3 cp s3://b/a a":                {"aws s3 cp s3://b/a a", "aws s3 cp a s3://b/a"},
		"gh workflow run ci.yml":              {"gh workflow run ci.yml", "gh workflow run deploy.yml"},
		"gh pr review 1 -c":                   {"gh pr review 1 -c", "gh pr review 1 --approve"},
		"python3 -c 1":                        {"python3 -c 1", "python3 -c 2"},
	} {
		held := []store.Grant{{Scope: *grants.Examine(settings, inShop(granted)).Offer, ExpiresAt: now.Add(1)}}
		if verdict(settings, inShop(c.covered), held, now).Basis != grants.ByGrant || verdict(settings, inShop(c.not), held, now).Ruling != grants.Ask {
			t.Errorf("always to %q must cover %q, and not %q", granted, c.covered, c.not)
		}
	}
}

func TestADenyRuleMatchesAsItWasMeant(t *testing.T) {
	for matcher, commands := range map[string][]string{
		`commands = ["git push --force"]`: {"git push -f", "git push origin +main"},
		`commands = ["git branch -D"]`:    {"git branch --delete --force x"},
		`commands = ["kubectl delete"]`:   {"sudo k3s kubectl delete pod x"},
		`commands = ["git push"]`:         {"pdm run git push"},
		`commands = ["rm -rf"]`:           {"npx cross-env A=1 rm -rf x"},
		`commands = ["mayi approve"]`:     {"mayi-admin approve 1"},
		`commands = ["git push:*"]`:       {"git push"},
		`commands = ["Bash(git push:*)"]`: {"git push"},
		`commands = ["git push –force"]`:  {"git push --force"},
		`paths = [".env "]`:               {"cat .env"},
		`paths = [".env, .ssh"]`:          {"cat .env", "cat ~/.ssh/config"},
		`paths = ['secrets\prod']`:        {"cat secrets/prod/key"},
		`paths = ["C:/Users/me/.aws"]`:    {"cat /c/Users/me/.aws/config"},
		`tools = ["Bash "]`:               {"ls"},
	} {
		settings := loadRules(t, "[[rules]]\naction = 'deny'\n"+matcher)
		for _, command := range commands {
			call := inShop(command)
			call.Tier = config.TierFull
			if got := verdict(settings, call, nil, now); got.Ruling != grants.Refuse {
				t.Errorf("%s lets %q through", matcher, command)
			}
		}
	}
	if got := verdict(loadRules(t, "[[rules]]\naction = 'deny'\ncommands = ['git push']"), inShop("git stash push"), nil, now); got.Ruling == grants.Refuse {
		t.Error("git stash push was taken for git push")
	}
}

func TestAnApprovingRuleIsNotWidened(t *testing.T) {
	settings := loadRules(t, "[[rules]]\naction = 'allow'\ntools = ['Bash ']")
	if verdict(settings, inShop("git push"), nil, now).Ruling != grants.Ask || len(settings.Warnings()) != 1 {
		t.Errorf("the warnings are %q", settings.Warnings())
	}
}

func TestPowerShellMeetsRulesAndGetsNoWideGrant(t *testing.T) {
	settings := loadRules(t, "[[rules]]\naction = 'deny'\ncommands = ['git push --force']")
	settings.Grants.Covers = config.CoversTool
	in := func(command string) grants.Call {
		call := inShop(command)
		call.Tool = "PowerShell"
		return call
	}
	held := []store.Grant{{Scope: *grants.Examine(settings, in("Get-ChildItem")).Offer, ExpiresAt: now.Add(1)}}
	for command, want := range map[string]grants.Ruling{"Get-ChildItem": grants.Permit, "mayi uninstall claude": grants.Ask, "cd x; git push --force": grants.Refuse} {
		if got := verdict(settings, in(command), held, now); got.Ruling != want {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestArgumentsTellASelectFromADelete(t *testing.T) {
	settings := loadRules(t, "[[rules]]\naction = 'allow'\ntools = ['mcp__db__query']\narguments = { sql = '(?i)select [^;]*' }")
	for arguments, want := range map[string]grants.Ruling{
		`{"sql":"SELECT 1"}`: grants.Permit, `{"sql":"DELETE FROM t"}`: grants.Ask, `{"sql":"select 1; delete from t"}`: grants.Ask,
		`{"sql":"select 1","SQL":"delete from t"}`: grants.Ask, `{}`: grants.Ask, ``: grants.Ask,
	} {
		call := grants.Call{Tier: config.TierWorkspace, Action: store.Action{Tool: "mcp__db__query", Arguments: json.RawMessage(arguments)}}
		if got := verdict(settings, call, nil, now); got.Ruling != want {
			t.Errorf("%s: %+v", arguments, got)
		}
	}
}

func TestAHiddenRuleIsWarnedOf(t *testing.T) {
	const two = "[[rules]]\naction = 'ask'\ncommands = ['terraform apply']\napprovers = ['a@example.com', 'b@example.com']\nquorum = 2\n"
	if warnings := grants.Warnings(loadRules(t, coding+two)); len(warnings) != 1 || !strings.Contains(warnings[0], "rules[3] can never apply") {
		t.Errorf("below the preset: %q", warnings)
	}
	if warnings := grants.Warnings(loadRules(t, two+coding)); len(warnings) > 0 {
		t.Errorf("above the preset: %q", warnings)
	}
}

func TestIsSecretFile(t *testing.T) {
	for path, want := range map[string]bool{
		".env": true, "/srv/shop/config/.env.local": true, "/home/me/.config/sops/age.txt": true, "/home/me/Desktop/passwords.txt": true,
		".env.example": false, "docs/passwords.md": false, "/home/me/notes.txt": false,
	} {
		if grants.IsSecretFile(path, "/home/me/shop", "/home/me") != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
