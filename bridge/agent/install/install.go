// Package install puts mayi's hook into the settings of agent hosts, takes it
// out again, and finds out when a host would silently skip it.
//
// The files are the user's. Every byte that is not ours stays as it is, and a
// file that does not parse is left alone.
package install

import (
	"fmt"
	"slices"

	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

// Hosts names the hosts.
func Hosts() []string { return hosts.Names() }

// Install makes hook the only one of mayi's in the user's settings for a host.
// It returns what it changed, which is nothing if all was in place.
func Install(hostName string, hook Hook) ([]Change, error) {
	return editSettings(hostName, hook.Program, func(s *settings) error {
		wanted, err := hook.entries(s.host)
		if err != nil {
			return err
		}
		if err := s.require(s.Required, true); err != nil {
			return err
		}
		if s.mark {
			s.note("removed the byte-order mark")
		}
		for _, limit := range s.Limits {
			if !hook.needs(s.host, limit.Role) {
				s.restore(limit)
			} else if err := s.require(&limit.Value, false); err != nil {
				return err
			}
		}
		return s.put(wanted)
	})
}

// Uninstall takes out what Install put in. Program is the running mayi.
func Uninstall(hostName, program string) ([]Change, error) {
	return editSettings(hostName, program, func(s *settings) error {
		ours := s.ourHooks()
		for _, limit := range s.Limits {
			s.restore(limit)
		}
		s.drop(ours)
		if len(ours) > 0 {
			s.dropIfAlone(s.Required)
		}
		return nil
	})
}

// restore removes the setting that came with one of our hooks.
func (s *settings) restore(limit hosts.Limit) {
	hooked := slices.ContainsFunc(s.ourHooks(), func(p placed) bool { return p.role == limit.Role })
	if hooked && s.is(limit.JSON, limit.Path...) {
		s.unset(limit.Path)
		s.note("removed %s", limit.Name())
	}
}

// editSettings works out the new text of every file before it writes any.
func editSettings(hostName, program string, edit func(*settings) error) ([]Change, error) {
	files, err := prepare(hostName, program, edit)
	if err != nil {
		return nil, fmt.Errorf("%w\nNothing was changed", err)
	}
	var changes []Change
	for _, f := range files {
		if len(f.Lines) == 0 {
			continue
		}
		if err := f.write(); err != nil {
			return changes, err
		}
		changes = append(changes, f.Change)
	}
	return changes, nil
}

func prepare(hostName, program string, edit func(*settings) error) ([]file, error) {
	s, err := readSettings(hostName, program)
	if err != nil {
		return nil, err
	}
	before := s.hooks()
	if err := edit(s); err != nil {
		return nil, err
	}
	s.text, s.gone = s.root.Pack(), s.Own && len(children(&s.root)) == 0
	if !s.Trusts {
		return []file{s.file}, nil
	}
	config, err := s.readCodexConfig()
	if err == nil {
		err = config.follow(before, s.hooks())
	}
	if err != nil {
		return nil, err
	}
	return []file{s.file, config.file}, nil
}
