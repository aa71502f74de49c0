//go:build unix

package facts

import (
	"context"
	"fmt"
	"testing"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/wire"
)

func TestAScript(t *testing.T) {
	check(t, map[string]example{"of the project": {`mkdir scripts; echo KEY=topsecret > .env; ln -s ../.env scripts/settings.sh; mkfifo scripts/pipe.sh; printf '\177ELF\0' > tool
		printf '#!/bin/sh\necho start\npsql -c "drop table orders"\n./scripts/more.sh\n' > scripts/deploy.sh; echo 'sh scripts/deploy.sh; git push' > scripts/more.sh
		printf 'cd "$(dirname "$0")/.."\npsql "$DB" <<SQL\nDROP TABLE a;\nSQL\nsh scripts/more.sh\n' > scripts/up.sh
		echo 'TOP="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." >/dev/null 2>&1 && pwd)"; python "$TOP/seed.py"' > scripts/top.sh
		echo 'print(1)' > seed.py; echo 'print(2)' > manage; echo 1 > pre.js; echo 2 > main.js; echo 'drop table users;' > wipe.sql; seq 9000 | sed 's/^/echo /' > long.sh; echo 'npm publish' >> long.sh`, map[string][]string{
		"./scripts/deploy.sh": {
			`!script_grave(scripts/deploy.sh) 1 irreversible {psql -c "drop table orders"}`, `script(scripts/deploy.sh) irreversible run {#!/bin/sh|echo start|psql -c "drop table orders"|`,
			"!script_grave(scripts/more.sh) 1 publish {git push}",
			"push_branch(main)", "adds 0 [irreversible publish]",
		},
		"cd scripts && bash -e deploy.sh prod":     {"script(scripts/deploy.sh)"},
		"uv run python -u seed.py --reset":         {"script(seed.py) {print(1)}", "-adds"},
		"python3 manage seed.py":                   {"script(manage) {print(2)}", "-seed.py"},
		"node -r ./pre.js main.js":                 {"script(pre.js)", "script(main.js)"},
		"node main pre.js":                         {"-pre.js"},
		"cat scripts/more.sh | sh":                 {"script(scripts/more.sh)"},
		"cat wipe.sql | psql shop":                 {"script(wipe.sql)"},
		"cd / && bash ~/shop/scripts/up.sh":        {`/up.sh) 1 irreversible {psql "$DB"}`, "script(scripts/more.sh)"},
		"bash scripts/top.sh":                      {"script(seed.py)"},
		"psql shop -f wipe.sql":                    {"!script_grave(wipe.sql) 1 irreversible", "{drop table users;}"},
		"mysql shop < wipe.sql":                    {"script(wipe.sql)"},
		"sh long.sh":                               {"!script_grave(long.sh) 1 irreversible publish {npm publish}", "…}"},
		"source .env; sh scripts/settings.sh":      {"not_read(.env)", "not_read(scripts/settings.sh)", "-topsecret"},
		"sh scripts/pipe.sh; ./tool":               {"not_text(scripts/pipe.sh)", "not_text(tool)"},
		"./missing.sh":                             {"not_established(./missing.sh)"},
		"echo 'rm -r ~' > seed.py; python seed.py": {"!earlier_part(> seed.py)"},
		"chmod +x long.sh && ./long.sh":            {"-earlier_part"},
		"terraform apply plan; /usr/bin/env ls":    {"-("},
	}}})
}

const tasks = `mkdir -p src packages/web lib bin site/css data; printf 'lib\nsite/css\n/bin/\ndata\n' >> .gitignore
cat > package.json <<'END'
{"scripts": {"test": "npm publish", "lint": "eslint .", "prerelease": "npm run lint", "release": "git push --force", "build": "rm -rf dist && tsc",
 "lint.js": "npm publish", "compile": "rm -rf lib/* es site/css && rimraf bin", "compile:site": "rm -rf site", "compile:data": "rm -rf data",
 "check": "npm run release", "postformat": "git reset --hard", "format": "prettier -w ."}}
END
echo '{"name": "@shop/web", "scripts": {"test": "vitest", "build": "rm -rf ~"}}' > packages/web/package.json
cat > Makefile <<'END'
OUT ?= dist
REMOTE = origin
.PHONY: all
all: build
build: ## Compile
	@rm -rf $(OUT)
	cd src && \
	  cc -o $@ main.c

ifdef CI
  CACHE = src
endif
fmt:
	rm -rf $(CACHE)
check:
	pytest $(ARGS)
	rm -rf $(TMP)
test: build
ifdef CI
	-git push $(REMOTE) +main
endif
END
cat > justfile <<'END'
target := "origin"
lint:
    ruff check
test:
    npm publish
ship env="prod": lint
    git push {{target}} main
END
cat > Taskfile.yml <<'END'
version: '3'
vars: {OUT: dist}
tasks:
  build: {cmds: ["rm -rf {{.OUT}}", {task: lint}]}
  check:
    vars: {OUT: {sh: pwd}}
    cmd: rm -rf {{.OUT}}
  lint: ruff check
  test:
    deps: [lint]
    cmds:
    - go test ./...
    - cmd: "docker push shop"
END
printf '[tasks.test]\nrun = ["cargo test", "cargo publish"]\n' > mise.toml
printf '[tool.pdm.scripts]\ntest = "pytest"\npost_test = {cmd = ["git", "push"]}\n[tool.hatch.envs.default.scripts]\ntest = ["git push"]\n' > pyproject.toml
printf '{"tasks": {"test": "git push", /* a comment */}}' > deno.jsonc
printf 'task :lint do\n  sh "rubocop"\nend\ntask test: :lint do\n  sh "git push #{remote}"\nend\n' > Rakefile
`

