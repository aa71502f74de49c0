package facts

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// git runs one program in one folder, with one environment.
type git struct {
	ctx     context.Context
	program string
	dir     string
	env     []string
}

// inert keeps the few commands that see a repository's own settings from starting anything. In a
// partial clone even they may fetch an object that they miss.
var inert = []string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.allow=never", "--no-pager"}

// findGit returns git as the user has it, with their settings and those of the repository in dir. Only
// commands that list settings and refs may be run so. project is the folder from which no program is taken.
func findGit(ctx context.Context, dir, project string) (git, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return git{}, err
	}
	if _, err := os.Lstat(filepath.Join(project, ".git")); err == nil && isBeneath(program, project) {
		return git{}, errors.New("the git on the PATH is the project's own")
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_TRACE") })
	return git{ctx, program, dir, append(env, "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")}, nil
}

func (g git) in(dir string) git {
	g.dir = dir
	return g
}

// errEnough is returned by a reader that wants no more output.
var errEnough = errors.New("enough was read")

// stream hands git's output to read as it comes.
func (g git) stream(input string, read func(io.Reader) error, args ...string) error {
	ctx, cancel := context.WithCancel(g.ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, g.program, slices.Concat(inert, args)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = g.dir, g.env, strings.NewReader(input), 100*time.Millisecond
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	if err := read(output); err != nil {
		cancel()
		_ = cmd.Wait() // it was killed
		return err
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return nil
}

// lines passes on each line of the output, without holding them all.
func (g git) lines(input string, use func(line string), args ...string) error {
	return g.stream(input, func(output io.Reader) error {
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, 2*maxFile)
		for lines.Scan() {
			use(lines.Text())
		}
		return lines.Err()
	}, args...)
}

// feed returns the output for some input, without its last line end.
func (g git) feed(input string, args ...string) (string, error) {
	const most = 16 << 20
	var text strings.Builder
	err := g.stream(input, func(output io.Reader) error {
		if size, err := io.Copy(&text, io.LimitReader(output, most)); size < most {
			return err
		}
		return errors.New("git has too much to say")
	}, args...)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func (g git) output(args ...string) (string, error) { return g.feed("", args...) }

// entries returns output that was asked for with -z.
func (g git) entries(args ...string) ([]string, error) {
	text, err := g.output(args...)
	return splitEntries(text), err
}

func splitEntries(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

// unquoted is a file's name in output that cannot be had with -z.
func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// refs returns the commit of each ref, and the ref to which each symbolic one points. options come before the subcommand.
func (g git) refs(options ...string) (ids, targets map[string]string, err error) {
	ids, targets = map[string]string{}, map[string]string{}
	err = g.lines("", func(line string) {
		switch fields := strings.Fields(line); len(fields) {
		case 2:
			ids[fields[1]] = fields[0]
		case 3:
			targets[fields[1]] = fields[2]
		}
	}, append(options, "for-each-ref", "--format=%(objectname) %(refname) %(symref)")...)
	return ids, targets, err
}

// settings holds Git's configuration. Each key has its values in the order in which Git reads them.
type settings map[string][]string

func (s settings) set(key, value string) {
	// Only the middle of section.NAME.key keeps its case.
	if first, last := strings.Index(key, "."), strings.LastIndex(key, "."); first > 0 {
		key = strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
	}
	s[key] = append(slices.Clip(s[key]), value)
}

// add takes "key", which means true, or a key and its value around separator.
func (s settings) add(entry, separator string) {
	key, value, found := strings.Cut(entry, separator)
	if !found {
		value = "true"
	}
	s.set(key, value)
}

func (s settings) get(key string) string {
	if all := s[key]; len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

func (s settings) isOn(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(s.get(key)))
}
