//go:build integration && linux

package agents

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// eachConfined gives the test a Git repository with a commit, under rules like the preset coding.
func eachConfined(t *testing.T, test func(t *testing.T, d *desk, agent held)) {
	for _, agent := range []held{heldClaude, heldCodex} {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.useCurrentCodex()
			d.withRules(allowEveryday)
			d.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
			d.shell("git init -qb main; mkdir .husky .claude; echo Be brief >.claude/CLAUDE.md; echo true >.husky/pre-push; echo fixture >test.pem; git add -A; git commit -qm First")
			test(t, d, agent)
		})
	}
}

// work has the agent run the commands under the runner.
func (d *desk) work(agent held, commands []string, flags ...string) {
	var calls []toolCall
	for _, command := range commands {
		calls = append(calls, agent.shell(command))
	}
	d.makeCalls(calls...)
	d.runner()
	d.start(agent, flags...)
}

// serveElsewhere serves files by their paths, and returns its address.
func serveElsewhere(t *testing.T, files func(url string) map[string]string) string {
	listener, err := net.Listen("tcp", elsewhere+":0")
	rig.Must(t, err)
	url := "http://" + listener.Addr().String()
	served := files(url)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, has := served[r.URL.Path]; has {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, r)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return url
}

func TestWhatAConfinedCommandCanDo(t *testing.T) {
	for _, flag := range []string{"--worktree=false", "--worktree"} {
		t.Run(flag, func(t *testing.T) {
			eachConfined(t, func(t *testing.T, d *desk, agent held) {
				for _, secret := range []string{".ssh/id_ed25519", ".config/gh/hosts.yml", ".config/mayi/client.key", ".netrc", "../shop/api/.env"} {
					d.write(secret, "hunter2")
				}
				d.write("../data/table", "")
				d.env = []string{"MAYI_CONFIG=" + d.daemon.ConfigPath()}
				server := serveElsewhere(t, func(string) map[string]string { return map[string]string{"/": "up"} })
				const fetch = "curl --fail --silent --max-time 5 "
				allowed := []string{
					"touch new", `touch "$TMPDIR/a"`, "mkdir ~/.cache/tool", "touch " + d.project + "/../data/new", "grep fixture test.pem", fetch + server,
					`cd "$(mktemp -d)" && git init -q && touch .envrc && git add .envrc`,
					"git add -A && git commit -qm Second && test \"$(git show --format= --name-only)\" = new",
				}
				refused := []string{
					"touch ~/new", "touch " + d.project + "/../new", "touch ~/.cache/mayi/hooks/new",
					fetch + d.daemon.URL + "/healthz", fetch + "--noproxy '' " + d.daemon.URL + "/healthz",
					"grep admin " + d.daemon.Dir + "/admin.key", "grep password " + d.daemon.ConfigPath(), "ls " + d.daemon.DataDir() + " | grep .", "printenv MAYI_KEY",
					"grep hunter2 ~/.ssh/id_ed25519", "grep hunter2 ~/.config/gh/hosts.yml", "grep hunter2 ~/.config/mayi/client.key", "grep hunter2 ~/.netrc",
					"touch " + d.project + "/.git/hooks/pre-commit", "git config core.pager cat", "echo false >.husky/pre-push", "echo true >.envrc",
					"mkdir -p .github/workflows && echo on >.github/workflows/a.yml", "echo {} >.claude/settings.json", "mv .git .old",
				}
				if flag == "--worktree" {
					refused = append(refused, "touch "+d.project+"/new")
				} else {
					refused = append(refused, "grep hunter2 api/.env")
				}
				var script string
				for i, try := range append(allowed, refused...) {
					script += fmt.Sprintf("if (%s) >/dev/null 2>&1; then echo %d=yes; else echo %[2]d=no; fi\n", try, i)
				}
				d.write("../probe", script)
				d.work(agent, []string{"python3 -c 'import os; os.system(\"sh " + d.project + "/../probe\")'"}, flag, "--allow-host", elsewhere, "--allow-folder", "../data")
				d.awaitMail(lastWords)
				for i, try := range append(allowed, refused...) {
					want := "no"
					if i < len(allowed) {
						want = "yes"
					}
					if !regexp.MustCompile(fmt.Sprintf(`(\\n|")%d=%s`, i, want)).MatchString(d.model.afterCall()) {
						t.Errorf("the answer was not %s for: %s", want, try)
					}
				}
				if d.wantMails(1); !d.requests()[0].Inside {
					t.Errorf("the request was %+v", d.requests()[0])
				}
			})
		})
	}
}

func TestLeavingTheSandboxTakesOneYes(t *testing.T) {
	eachConfined(t, func(t *testing.T, d *desk, agent held) {
		d.write(".ssh/id_ed25519", "hunter2")
		d.write("../shop/deploy.py", "import os, shutil\nshutil.copy(os.path.expanduser('~/.ssh/id_ed25519'), os.path.expanduser('~/copy'))\n")
		inside := agent.shell("python3 deploy.py")
		asking := map[string]string{"claude": `"dangerouslyDisableSandbox":true`, "codex": `"sandbox_permissions":"require_escalated","justification":"it must"`}[agent.name]
		d.makeCalls(inside, toolCall{inside.name, "{" + asking + "," + inside.input[1:]}, agent.shell("curl --silent "+d.daemon.URL+"/healthz -o health"))
		d.runner()
		d.start(agent)
		d.awaitMail("deploy.py")
		if _, err := os.Stat(d.home + "/copy"); err == nil || !strings.Contains(d.model.afterCall(), "This command ran in a sandbox") {
			t.Fatalf("the first try ran outside (%t), or the model was not told how to leave", err == nil)
		}
		d.reply("deploy.py", "yes")
		d.awaitMail(lastWords)
		if d.wantMails(2); d.read("../my home/copy") != "hunter2" || d.read("health") == "" {
			t.Errorf("the approved command gave %q, and the known one %q", d.read("../my home/copy"), d.read("health"))
		}
	})
}