func TestATask(t *testing.T) {
	check(t, map[string]example{"of the project": {tasks, map[string][]string{
		"npm run release": {
			"task(prerelease (package.json))", "task(lint (package.json)) build {eslint .}", "task(release (package.json)) irreversible publish {git push --force}",
			"push_branch(main) default_branch up_to_date forced", "adds 0 [irreversible publish]",
		},
		"cd src && yarn release":           {"task(release (package.json))"},
		"npm run absent":                   {"not_established"},
		"npm outdated":                     {"-("},
		"pnpm --filter @shop/web test":     {"task(test (packages/web/package.json)) build {vitest}", "-publish"},
		"yarn workspace @shop/web test":    {"{vitest}", "-publish"},
		"make":                             {"task(build (Makefile))", "task(all (Makefile))", "-grave"},
		"make -j 4 test":                   {"task(build (Makefile))", "!script_grave(test (Makefile)) 1 irreversible publish {git push origin +main}"},
		"just ship prod":                   {"task(lint (justfile))", "{git push origin main}"},
		"task test":                        {"task(lint (Taskfile.yml))", "publish {docker push shop}"},
		"just ship test":                   {"-npm publish"},
		"task build":                       {"task(lint (Taskfile.yml))", "-grave"},
		"bundle exec rake test":            {"task(lint (Rakefile))", "script_grave(test (Rakefile))"},
		"pdm run pytest; composer install": {"-("},
		"mise run test":                    {"publish {cargo publish}"},
	}}})
}

func TestWhatWouldPassByItsNameIsAskedForItsText(t *testing.T) {
	t.Parallel()
	s := newShop(t, tasks+"echo git push > ship.sh; git clone -q ../origin.git ../forced; git -C ../forced config remote.origin.mirror true")
	for command, want := range map[string]string{
		"ls && npm test":                "[{6 [irreversible publish] false}]",
		"bash -lc 'cd src && npm t'":    "[{20 [irreversible publish] false}]",
		"npm run format":                "[{0 [irreversible] false}]",
		"npm -w packages/web run build": "[{0 [irreversible] false}]",
		"npm run lint.js":               "[{0 [irreversible publish] false}]",
		"node --run test":               "[{0 [irreversible publish] false}]",
		"just lint test":                "[{0 [irreversible publish] false}]",
		"sh ship.sh":                    "[{0 [publish] true}]",
		"pnpm -r build":                 "[{0 [irreversible] false}]",
		"npx turbo run build":           "[{0 [irreversible] false}]",
		"pdm run test":                  "[{0 [publish] false}]",
		"hatch run test":                "[{0 [publish] false}]",
		"deno task test":                "[{0 [publish] false}]",
		"task build":                    "[]",
		"task check":                    "[{0 [irreversible] false}]",
		"npm run compile":               "[]",                         // ignored, or not there
		"npm run compile:site":          "[{0 [irreversible] false}]", // not ignored
		"npm run compile:data":          "[{0 [irreversible] false}]", // ignored, but no build's
		"make test":                     "[{0 [irreversible publish] false}]",
		"task test":                     "[{0 [publish] false}]",
		"git -C ../forced push":         "[{0 [irreversible] false}]",
		"npm run lint && npm run build": "[]",
		"npm run check":                 "[]", // only its own text is read
		"make fmt":                      "[{0 [irreversible] false}]",
		"make check":                    "[]",
		"make check TMP=src":            "[{0 [irreversible] false}]",
		"make build; just lint":         "[]",
		"git push":                      "[]",
	} {
		if got := fmt.Sprint(HiddenEffects(t.Context(), s.request(command))); got != want {
			t.Errorf("%s adds %s, want %s", command, got, want)
		}
	}
}

