package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kardianos/service"
)

// serviceVariable is set for a runner that is a service.
const serviceVariable = "MAYI_SERVICE"

// unit replaces the library's, which names a target that a user's systemd never reaches, and does not quote variables.
// KillMode lets the runner end its agents itself, and so report the true cause.
const unit = `[Unit]
Description={{Description}}

[Service]
ExecStart={{Path | cmd}}{{range Arguments}} {{. | cmd}}{{end}}
%sRestart=always
RestartSec=10
KillMode=mixed

[Install]
WantedBy=default.target
`

// userService describes the runner to the system's service manager. Of the environment it
// keeps only where things are: a service's file is no place for a secret.
func userService(system service.System, h Home, command []string) (service.Service, error) {
	if system == nil || system.String() != "linux-systemd" && system.String() != "darwin-launchd" {
		return nil, errors.New("a service of one user needs systemd or launchd, and this machine has neither. Have 'mayi runner' started when you log in")
	}
	env := map[string]string{serviceVariable: "1"}
	lines := "Environment=" + serviceVariable + "=1\n"
	for _, name := range []string{"PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", HomeVariable, "MAYI_CLIENT_FILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		if value := os.Getenv(name); value != "" {
			env[name] = value
			lines += fmt.Sprintf("Environment=%q\n", name+"="+strings.ReplaceAll(value, "%", "%%"))
		}
	}
	return system.New(nil, &service.Config{
		Name: "mayi-runner", Description: "The agents that mayi runs", Executable: command[0], Arguments: command[1:], EnvVars: env,
		Option: service.KeyValue{"UserService": true, "RunAtLoad": true, "LogDirectory": h.State, "SystemdScript": fmt.Sprintf(unit, lines)},
	})
}

// Install makes command, which runs the runner, a service of this user, and starts it in place of a runner that is up.
func (h Home) Install(ctx context.Context, command []string) error {
	return h.install(ctx, service.ChosenSystem(), command)
}

func (h Home) install(ctx context.Context, system service.System, command []string) error {
	installed, err := userService(system, h, command)
	if err != nil {
		return err
	}
	if status, _ := h.Status(ctx); status.Working > 0 {
		return errors.New("agents are at work, and would be interrupted. Try again when they have reported, or after 'mayi runner stop'")
	}
	if _, err := h.Stop(ctx); err != nil && !errors.Is(err, ErrAway) {
		return err
	}
	if err := os.MkdirAll(h.State, 0o700); err != nil {
		return err
	}
	_ = installed.Uninstall() // there may be none to replace
	if err := installed.Install(); err != nil {
		return fmt.Errorf("installing the service: %w", err)
	}
	return installed.Start()
}

// Uninstall stops the service and removes it. Sessions and projects stay.
func (h Home) Uninstall() error { return h.uninstall(service.ChosenSystem()) }

func (h Home) uninstall(system service.System) error {
	installed, err := userService(system, h, []string{""})
	if err != nil {
		return err
	}
	if _, err := installed.Status(); errors.Is(err, service.ErrNotInstalled) {
		return errors.New("the runner is not installed as a service")
	}
	_ = installed.Stop() // it may not be running
	return installed.Uninstall()
}

func stopService() error {
	installed, err := userService(service.ChosenSystem(), Home{}, []string{""})
	if err != nil {
		return err
	}
	return installed.Stop()
}
