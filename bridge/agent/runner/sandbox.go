package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/sandbox"
)

func resolveSandbox(options sandbox.Options) (_ sandbox.Options, err error) {
	for _, host := range options.Hosts {
		if err := sandbox.CheckHost(host); err != nil {
			return options, err
		}
	}
	options.Folders = slices.Clone(options.Folders)
	for i, folder := range options.Folders {
		options.Folders[i], err = filepath.Abs(folder)
		if err == nil {
			err = checkFolder(options.Folders[i])
		}
		if err != nil {
			return options, err
		}
	}
	return options, nil
}

// CheckSandbox says why a resolved setup that wants a sandbox would run without one.
func (s Setup) CheckSandbox(ctx context.Context) error {
	d, err := driverNamed(s.Agent)
	if err != nil || s.NoSandbox || d.BuiltIn {
		return err
	}
	return d.CheckSandbox(ctx, s.command(d), s.Dir, os.Getenv)
}

func (s Setup) command(d *driver.Driver) []string {
	command := slices.Concat(d.Command, s.Args)
	if s.Program != "" {
		command[0] = s.Program
	}
	return command
}

// confinement is nil for a session without a sandbox.
func (r *runner) confinement(s *session) *sandbox.Options {
	if s.NoSandbox {
		return nil
	}
	options := s.Sandbox
	options.OwnFiles = append(slices.Clip(options.OwnFiles), r.Home.State)
	return &options
}
