//go:build integration && linux

package agents

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// desk is one agent's surroundings: a home, a project, a model, a daemon and its mail.
type desk struct {
	t             testing.TB
	home, project string
	temp          string
	model         *model
	mail          rig.Loopback
	daemon        *rig.Daemon
	// timeout is mayi's --timeout.
	timeout string
	env     []string
}

func newDesk(t testing.TB, call toolCall) *desk {
	if interfaces, err := net.Interfaces(); err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		t.Fatalf("there is a network besides loopback: %v, %v", interfaces, err)
	}
	root := t.TempDir()
	d := &desk{
		t: t, home: filepath.Join(root, "my home"), project: filepath.Join(root, "shop"), temp: filepath.Join(root, "tmp"),
		model: newModel(t, call), mail: rig.StartLoopback(t), timeout: "5m",
	}
	d.daemon = rig.Start(t, rig.Setup{Mail: d.mail})
	rig.Must(t, os.Mkdir(d.project, 0o700))
	rig.Must(t, os.Mkdir(d.temp, 0o700))
	d.write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`)
	d.write(".codex/config.toml", fmt.Sprintf(codexConfig, d.model.url))
	d.write(".config/opencode/opencode.json", fmt.Sprintf(openCodeConfig, d.model.url))
	return d
}

const openCodeConfig = `{"model": "scripted/model", "permission": {"bash": "ask", "edit": "ask"}, "experimental": {"continue_loop_on_deny": true},
	"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "made-up"}, "models": {"model": {}}}}}`

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"

[analytics]
enabled = false
`

func (d *desk) write(inHome, text string) {
	path := filepath.Join(d.home, inHome)
	rig.Must(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Must(d.t, os.WriteFile(path, []byte(text), 0o600))
}

// command inherits nothing from this machine's environment but the way to node.
func (d *desk) command(program string, args ...string) *exec.Cmd {
	bin, err := filepath.Abs(filepath.Join(os.Getenv(agentsVariable), "node_modules", ".bin"))
	rig.Must(d.t, err)
	node, err := exec.LookPath("node")
	rig.Must(d.t, err)
	if !filepath.IsAbs(program) {
		program = filepath.Join(bin, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = d.project
	cmd.Env = []string{
		"HOME=" + d.home, "TMPDIR=" + d.temp, "PATH=" + bin + ":" + filepath.Dir(rig.Binary) + ":" + filepath.Dir(node) + ":/usr/bin:/bin", "SHELL=/bin/bash",
		"MAYI_URL=" + d.daemon.URL, "MAYI_KEY=" + rig.AgentKey,
		"ANTHROPIC_BASE_URL=" + d.model.url, "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"SCRIPTED_API_KEY=made-up", "OPENAI_BASE_URL=" + d.model.url + "/v1", "OPENAI_API_KEY=made-up",
		"COPILOT_PKG_CACHE_HOME=" + copilotPackage,
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + d.model.url + "/v1", "COPILOT_PROVIDER_API_KEY=made-up", "COPILOT_MODEL=gpt-4.1",
		"OPENCODE_DISABLE_MODELS_FETCH=true", "OPENCODE_DISABLE_AUTOUPDATE=true", "OPENCODE_DISABLE_DEFAULT_PLUGINS=true", "npm_config_offline=true",
		"GOOGLE_GEMINI_BASE_URL=" + d.model.url, "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true",
	}
	cmd.Env = append(cmd.Env, d.env...)
	return cmd
}

func (d *desk) install(args ...string) {
	d.t.Helper()
	result := rig.Run(d.t, d.command(rig.Binary, append([]string{"install", "--timeout", d.timeout}, args...)...), "")
	if result.Code != 0 || result.Stderr != "" {
		d.t.Fatalf("mayi install: %+v", result)
	}
}

// launch starts an agent, and shows what it said if the test fails.
func (d *desk) launch(cmd *exec.Cmd) *rig.Process {
	agent := rig.Launch(d.t, cmd)
	d.t.Cleanup(func() {
		// Killing a wrapper would leave its child to write into the home while that is removed.
		if !agent.Exited() {
			_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended just now
			agent.Wait()
		}
		if d.t.Failed() {
			d.t.Logf("%v said:\n%s\n%s", cmd.Args, agent.Stdout(), agent.Stderr())
		}
	})
	return agent
}

// answer replies to the request, which must come before the agent ends.
func (d *desk) answer(agent *rig.Process, typed string) {
	d.t.Helper()
	rig.Eventually(d.t, "a request", func() bool {
		if agent.Exited() {
			d.t.Fatalf("the agent ended without asking; the tool ran: %t", d.ran())
		}
		return len(rig.Received(d.t, d.mail, rig.Alice, "request", "")) > 0
	})
	if d.ran() {
		d.t.Fatal("the tool ran before the answer")
	}
	rig.Answer(d.t, d.mail, rig.Alice, "marker", typed)
}

// ran reports whether the model's call was carried out. Each makes a file named marker.
func (d *desk) ran() bool {
	_, err := os.Stat(filepath.Join(d.project, "marker"))
	return err == nil
}
