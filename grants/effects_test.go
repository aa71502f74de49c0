package grants_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

func loadRules(t *testing.T, text string) *config.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mayi.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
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
		grants.ByReadRule:  {"rg x src/*.go | head", "gh pr view 7", "gcloud run deploy --help; aws s3 rm help; gh discussion comment --help; gh pr -h", "git -C . diff main -- a"},
		grants.ByAllowRule: {"NODE_ENV=test npm test > out.txt", "git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\"", "rm -rf node_modules && npm ci", "npx rimraf dist"},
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
		"git push":                            {"git push", "git push -f"},
		"git push -n":                         {"git push -n", "git push"},
		"git push origin x":                   {"git push -u origin x", "git push https://other.test/r.git x"},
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
		if verdict(settings, inShop(c.covered), held, now).Basis != grants.ByGrant || verdict(settings, inShop(c.not), held, now).Handling != grants.Ask {
			t.Errorf("always to %q must cover %q, and not %q", granted, c.covered, c.not)
		}
	}
}

func TestAlwaysCoversWhatThePersonWouldTakeItToCover(t *testing.T) {
	settings := loadRules(t, coding)
	on := func(branch, command string) grants.Call {
		call := inShop(command)
		call.Branch = branch
		return call
	}
	for granted, c := range map[string]struct{ covered, not []string }{
		"git push origin deps": {
			[]string{"git push -qu origin deps", "git commit -am x && git push origin HEAD", "git push origin HEAD:refs/heads/deps"},
			[]string{"git push origin HEAD:main", "git push origin main", "git push upstream deps", "git push origin deps main", "git push --tags origin deps", "git push --all origin",
				"git push", "git checkout main && git push origin HEAD", "git push origin $(git branch --show-current)", "cd vendor/lib && git push origin deps", "git push --no-verify origin deps"},
		},
		"git push":             {[]string{"git add . && git push -q"}, []string{"git push origin main", "git switch main; git push", "for i in 1 2; do git push; git switch main; done", "git -C sub push"}},
		"git push origin 1234": {nil, []string{"git push origin 5678", "git push origin"}},
		"npm run db:push":      {[]string{"npm run db:push | tail"}, []string{"npm run db:push -- --accept-data-loss", "NODE_ENV=production npm run db:push"}},
		"python seed.py": {
			[]string{"python seed.py 20", "python seed.py data/a.csv"},
			[]string{"python seed.py --reset", "python seed.py reset", "python seed.py db.example.com", "python seed.py postgres://db/a", "python seed.py 'drop table a'",
				"python seed.py conf/prod.yml", "python seed.py ~/a.csv", "python seed.py $X", "python seed.py <<< y", "yes | python seed.py", "python -X dev seed.py"},
		},
		"bin/rails db:seed": {nil, []string{"RAILS_ENV=production bin/rails db:seed", "env RAILS_ENV=qa bin/rails db:seed", "export RAILS_ENV=qa; bin/rails db:seed",
			"RAILS_ENV=qa; export RAILS_ENV; bin/rails db:seed", "RAILS_ENV=qa bash -c 'bin/rails db:seed'", "bin/rails db:seed VERSION=0"}},
		"RAILS_ENV=test bin/rails db:reset":         {[]string{"export RAILS_ENV=test; bin/rails db:reset"}, []string{"bin/rails db:reset"}},
		"search 'how a cart is priced' src/a.go":    {[]string{"search 'where orders are stored' b.go"}, []string{"search 'drop the table orders'", "search 'ls a; ls b'", "search all", "search -f a.go"}},
		"cargo run -- 1":                            {[]string{"cargo run -- 2"}, []string{"cargo run -- reset", "cargo run --bin other -- 1"}},
		"python -c 1":                               {nil, []string{"APP_ENV=qa python -c 1"}},
		"uv run tool sync --env dev --n=3":          {[]string{"uv run tool sync --env dev --n=4"}, []string{"uv run tool sync --env qa --n=3", "uv run tool sync", "uv run --python=3 tool sync --env dev --n=3"}},
		"gh pr comment 1 --body a":                  {[]string{"gh pr comment 2 -b 'b c'"}, []string{"gh pr comment 1 -R other/repo --body a", "GH_REPO=other/repo gh pr comment 1 --body a"}},
		"kubectl apply -f a.yml":                    {nil, []string{"kubectl --context b apply -f a.yml", "kubectl apply -f b.yml", "cd b && kubectl apply -f a.yml"}},
		"kubectl scale deploy/a --replicas=3":       {nil, []string{"kubectl scale deploy/a --replicas=1"}},
		"helm rollback a 3":                         {nil, []string{"helm rollback a 1", "helm rollback a"}},
		"python manage.py migrate shop 0005":        {nil, []string{"python manage.py migrate shop 0001"}},
		"./clean.sh dist/":                          {nil, []string{"./clean.sh src/", "./clean.sh"}},
		"./load --config dev.yml --port=5433 a.csv": {[]string{"./load --config dev.yml --port=5433 b.csv"}, []string{"./load --config qa.yml --port=5433 a.csv", "./load --config dev.yml --port=5432 a.csv"}},
		"./load --force=0":                          {nil, []string{"./load --force=1"}},
		"./load --limit 10":                         {[]string{"./load --limit 20"}, []string{"./load --limit 0"}},
		"deno run a.ts":                             {[]string{"deno run a.ts b.csv"}, []string{"deno run b.ts"}},
		"pnpm vite-node a.ts":                       {nil, []string{"pnpm vite-node b.ts"}},
		"docker compose exec web python a.py":       {nil, []string{"docker compose exec web python b.py"}},
		"eksctl create cluster -f a.yml":            {nil, []string{"eksctl create cluster -f b.yml"}},
		"console 'puts User.where(a: 1).count'":     {nil, []string{"console 'User.where(a: 1, b: 2).first.lock!'"}},
		"fly ssh console -C 'du app data'":          {nil, []string{"fly ssh console -C 'sudo reboot now'"}},
		"bq query 'select a from t'":                {nil, []string{"bq query 'merge into t using s on id when matched then do nothing'", "bq query 'revoke all on t from ci'"}},
		"gh issue edit 4 --add-label bug":           {[]string{"gh issue edit 5 --add-label bug"}, []string{"gh issue edit 4 --add-label bug --body ''"}},
		"gh pr edit 4 --title a":                    {[]string{"gh pr edit 5 -t b"}, []string{"gh pr edit 4 --body b"}},
		"npx zx a.mjs":                              {nil, []string{"npx zx b.mjs"}},
		"docker compose -f dev.yml up":              {nil, []string{"docker compose -f server.yml up"}},
		"docker push a":                             {nil, []string{"docker push b"}},
		"npm i left-pad":                            {[]string{"npm i -D vitest @types/node"}, []string{"npm i -g a", "npm i someone/fork", "npm i ../a.tgz", "npm i https://example.com/a.tgz"}},
	} {
		held := []store.Grant{{Scope: *grants.Examine(settings, on("deps", granted)).Offer, ExpiresAt: now.Add(1)}}
		for _, command := range slices.Concat([]string{granted}, c.covered, c.not) {
			if got := verdict(settings, on("deps", command), held, now); (got.Basis == grants.ByGrant) == slices.Contains(c.not, command) {
				t.Errorf("always to %q covers %q, and takes %q to %s", granted, held[0].Commands(), command, got.Basis)
			}
		}
		if granted == "git push" && verdict(settings, on("main", granted), held, now).Basis == grants.ByGrant {
			t.Error("a push from one branch covers that from another")
		}
	}
}

