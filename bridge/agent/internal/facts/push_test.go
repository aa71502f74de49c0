//go:build unix

package facts

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
)

const (
	onDeps = `git checkout -qb deps; echo 'RATE = 0.02' > tax.py; git commit -qam 'Change the rate'; save '文档/税 率.md' 'Explain it'
`
	// faraway is never dialled.
	faraway = `git remote set-head origin main; git remote set-url origin https://ci:hunter2@git.invalid/shop.git
`
	rewritten = onDeps + `git push -qu origin deps; git reset -q --hard HEAD~; save b.txt 'Do it otherwise'
`
	password = `DB_PASSWORD = "xK9vQ2mZr7Lp4w"`
)

func TestAPush(t *testing.T) {
	newBranch := []string{"push_branch(deps) new\n", "commits(deps) 2 {Explain it|Change the rate}", "files_changed 2 lines 2/1 {tax.py  +1 −1|文档/税 率.md  +1 −0}", "-!", "-irreversible"}
	check(t, map[string]example{
		"of a new branch": {onDeps + "git tag v1; git tag -am old v0 main; git worktree add -q ../tree -b other; mkdir sub", map[string][]string{
			"git push -u origin deps":                            append(newBranch, "push_to(../origin.git)\n", "-no_upstream"),
			"git push origin HEAD":                               newBranch,
			"cd sub; timeout 60 git push origin deps":            newBranch,
			"bash -lc 'cd .. && git -C shop push'":               append(newBranch, "no_upstream(deps)"),
			"git -c push.default=current push":                   append(newBranch, "-no_upstream"),
			"git -C ../tree push origin HEAD":                    {"push_branch(other) new", "commits(other) 2"},
			"git push origin HEAD:main":                          {"!push_branch(main) default_branch\n", "commits(main) 2", "-loses"},
			"git push origin HEAD~:refs/heads/part main":         {"push_branch(part) new", "commits(part) 1 {Change the rate}", "push_branch(main) default_branch up_to_date"},
			"git push origin tag v1":                             {"push_tag(v1) new", "commits(v1) 2"},
			"git push --tags origin deps":                        {"commits(deps) 2", "push_tag(v0) new", "push_tag(v1) new", "-commits(v"},
			"git push --all":                                     {"push_branch(deps)", "push_branch(other)", "push_branch(main)"},
			"git push -n origin deps":                            {"dry_run", "-adds"},
			"git push origin $BRANCH":                            {"not_established(git push origin $BRANCH)"},
			`git push -u origin "$(git branch --show-current)"`:  newBranch,
			"git push origin $(git rev-parse --abbrev-ref HEAD)": newBranch,
			"git push origin $(git describe)":                    {"not_established"},
			"git push origin nothing":                            {"not_established"},
			"GIT_DIR=../x git push":                              {"not_established"},
			"git push ssh://git.invalid/x deps":                  {"push_to(ssh://git.invalid/x)", "perhaps_new", "commits(deps) 3"},
		}},
		"to another host": {onDeps + faraway + "git tag v1; git config url.ssh://mirror.invalid/.pushInsteadOf gh:", map[string][]string{
			"git push -u origin deps":    append(newBranch, "push_to(https://git.invalid/shop.git)", "-hunter2"),
			"git push -f origin @:main":  {"default_branch forced_unseen", "-loses", "irreversible"},
			"git push origin v1":         {"push_tag(v1) perhaps_new"},
			"git push gh:other/x.git v1": {"push_to(ssh://mirror.invalid/other/x.git)"},
		}},
		"that loses commits": {rewritten + "git config alias.pf 'push --force'; git config alias.out '!git push origin +deps'", map[string][]string{
			"git push --force-with-lease":                        {"!loses_commits(deps) 1 {Explain it}", "commits(deps) 1 {Do it otherwise}", "files_changed 1 lines 1/0 {b.txt", "adds 0 [irreversible publish]"},
			"git push origin +deps main":                         {"push_branch(deps) forced", "!loses_commits(deps)", "default_branch up_to_date\n"},
			"git push":                                           {"push_branch(deps) rejected", "-loses", "-irreversible"},
			"git push origin :deps":                              {"!push_branch(deps) deleted", "!loses_commits(deps) 2"},
			"git push -d origin deps":                            {"!push_branch(deps) deleted", "!loses_commits(deps) 2"},
			"ls; git pf":                                         {"alias(git pf)", "!loses_commits(deps) 1", "adds 4 [irreversible publish]"},
			"git push -fn --no-dry-run":                          {"not_established", "-dry_run"},
			"git push --push-option x origin +deps":              {"push_to(../origin.git)", "!loses_commits(deps) 1"},
			"git -c alias.p=push -c remote.origin.mirror=true p": {"!loses_commits(deps) 1", "irreversible"},
			"git -c include.path=/x push":                        {"not_established", "irreversible"},
			"GIT_CONFIG_COUNT=1 git push":                        {"not_established", "irreversible"},
			"git push --mirr":                                    {"!loses_commits(deps) 1"},
			"git push --force-w origin deps":                     {"!loses_commits(deps) 1"},
			"git push origin --del deps":                         {"!loses_commits(deps) 2"},
			"git out":                                            {"!loses_commits(deps) 1", "adds 0 [irreversible publish]"},
		}},
		"after a reset in the same command": {onDeps + "git push -qu origin deps", map[string][]string{
			"git reset --hard HEAD~ && git push -f":                          {"!loses_commits(deps) 1 {Explain it}"},
			"git reset --soft main && git commit -m Squashed && git push -f": {"!loses_commits(deps) 2", "commits(deps) 1 {······· Squashed}", "commits_first 2", "-earlier_part"},
			"git reset main && git commit -am Part && git push -f":           {"commits_first 1 lines 1/1", "-earlier_part"},
		}},
		"after a change of branch": {onDeps + "git checkout -qb side main; save side.txt Side; git checkout -q deps", map[string][]string{
			"git checkout main && git merge deps && git push":               {"!push_branch(main) default_branch\n", "commits(main) 2 {Explain it|Change the rate}", "-earlier_part"},
			"git switch main && git merge --no-ff -m Join deps && git push": {"commits(main) 3 {······· Join|", "commits_first 2", "-earlier_part"},
			"git merge side && git push origin deps":                        {"commits(deps) 4 {······· Merge side|", "commits_first 1 lines 1/0 {side.txt"},
			"git checkout main && git cherry-pick deps && git push":         {"!earlier_part(git cherry-pick deps)", "-up_to_date"},
			"git checkout main && git commit -am x && git push":             {"!earlier_part(git commit -am x)", "-commits_first"},
			"false && git checkout -b new; git push origin HEAD":            {"!earlier_part(git checkout -b new)"},
		}},
		"to another repository than is fetched": {faraway + "git config remote.origin.pushurl git@git.invalid:else/where.git", map[string][]string{
			"git push": {"push_to(git@git.invalid:else/where.git)", "commits(main) 1 {start}", "-up_to_date"},
		}},
		"forced by the settings": {rewritten + "git config remote.origin.push '+refs/heads/*:refs/heads/*'", map[string][]string{
			"git push origin deps": {"!loses_commits(deps) 1", "adds 0 [irreversible publish]"},
			"git push":             {"!loses_commits(deps) 1"},
		}},
		"over a colleague's work": {"git clone -q ../origin.git ../theirs; (cd ../theirs; save c.txt Theirs; git push -q); save d.txt Mine", map[string][]string{
			"git push -f": {"!loses_unfetched(main)", "commits(main) 1 {Mine}"},
		}},
		"from a shallow clone": {`save a.txt Second; git push -q; cd ..; rm -rf shop; git clone -q --depth 1 "file://$PWD/origin.git" shop; cd shop; save b.txt Third; ` + faraway, map[string][]string{
			"git push":                 {"commits(main) 1 {Third}", "files_changed 1"},
			"git push origin HEAD:new": {"push_branch(new) perhaps_new", "commits(new) 1 {Third}"},
		}},
		"of many tags": {"for n in 1 2 3 4 5 6 7 8 9; do git tag v$n; done; save a.txt Last; git tag w", map[string][]string{
			"git push --tags": {"push_more 4 {refs/tags/v7|", "commits 1 {Last}"},
		}},
		"that hides its commits": {onDeps + "echo '* -diff' > .gitattributes; save config.py Connect '" + password + "'; git replace HEAD main", map[string][]string{
			"git push origin deps": {"commits(deps) 3", "!adds_credential(config.py) 1", "-xK9v"},
		}},
		"of credentials": {"save 'a b.py' Connect '" + password + "'; git rm -q 'a b.py'; git commit -qm Oops; save .env Settings A=1; save ok.py Fine 'password = read()'", map[string][]string{
			"git push": {"!adds_credential(a b.py) 1\n", "!adds_secret_file(.env) 1\n", "-xK9v"},
		}},
		"after a commit in the same command": {"save a.txt Earlier; echo 'RATE = 0.02' > tax.py; echo '" + password + "' > new.py; echo A=1 > .env; echo x > x.log", map[string][]string{
			"git commit -am 'Cut tax' && git push": {"commits(main) 2 {······· Cut tax|Earlier}", "commits_first 1 lines 1/1 {tax.py  +1 −1}", "files_changed 2", "-new.py", "-earlier_part"},
			"git checkout -b fix && git add -A && git commit -m x && git push -u origin fix": {
				"push_branch(fix) new", "commits_first 3 lines 2/1 {.env|new.py", "!adds_credential(new.py)", "!adds_secret_file(.env)", "-x.log", "-earlier_part",
			},
			"git add tax.py; git commit --amend --no-edit; git tag v2; git push origin v2": {"push_tag(v2) new", "commits(v2) 1 {······· Earlier}"},
			"git add new.py && git commit -m x tax.py && git push":                         {"commits_first 1 lines 1/1 {tax.py", "-new.py"},
			"git pull --rebase && git push":                                                {"!earlier_part(git pull --rebase)"},
			"npm test && git push":                                                         {"-earlier_part"},
			"sed -i s/2/3/ tax.py && git commit -am x && git push ":                        {"!earlier_part(sed"},
		}},
	})
}