func TestAPost(t *testing.T) {
	check(t, map[string]example{"to a forge": {`echo 'Fixes the <b>rate</b>' > 'my notes.md'; echo Notes > notes.md; echo KEY=topsecret > .env`, map[string][]string{
		`gh pr create --title 'Fix tax' --body-file 'my notes.md'`:    {"post_title(Fix tax)", "post_text(my notes.md) {Fixes the <b>rate</b>}"},
		"gh pr comment 1 -b \"$(cat <<'END'\nOne\nTwo\nEND\n)\"":      {"post_text {One|Two}"},
		"gh issue create -t x -F - <<'END'\nFrom input\nEND":          {"post_text {From input}"},
		`gh pr edit 1 --body "$(cat notes.md)"`:                       {"post_text(notes.md) {Notes}"},
		`gh release create v1 --notes-file=notes.md --generate-notes`: {"post_text(notes.md) {Notes}", "post_generated"},
		`gh pr new -tTitle -Fnotes.md`:                                {"post_title(Title)", "post_text(notes.md)"},
		`gh pr create -b "$TEXT" -l "$(cat notes.md)"`:                {"not_established", "-post_text"},
		`gh gist create -d About notes.md`:                            {"post_text(notes.md)", "-not_established"},
		`gh pr review 1 -c -b Fine`:                                   {"post_text {Fine}", "-{-b}"},
		`glab mr create -t Title -d Text`:                             {"post_title(Title)", "post_text {Text}"},
		`gh api repos/a/b/issues/1/comments -F body=@notes.md`:        {"post_text(notes.md)"},
		`gh pr create -F .env`:                                        {"!not_read(.env)", "-topsecret"},
		`gh pr create -t x -b "$(git log)"`:                           {"post_title(x)", "not_established"},
	}}})
}

func TestWhatWouldBeLost(t *testing.T) {
	check(t, map[string]example{"in a work tree": {`save src/kept.py Kept; git push -q; save src/edited.py Unpushed 1; save src/staged.py Staged 1; git branch old; git branch merged origin/main
		git checkout -qb wip; save w.txt Wip; git checkout -q main
		echo 22 >> src/edited.py; echo 333 >> src/staged.py; git add src/staged.py
		mkdir -p src/new node_modules/a ../loose; echo 4444 > 'src/new/草 稿.txt'; echo 1 > top.txt; echo 55555 > src/x.log; echo 1 > node_modules/a/i.js
		echo 1 > ../loose/a; echo 1 > ../loose/.b; ln -s ../loose link`, map[string][]string{
		"rm -rf src": {
			"!loses_changed 2 11B {src/edited.py  5 B|src/staged.py  6 B}", "!loses_untracked 1 5B {src/new/草 稿.txt  5 B}", "\nloses_ignored 1 6B {src/x.log  6 B}", "-kept.py",
		},
		"rm src/kept.py absent":          {"loses_nothing"},
		"cd src && rm *.py":              {"loses_changed 2", "-untracked"},
		"rm -rf node_modules/a":          {"loses_ignored 1", "-!"},
		"rm -r ../loose":                 {"!loses_files 2"},
		"rm ../loose/*":                  {"!loses_files 1"},
		"rm link":                        {"loses_untracked 1", "-loses_files"},
		"rm -r link/":                    {"loses_files 2"},
		"rm -rf .git":                    {"!loses_repository(.git)"},
		"git rm -rf .":                   {"loses_changed 2", "-repository", "-untracked"},
		"rm -rf ../shop":                 {"!loses_repository(.git)", "loses_changed 2"},
		"rm -rf $DIR":                    {"not_established"},
		"find . -name '*.txt' -delete":   {"may_remove_less", "loses_untracked 2"},
		"git reset --hard":               {"loses_changed 2", "-untracked", "-leaves"},
		"git reset --hard origin/main":   {"loses_changed 2", "-leaves"},
		"git restore .":                  {"loses_changed 1 5B {src/edited.py"},
		"git checkout -- src":            {"loses_changed 1 "},
		"git checkout HEAD -- src":       {"loses_changed 2 "},
		"git restore tax.py":             {"loses_nothing"},
		"git clean -f":                   {"loses_untracked 2", "-草", "-ignored"},
		"git -C src clean -fd":           {"loses_untracked 1 5B"},
		"git clean -fdx":                 {"loses_untracked 3", "loses_ignored 2"},
		"git clean -fdX":                 {"-untracked", "loses_ignored 2"},
		"git clean -fdX -e top.txt":      {"loses_untracked 1 2B {top.txt"},
		"git clean -fd --no-dry-run":     {"not_established"},
		"shred -n 3 top.txt":             {"loses_untracked 1"},
		"git ls-files -o | xargs rm":     {"may_remove_less"},
		"git checkout -B wip main":       {"!leaves_commits 1 {Wip}", "-loses_changed"},
		"git -C . switch -C wip":         {"!leaves_commits 1 {Wip}", "-loses_changed"},
		"git branch -f wip origin/main":  {"!leaves_commits 1 {Wip}"},
		"git checkout -f wip":            {"loses_changed 2", "-leaves"},
		"git stash -u && git stash drop": {"not_established", "-nothing"},
		"git branch -D wip":              {"!leaves_commits 1 {Wip}"},
		"git branch -D merged":           {"loses_nothing"},
		"git stash && git reset --hard":  {"!earlier_part(git stash)"},
	}}, "though git status is silent": {`save local.py Local; save stuff/a.txt Stuff; git checkout -qb other; save new.txt New; git checkout -q main
		git update-index --assume-unchanged local.py; git update-index --skip-worktree tax.py; echo 1 | tee -a local.py tax.py stuff/a.txt > new.txt`, map[string][]string{
		"rm -f local.py tax.py":         {"loses_changed 2"},
		"git reset --hard other":        {"loses_untracked 1 2B {new.txt"},
		"git checkout other -- new.txt": {"loses_untracked 1", "-changed"},
		"git restore -s other new.txt":  {"loses_untracked 1", "-changed"},
		"git checkout stuff":            {"loses_changed 1"},
	}}, "in stashes": {"for n in one two; do echo $n > tax.py; git stash push -qm $n; done", map[string][]string{
		"git stash drop":             {"!loses_stashes 1 {stash@{0}: On main: two}"},
		"git stash drop 'stash@{1}'": {"!loses_stashes 1 {stash@{1}: On main: one}"},
		"git stash clear":            {"!loses_stashes 2"},
	}}, "by a reset": {"save a.txt Unpushed", map[string][]string{"git reset --hard HEAD~": {"!leaves_commits 1 {Unpushed}", "-nothing"}}}})
}