func TestAGrantWithoutAFormCoversWhatItsMailSaid(t *testing.T) {
	scope := store.Scope{Key: "k", SessionID: "s", Tool: "Bash", Reach: []store.Reach{{Kind: store.ReachCommand, Command: "git push", Effects: []string{"publish"}}}}
	for command, want := range map[string]grants.Basis{"git push origin a": grants.ByGrant, "git push -f": grants.ByAskRule, "docker push a": grants.ByDefault} {
		if got := verdict(loadRules(t, coding), inShop(command), []store.Grant{{Scope: scope, ExpiresAt: now.Add(1)}}, now); got.Basis != want {
			t.Errorf("%s: %s", command, got.Basis)
		}
	}
}

func TestADenyRuleMatchesAsItWasMeant(t *testing.T) {
	for matcher, commands := range map[string][]string{
		`commands = ["git push --force"]`: {"git push -f", "git push origin +main"},
		`commands = ["git branch -D"]`:    {"git branch --delete --force x"},
		`commands = ["kubectl delete"]`:   {"sudo k3s kubectl delete pod x"},
		`commands = ["git push"]`:         {"pdm run git push", "poetry shell <<< 'git push'", "docker container attach x <<< 'git push'", "kubectl attach -i x <<< 'git push'", "npm run shell <<< 'git push'"},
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
			if got := verdict(settings, call, nil, now); got.Handling != grants.Refuse {
				t.Errorf("%s lets %q through", matcher, command)
			}
		}
	}
	if got := verdict(loadRules(t, "[[rules]]\naction = 'deny'\ncommands = ['git push']"), inShop("git stash push"), nil, now); got.Handling == grants.Refuse {
		t.Error("git stash push was taken for git push")
	}
}

