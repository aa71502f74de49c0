package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/mayi/mayi/bridge/agent/driver/scripted"
)

// Scratch is the demo's runner. It lives in this process and a temporary folder, and lists one empty project for the scripted agent.
type Scratch struct {
	// Dir is its value of HomeVariable.
	Dir string

	runner  *runner
	project Project
	ended   chan error
}

// StartScratch ignores the Home of options. It returns once the daemon knows the project.
func StartScratch(ctx context.Context, project string, options Options) (_ *Scratch, err error) {
	s := &Scratch{ended: make(chan error, 1)}
	if s.Dir, err = os.MkdirTemp("", "mayi-demo-"); err != nil {
		return nil, err
	}
	options.Home = HomeIn(s.Dir)
	setup := Setup{Dir: filepath.Join(s.Dir, project), Agent: scripted.Driver.Name}
	if err = os.Mkdir(setup.Dir, 0o700); err == nil {
		s.project, err = options.Home.AddProject(ctx, Project{Name: project, Setup: setup})
	}
	if err == nil {
		s.runner, err = load(ctx, options)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.Dir))
	}
	go func() { s.ended <- s.runner.run() }()
	if err := s.runner.awaitSync(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Start gives the scripted agent a task.
func (s *Scratch) Start(text string) error {
	_, _, err := s.runner.start(task{Setup: s.project.Setup, Text: text, Account: account(s.runner.Daemon)})
	return err
}

// Close ends the runner, and deletes its folder.
func (s *Scratch) Close() error {
	s.runner.quit()
	return errors.Join(<-s.ended, os.RemoveAll(s.Dir))
}