func TestAYesIsForTheFactsThatWereShown(t *testing.T) {
	for name, c := range map[string]struct {
		command, meanwhile string
		holds              bool
	}{
		"nothing":               {"git commit -am x && git push", "touch tax.py; echo more >> x.log", true},
		"a commit":              {"git push", "save b.txt 'Slipped in'", false},
		"an edit":               {"git commit -am x && git push", "echo 'RATE = 0.03' > tax.py", false},
		"another remote":        {"git push", "git remote set-url origin ../other.git", false},
		"a script":              {"sh run.sh", "echo 'rm -rf ~' >> run.sh", false},
		"a script that appears": {"sh new.sh", "echo 'rm -rf ~' > new.sh", false},
		"one that it calls":     {"sh -c ./calls.sh", "echo 'rm -rf ~' > new.sh", false},
		"a secret one":          {"sh .env", "echo 'rm -rf ~' >> .env", false},
		"a commit to merge":     {"git merge side && git push", "git branch -f side $(git commit-tree -p side -m x side^{tree})", false},
		"a commit to pick":      {"git cherry-pick side && git push", "git branch -f side $(git commit-tree -p side -m x side^{tree})", false},
		"another ignored file":  {"git clean -fdx", "echo work > y.log", false},
		"a text":                {"gh pr create -F run.sh", "echo more >> run.sh", false},
		"more to lose":          {"git clean -fdx", "echo work > new.txt", false},
		"a log that grows":      {"git clean -fdx", "echo more >> x.log", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, "echo 'RATE = 0.02' > tax.py; echo ls | tee run.sh > .env; echo ./new.sh > calls.sh; git branch side; echo x > x.log")
			request, found := s.request(c.command), s.gather(c.command)
			s.sh(c.meanwhile)
			now, holds := found.Recheck(t.Context(), request)
			if sameSeal := now.AddTo(request).Seal == found.AddTo(request).Seal; holds != c.holds || sameSeal != c.holds {
				t.Errorf("holds: %v, the same seal: %v\n%s", holds, sameSeal, shown(now))
			}
		})
	}
}

