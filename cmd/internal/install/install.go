package install

import "fmt"

// Install makes hook the only one of mayi's in the user's settings for a host.
// It returns what it changed, which is nothing if all was in place.
func Install(hostName string, hook Hook) ([]Change, error) {
	return change(hostName, hook.Program, func(s *settings) error {
		want, err := s.entryFor(hook)
		if err != nil {
			return err
		}
		if s.name == zcode {
			if err := s.enable(); err != nil {
				return err
			}
		}
		if s.mark {
			s.note("removed the byte-order mark")
		}
		if hook.EveryCall {
			return s.put(s.everyCall, want)
		}
		return s.put(s.whenAsked, want)
	})
}

// Uninstall takes out what Install put in. Program is the running mayi.
func Uninstall(hostName, program string) ([]Change, error) {
	return change(hostName, program, func(s *settings) error {
		ours := s.ourHooks()
		if s.drop(ours); s.name == zcode && len(ours) > 0 {
			s.dropLoneSwitch()
		}
		return nil
	})
}

// draft is the new text of a file.
type draft struct {
	*file
	text []byte
}

// change works out the new text of every file before it writes any.
func change(hostName, program string, edit func(*settings) error) ([]Change, error) {
	drafts, err := prepare(hostName, program, edit)
	if err != nil {
		return nil, fmt.Errorf("%w\nNothing was changed", err)
	}
	var changes []Change
	for _, d := range drafts {
		if len(d.Lines) == 0 {
			continue
		}
		if err := d.replace(d.text); err != nil {
			return changes, err
		}
		changes = append(changes, d.Change)
	}
	return changes, nil
}

func prepare(hostName, program string, edit func(*settings) error) ([]draft, error) {
	s, err := readSettings(hostName, program)
	if err != nil {
		return nil, err
	}
	before := s.hooks()
	if err := edit(s); err != nil {
		return nil, err
	}
	drafts := []draft{{&s.file, s.root.Pack()}}
	if s.name != codex {
		return drafts, nil
	}
	config, err := s.readCodexConfig()
	if err == nil {
		err = config.follow(before, s.hooks())
	}
	if err != nil {
		return nil, err
	}
	return append(drafts, draft{&config.file, config.text}), nil
}