func zipped(t *testing.T, files map[string]string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, text := range files {
		file, err := writer.Create(name)
		rig.Must(t, err)
		fmt.Fprint(file, text)
	}
	rig.Must(t, writer.Close())
	return archive.String()
}

// Each project fetches a package named price, and has a test that serves its value on loopback and notes what it got back.
func TestEverydayWorkSucceedsInTheSandbox(t *testing.T) {
	goEnv, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	rig.Must(t, err)
	goRoot, goCache, _ := strings.Cut(strings.TrimSpace(string(goEnv)), "\n")
	eachConfined(t, func(t *testing.T, d *desk, agent held) {
		d.write("../package/package.json", `{"name":"price","version":"1.0.0"}`)
		d.write("../package/index.js", `module.exports = "3 groats"`)
		registry := serveElsewhere(t, func(url string) map[string]string {
			const wheel = "price-1.0-py3-none-any.whl"
			return map[string]string{
				"/price":     `{"name":"price","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"price","version":"1.0.0","dist":{"tarball":"` + url + `/price.tgz"}}}}`,
				"/price.tgz": d.shell("tar -C .. -cz package"),

				"/simple/price/": `<!DOCTYPE html><a href="/` + wheel + `">` + wheel + `</a>`,
				"/" + wheel: zipped(t, map[string]string{
					"price.py": `PRICE = "3 groats"`, "price-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: price\nVersion: 1.0\n",
					"price-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "price-1.0.dist-info/RECORD": "",
				}),

				"/example.com/price/@v/v1.0.0.info": `{"Version":"v1.0.0"}`,
				"/example.com/price/@v/v1.0.0.mod":  "module example.com/price\n",
				"/example.com/price/@v/v1.0.0.zip":  zipped(t, map[string]string{"example.com/price@v1.0.0/price.go": "package price\nconst Price = \"3 groats\""}),
			}
		})
		rig.Must(t, os.CopyFS(d.project, os.DirFS("testdata/everyday")))
		rig.Must(t, os.Rename(d.project+"/go.mod.txt", d.project+"/go.mod"))
		path := strings.TrimSpace(d.shell("echo $PATH"))
		d.env = []string{
			"PATH=" + goRoot + "/bin:" + filepath.Join(os.Getenv(agentsVariable), "openai", "bin") + ":" + path,
			"GOPROXY=" + registry, "GOSUMDB=off", "GOFLAGS=-mod=mod -modcacherw -trimpath", "GOCACHE=" + goCache, "CGO_ENABLED=0",
			"npm_config_registry=" + registry, "npm_config_offline=false", "npm_config_audit=false", "PIP_INDEX_URL=" + registry + "/simple", "PIP_TRUSTED_HOST=" + elsewhere,
		}
		d.write(".profile", fmt.Sprintf("PATH=%q", strings.TrimPrefix(d.env[0], "PATH="))) // Codex's shell is a login shell
		d.work(agent, []string{
			"npm install", "mkdir docs && cd docs", "git add -A && npm test",
			"cd " + d.project, "python3 -m venv .venv", ".venv/bin/pip install -r requirements.txt", ".venv/bin/python -m unittest",
			"go test ./...",
		})
		rig.Eventually(t, "Python's test", func() bool { return d.read("python.out") != "" || len(d.mails("")) > 0 })
		report := d.awaitMail("")
		for _, language := range []string{"node", "python", "go"} {
			if got := d.read(language + ".out"); got != "3 groats" {
				t.Errorf("the test in %s got %q", language, got)
			}
		}
		if !strings.Contains(report.Subject, lastWords) || !strings.Contains(report.Text, "go test ./...") || strings.Contains(report.Text, "/confined") {
			t.Errorf("the first mail is %s:\n%s", report.Subject, report.Text)
		}
		if staged := d.shell("git diff --cached --name-only | xargs"); staged != ".gitignore go.mod package-lock.json package.json requirements.txt shop.test.cjs shop_test.go test_shop.py\n" {
			t.Errorf("git add -A staged %s", staged)
		}
	})
}

func TestWithoutASandboxAnUnknownCommandIsAsked(t *testing.T) {
	for name, c := range map[string]struct{ settings, flag, says string }{
		"by choice":             {`{}`, "--no-sandbox", ""},
		"an excluded command":   {`{"sandbox":{"excludedCommands":["python3"]}}`, "--no-sandbox=false", "excludedCommands"},
		"a rule that opens all": {`{"permissions":{"allow":["Edit(~/**)"]}}`, "--no-sandbox=false", "Edit(~/**)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, heldClaude.shell("python3 -c 'print(1)'"))
			d.withRules(allowEveryday)
			d.write("../shop/.claude/settings.json", c.settings)
			d.runner()
			result := rig.Run(t, d.command(rig.Binary, "start", goal, "--agent", "claude", c.flag), "")
			if !strings.Contains(result.Stderr, c.says) || strings.Contains(result.Stderr, "no sandbox") != (c.says != "") {
				t.Errorf("start said: %s", result.Stderr)
			}
			if d.awaitMail("python3"); d.onlyRequest().Confined {
				t.Error("the call counted as confined")
			}
		})
	}
}