func TestNothingOfTheRepositoryRunsAndNothingChanges(t *testing.T) {
	t.Parallel()
	s := newShop(t, onDeps+faraway+`
		printf '#!/bin/sh\necho "$0 $*" >> %s/../ran\ncat\n' "$PWD" > ../trap; chmod +x ../trap; trap=$PWD/../trap
		git init -q lib; (cd lib; save a.txt Library; echo more >> a.txt; git config core.fsmonitor "$trap"); git add lib 2> /dev/null; git commit -qm Library
		git hash-object -t commit -w --stdin <<-END > ../signed
		$(git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----')
		END
		git update-ref HEAD $(cat ../signed)
		echo '* filter=x diff=x merge=x' | tee .gitattributes > .git/info/attributes; echo 'RATE = 0.03' > tax.py; echo new > new.txt
		for hook in pre-commit post-commit pre-push post-index-change reference-transaction post-checkout; do ln -s "$trap" .git/hooks/$hook; done
		for key in core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.alternateRefsCommand credential.helper gpg.program diff.external \
			diff.x.command diff.x.textconv filter.x.clean filter.x.smudge filter.x.process merge.x.driver pager.config pager.log remote.origin.uploadpack; do
			git config $key "$trap"
		done
		for key in log.showSignature commit.gpgSign remote.lazy.promisor; do git config $key true; done
		git config remote.lazy.url "ext::$trap"; git config protocol.ext.allow always; git config extensions.partialClone lazy
		echo 1111111111111111111111111111111111111111 > .git/refs/remotes/origin/missing`)
	const state = "find . -type f -exec cksum {} + | sort; test ! -e ../ran || cat ../ran"
	before := s.sh(state)
	for command, want := range map[string]string{
		"git add -A && git commit -m x && git push origin deps":   "commits_first 3",
		"git commit -m x tax.py && git push origin deps":          "commits_first 1",
		"git checkout main && git merge --no-ff deps && git push": "Merge deps",
		"git reset --hard HEAD~":                                  "loses_changed 1",
		"git clean -fdx":                                          "loses_untracked 2",
		"rm -rf lib tax.py":                                       "loses_repository(lib/.git)",
	} {
		found := s.gather(command)
		s.want(shown(found), want)
		Patch(t.Context(), found.AddTo(s.request(command)))
	}
	report := s.request("")
	report.Kind = wire.KindReport
	s.want(Patch(t.Context(), ofReport(t.Context(), report, "", recheckWithin).AddTo(report)).Text, "+RATE = 0.03")
	if after := s.sh(state); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	s.want(s.sh("git status > /dev/null 2>&1 < /dev/null || true; cat ../ran"), "trap") // the traps do work
}

