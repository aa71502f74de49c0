package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"mvdan.cc/sh/v3/shell"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/sandbox"
	"github.com/mayi/mayi/bridge/internal/display"
)

// A thread's own sandbox does not serve for confinement. With hidden paths it keeps hiding them from a command that
// a person has let out, and no hook can choose a command's side. So the thread has none, and the hook
// turns each confined command into a call of a script, which runs it under `codex sandbox`.

// noSandbox is the mode of such a thread.
const noSandbox = "danger-full-access"

// sandboxArgs go before the command that `codex sandbox` is to run.
func sandboxArgs(policy *sandbox.Policy) []string {
	files := map[string]string{":root": "read"}
	for _, each := range []struct {
		paths  []string
		access string
	}{{policy.Writable, "write"}, {policy.Guarded(), "read"}, {policy.Hidden, "deny"}} {
		for _, path := range each.paths {
			files[path] = each.access
		}
	}
	hosts := map[string]string{}
	for _, host := range policy.Hosts {
		hosts[host] = "allow"
	}
	name := "mayi-" + rand.Text()[:8] // so that no settings file adds to it
	// Without the proxy, enabled would open the whole network.
	profile := fmt.Sprintf("permissions.%s={filesystem=%s,network={enabled=true,allow_local_binding=true,domains=%s}}", name, inlineTable(files), inlineTable(hosts))
	return []string{"sandbox", "--enable", "network_proxy", "-c", profile, "--permission-profile", name, "--"}
}

// inlineTable writes TOML, whose basic strings take JSON's escapes.
func inlineTable(values map[string]string) string {
	var pairs []string
	for key, value := range values {
		quoted, _ := json.Marshal(key) // a string always encodes
		pairs = append(pairs, fmt.Sprintf("%s=%q", quoted, value))
	}
	slices.Sort(pairs)
	return "{" + strings.Join(pairs, ",") + "}"
}

// canConfine tries the sandbox, whose control of the network Codex calls experimental.
func canConfine(ctx context.Context, command []string, dir string, getenv func(string) string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	const confined = "it is confined"
	try := fmt.Sprintf("if test -w . || (: >/dev/tcp/127.0.0.1/%s) 2>/dev/null; then echo it let a command out; else echo %s; fi", port, confined)
	probe := exec.CommandContext(ctx, command[0], append(sandboxArgs(&sandbox.Policy{}), "bash", "-c", try)...)
	probe.Dir, probe.Env = dir, []string{"PATH=" + getenv("PATH"), "HOME=" + getenv("HOME"), "CODEX_HOME=" + getenv("CODEX_HOME")}
	if out, err := probe.CombinedOutput(); err != nil || !strings.Contains(string(out), confined) {
		return fmt.Errorf("'codex sandbox' does not work here (%s); it needs a current Codex and user namespaces", display.Headline(cmp.Or(string(out), fmt.Sprint(err))))
	}
	return nil
}

// gitVariables avoid Git's numbered settings, since Codex may drop variables with KEY in their name.
func gitVariables(run *driver.Run) []string {
	if run.Sandbox == nil {
		return nil
	}
	key, value := run.Sandbox.GitSetting()
	return []string{"GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(run.Getenv("GIT_CONFIG_PARAMETERS")+" "+adapt.Quoted(key)+"="+adapt.Quoted(value))}
}

func (a *agent) scriptPath() string { return filepath.Join(a.run.Folder, "confined") }

// confine returns the command that runs command in the sandbox. The script is written anew, since the project changes.
func (a *agent) confine(command string) (string, error) {
	words := slices.Concat([]string{a.run.Command[0]}, sandboxArgs(a.run.Sandbox),
		[]string{"env", "TMPDIR=" + a.run.Sandbox.Temp}, gitVariables(a.run), []string{cmp.Or(a.run.Getenv("SHELL"), "bash"), "-c"})
	advice := fmt.Sprintf(sandbox.Advice, `sandbox_permissions "require_escalated"`)
	script := fmt.Sprintf("%s \"$1\" && exit\nstatus=$?\necho %s >&2\nexit $status\n", adapt.Quoted(words...), adapt.Quoted("mayi: "+advice))
	return a.confined(command), atomicwriter.WriteFile(a.scriptPath(), []byte(script), 0o600)
}

func (a *agent) confined(command string) string {
	return adapt.Quoted("/bin/sh", a.scriptPath(), command)
}

// unconfined is the model's own command, for one that the server says that it runs.
func (a *agent) unconfined(command string) string {
	words := func(line string) []string {
		fields, _ := shell.Fields(line, func(string) string { return "" }) // a line that is more than words is not the script's
		return fields
	}
	if outer := words(command); len(outer) == 3 {
		if inner := words(outer[2]); len(inner) == 3 && inner[1] == a.scriptPath() {
			return inner[2]
		}
	}
	return command
}