func TestAnApprovingRuleIsNotWidened(t *testing.T) {
	settings := loadRules(t, "[[rules]]\naction = 'allow'\ntools = ['Bash ']")
	if verdict(settings, inShop("git push"), nil, now).Handling != grants.Ask || len(settings.Warnings()) != 1 {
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
	for command, want := range map[string]grants.Handling{"Get-ChildItem": grants.Permit, "mayi uninstall claude": grants.Ask, "cd x; git push --force": grants.Refuse} {
		if got := verdict(settings, in(command), held, now); got.Handling != want {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestArgumentsTellASelectFromADelete(t *testing.T) {
	settings := loadRules(t, "[[rules]]\naction = 'allow'\ntools = ['mcp__db__query']\narguments = { sql = '(?i)select [^;]*' }")
	for arguments, want := range map[string]grants.Handling{
		`{"sql":"SELECT 1"}`: grants.Permit, `{"sql":"DELETE FROM t"}`: grants.Ask, `{"sql":"select 1; delete from t"}`: grants.Ask,
		`{"sql":"select 1","SQL":"delete from t"}`: grants.Ask, `{}`: grants.Ask, ``: grants.Ask,
	} {
		call := grants.Call{Tier: config.TierWorkspace, Action: store.Action{Tool: "mcp__db__query", Arguments: json.RawMessage(arguments)}}
		if got := verdict(settings, call, nil, now); got.Handling != want {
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
		"/home/me/.bundle/config": true, "/home/me/.yarnrc.yml": true, "/home/me/.dbt/profiles.yml": true, ".kamal/secrets": true,
		"/home/me/.gitconfig": false, "/home/me/.cargo/config.toml": false, "/home/me/.claude/skills/a/b.json": false,
		".env.example": false, "docs/passwords.md": false, "/home/me/notes.txt": false,
	} {
		if grants.IsSecretFile(path, "/home/me/shop", "/home/me") != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestASweptUpSecretIsRefusedWithoutMail(t *testing.T) {
	for command, want := range map[string]grants.Basis{"grep -r PASS .": grants.ByExposure, "grep -r PASS . && git push": grants.ByAskRule} {
		call := inShop(command)
		call.Exposes = []string{"/home/me/shop/.env"}
		if got := verdict(loadRules(t, coding), call, nil, now); got.Basis != want || got.Handling == grants.Permit {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestARulesPathsDoNotCoverWhereALinkLeadsOut(t *testing.T) {
	settings := loadRules(t, `
[[rules]]
action = "allow"
paths = ["src/**"]
[[rules]]
action = "allow"
commands = ["touch"]
paths = ["src/**"]`)
	for _, real := range []string{"/home/me/shop", "/data/shop"} { // the project itself may be a link
		links := []wire.Link{{Path: real + "/src/out", Target: "/etc"}, {Path: real + "/src/up", Target: real + "/bin"}, {Path: real + "/src/in", Target: real + "/src/lib"}}
		if real != "/home/me/shop" {
			links = append(links, wire.Link{Path: "/home/me/shop", Target: real})
		}
		for name, want := range map[string]grants.Handling{"src/a": grants.Permit, "src/in/a": grants.Permit, "src/out/motd": grants.Ask, "src/up/a": grants.Ask, "src/out/../a": grants.Ask} {
			touch, write := inShop("touch "+name), inShop("")
			write.Kind, write.Tool, write.Paths = wire.KindFileChange, "Write", []string{name}
			for _, call := range []grants.Call{touch, write} {
				if call.Links = links; grants.Examine(settings, call).Handling != want {
					t.Errorf("%s of %s in %s: want %v", call.Tool, name, real, want)
				}
			}
		}
	}
}
