package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kardianos/service"
)

func TestTheServiceIsWrittenStartedAndRemoved(t *testing.T) {
	home := t.TempDir()
	bin, calls := filepath.Join(home, "my 100% bin"), filepath.Join(home, "calls")
	must(t, os.Mkdir(bin, 0o700))
	must(t, os.WriteFile(filepath.Join(bin, "systemctl"), []byte("#!/bin/sh\necho \"$@\" >>\"$HOME/calls\"; echo active"), 0o700))
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin) // so the real systemctl cannot be reached
	t.Setenv("ANTHROPIC_API_KEY", "hunter2")
	systems := service.AvailableSystems()
	systemd := systems[slices.IndexFunc(systems, func(s service.System) bool { return s.String() == "linux-systemd" })]
	h, file := HomeIn(home), filepath.Join(home, ".config/systemd/user/mayi-runner.service")

	for range 2 { // the second replaces the first
		must(t, h.install(t.Context(), systemd, []string{"/opt/my tools/mayi", "runner", "--at-once", "2"}))
	}
	unit, err := os.ReadFile(file)
	must(t, err)
	for _, want := range []string{`ExecStart="/opt/my tools/mayi" "runner" "--at-once" "2"`, `Environment="PATH=` + home + `/my 100%% bin"`, "WantedBy=default.target"} {
		if !strings.Contains(string(unit), want+"\n") || strings.Contains(string(unit), "hunter2") {
			t.Errorf("want %s, and no secret, in:\n%s", want, unit)
		}
	}
	must(t, h.uninstall(systemd))
	called, _ := os.ReadFile(calls)
	for _, verb := range []string{"enable", "start", "stop", "disable"} {
		if !strings.Contains(string(called), verb+" --user mayi-runner.service") {
			t.Errorf("no %s in:\n%s", verb, called)
		}
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("the unit is still there")
	}
	if err := h.install(t.Context(), systems[len(systems)-1], []string{"mayi"}); err == nil || !strings.Contains(err.Error(), "systemd or launchd") {
		t.Errorf("without systemd: %v", err)
	}
}