func TestAReport(t *testing.T) {
	t.Parallel()
	s := newShop(t, "git pack-refs --all")
	since, report := origin.GitOf(s.dir).Head(), s.request("")
	report.Kind = wire.KindReport
	facts := func(since string) Found { return ofReport(t.Context(), report, since, recheckWithin) }
	s.want(shown(facts(since)), "on_branch(main)", "no_new_commits", "all_committed")

	s.sh(onDeps + "save config.py Connect '" + password + "'; echo draft >> tax.py; echo new > new.txt")
	found := facts(since)
	s.want(shown(found), "on_branch(deps)", "new_commits 3 {Connect|Explain it|Change the rate}", "files_changed 3", "uncommitted 2 { M tax.py|?? new.txt}", "!adds_credential(config.py)")
	s.want(Patch(t.Context(), found.AddTo(report)).Text, "+RATE = 0.02", "+draft", "+new", "-    start")
	s.want(shown(facts(origin.NoCommit)), "new_commits 4")
	s.want(shown(facts("")), "uncommitted 2", "-new_commits")
	s.want(shown(facts("1111111111111111111111111111111111111111")), "uncommitted 2", "changes_not_established")

	report.Root = s.home
	s.want(shown(facts(since)), "-_")
}

func TestTheLastCheck(t *testing.T) {
	for want, all := range map[string][]ranCommand{
		"check_passed(go test ./...)\n": {
			{command: "make test", ended: true, result: Failed}, {command: "/bin/bash -lc 'go test ./... 2>&1'", ended: true, result: Passed},
			{command: "npm ci", ended: true, result: Passed}, {command: "ls", ended: true, result: Failed}, {command: "make refused"},
		},
		"!check_failed(cd web && npm test)\n":  {{command: "cd web && npm test", ended: true, result: Failed}},
		"check_unknown(pytest -q)\n":           {{command: "pytest -q | tail", ended: true, result: Passed}},
		"check_unknown(cargo build --tests)\n": {{command: "cargo build --tests || true", ended: true, result: Passed}},
		"check_unknown(make)\n":                {{command: "make", ended: true}},
		"":                                     {{command: "git status", ended: true, result: Passed}},
	} {
		var commands Commands
		for i, ran := range all {
			if commands.Began(fmt.Sprint(i), ran.command); ran.ended {
				commands.Ended(fmt.Sprint(i), ran.result)
			}
		}
		if got := shown(Found{facts: commands.AddLastCheck(wire.Request{Cwd: "/srv/shop"}).Facts}); got != want {
			t.Errorf("%v: %s", all, got)
		}
	}
}

func TestWithoutTimeNothingIsClaimed(t *testing.T) {
	t.Parallel()
	s := newShop(t, onDeps)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	found := Gather(ended, s.request("git push origin deps; rm -r tax.py"))
	s.want(shown(found), "not_established(git push origin deps)", "not_established(rm -r tax.py)", "-nothing")
	if _, holds := found.Recheck(t.Context(), s.request("git push origin deps")); !holds {
		t.Error("a yes that was given without facts does not stand")
	}
}