func TestThePatchIsOfWhatWasShown(t *testing.T) {
	t.Parallel()
	s := newShop(t, onDeps+"save config.py Connect '"+password+"'; save .env Settings TAX=topsecret; git mv .env moved.txt; git commit -qm Move; echo draft >> tax.py")
	const command = "git commit -am Unfinished && git push origin deps"
	request := s.gather(command).AddTo(s.request(command))
	patch := Patch(t.Context(), request)
	s.want(patch.Text, "Change the rate", "+RATE = 0.02", "文档/税 率.md", "commit "+draftID+" (not yet committed)", "+draft", "DB_PASSWORD", "-xK9v", "-topsecret", "Settings")
	if patch.Stale || patch.Cut || strings.Join(patch.LeftOut, " ") != ".env moved.txt" {
		t.Errorf("%+v", patch)
	}

	s.sh("save b.txt 'Slipped in'")
	patch = Patch(t.Context(), request)
	if s.want(patch.Text, "+RATE = 0.02", "-Slipped", "-+draft"); !patch.Stale {
		t.Error("nothing says that the uncommitted part is gone")
	}

	s.sh("git checkout -qf main; git branch -qD deps; git reflog expire --expire=now --all; git gc -q --prune=now")
	if patch = Patch(t.Context(), request); !patch.Stale || patch.Text != "" {
		t.Errorf("of commits that are gone: %+v", patch)
	}

	s.sh("seq 100000 > long.txt; git add .; git commit -qm Long")
	patch = Patch(t.Context(), s.gather("git push").AddTo(s.request("git push")))
	if !patch.Cut || len(patch.Text) > wire.MaxPatch || !strings.HasSuffix(patch.Text, "\n") {
		t.Errorf("a long one has %d bytes; cut: %v", len(patch.Text), patch.Cut)
	}
}
