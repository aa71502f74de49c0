package effects

import (
	"maps"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/shell"
)

// maxDirs bounds the folders that a command may be in. Beyond it, the folder is lost.
const maxDirs = 8

// state is what may hold at one point of a script. It is never changed, only replaced.
type state struct {
	// dirs has several folders after a cd that may have failed.
	dirs []shell.Word
	// variables has those that the script has set. A value that is not known is lost.
	variables map[string]shell.Word
	// environment has a NAME=value word for each value that the script may have given to the programs it runs.
	environment []shell.Word
}

func (s state) in(dirs []shell.Word) state {
	s.dirs = dirs
	return s
}

// exporting adds a variable to the environment.
func (s state) exporting(name string, value shell.Word) state {
	const mostSettings, longest = 64, 4 << 10
	setting := shell.Word(name) + "=" + value
	if len(s.environment) >= mostSettings || len(setting) > longest {
		setting = "_=" + lost
	}
	if !slices.Contains(s.environment, setting) {
		s.environment = append(slices.Clip(s.environment), setting)
	}
	return s
}

func (s state) exports(name string) bool {
	return slices.ContainsFunc(s.environment, func(setting shell.Word) bool { return setting.HasPrefix(name + "=") })
}

func (s state) with(name string, value shell.Word) state {
	const mostVariables, longest = 256, 16 << 10
	if _, known := s.variables[name]; !known && len(s.variables) >= mostVariables && !value.Expands() {
		return s // it then counts as inherited, and so as unknown
	}
	if len(value) > longest {
		value = lost
	}
	variables := make(map[string]shell.Word, len(s.variables)+1)
	maps.Copy(variables, s.variables)
	variables[name] = value
	s.variables = variables
	return s
}

// or is what holds if either may.
func (s state) or(other state) state {
	for _, dir := range other.dirs {
		if !slices.Contains(s.dirs, dir) {
			s.dirs = append(slices.Clip(s.dirs), dir)
		}
	}
	if len(s.dirs) > maxDirs {
		s.dirs = []shell.Word{lost}
	}
	for _, setting := range other.environment {
		name, value, _ := strings.Cut(string(setting), "=")
		s = s.exporting(name, shell.Word(value))
	}
	if maps.Equal(s.variables, other.variables) {
		return s
	}
	variables := map[string]shell.Word{}
	for _, side := range []state{s, other} {
		for name := range side.variables {
			a, inThis := s.variables[name]
			b, inOther := other.variables[name]
			variables[name] = eitherValue(a, b, inThis && inOther)
		}
	}
	s.variables = variables
	return s
}

func eitherValue(a, b shell.Word, bothSet bool) shell.Word {
	switch {
	case bothSet && a == b:
		return a
	case bothSet && isNumber(a) && isNumber(b):
		return someNumber
	}
	return lost
}

func (s state) equal(other state) bool {
	return slices.Equal(s.dirs, other.dirs) && maps.Equal(s.variables, other.variables) && slices.Equal(s.environment, other.environment)
}

// ending is the state after a command, if it succeeded and if it failed.
type ending struct{ ok, failed state }

func always(s state) ending { return ending{s, s} }

func (e ending) either() state { return e.ok.or(e.failed) }
