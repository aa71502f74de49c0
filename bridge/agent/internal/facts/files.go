package facts

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mayi/mayi/grants"
)

// maxFile bounds the bytes of a file that is read, compared or searched. A larger one counts as binary.
const maxFile = 1 << 20

var (
	errSecret  = errors.New("it is a secret file")
	errNotText = errors.New("it is no text file of a moderate size")
	errShown   = errors.New("a fact says why it was not read")
)

// pathOf is the file that a word of the step names.
func (c *collector) pathOf(step grants.Step, word grants.Word) (string, error) {
	name := string(word)
	switch {
	case !word.Known():
		return "", errUnknown
	case strings.HasPrefix(name, "~/"):
		return filepath.Join(c.request.Home, name[1:]), nil
	case filepath.IsAbs(name):
		return name, nil
	}
	return step.Dir + string(filepath.Separator) + name, nil // not cleaned: ".." goes up from where a link leads
}

func (c *collector) isSecret(path string) bool {
	return grants.IsSecretFile(path, c.request.Root, c.request.Home)
}

// read returns a text file, unless it or the file to which it leads is secret.
func (c *collector) read(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if c.isSecret(path) || c.isSecret(target) {
		return "", errSecret
	}
	if info, err := os.Stat(target); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > maxFile { // opening a pipe would hang
		return "", errNotText
	}
	file, err := os.Open(target)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFile))
	// A shell runs a file that has a NUL past its first line.
	if first, _, _ := strings.Cut(string(content), "\n"); err == nil && strings.Contains(first, "\x00") {
		return "", errNotText
	}
	return string(content), err
}

// open returns the name to show, and the text, of a file that a step would run or send. One that may not be read is sealed by its size and its time.
func (c *collector) open(step grants.Step, word grants.Word) (name, text string, err error) {
	path, err := c.pathOf(step, word)
	if err != nil {
		return "", "", err
	}
	c.warnOfEarlier(changesFile(filepath.Clean(path)))
	name = c.shortPath(path)
	switch text, err = c.read(path); {
	case errors.Is(err, errSecret):
		c.add(warning(say("fact.not_read", name)))
	case errors.Is(err, errNotText):
		c.add(say("fact.not_text", name))
	default:
		return name, text, err
	}
	if info, err := os.Stat(path); err == nil {
		c.mark("file", path, info.Size(), info.ModTime().UnixNano())
	}
	return name, "", errShown
}

// shortPath is a path as seen from the request's folder, if it lies in that.
func (c *collector) shortPath(path string) string {
	for _, folder := range []string{c.request.Cwd, c.realCwd()} {
		if below, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(below) {
			return filepath.ToSlash(below)
		}
	}
	return filepath.Clean(path)
}
