package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 4 << 20

// place is where a setting stands in a file, such as rules[2].commands[0].
type place string

func (p place) key(name string) place {
	if !isBareKey(name) {
		name = strconv.Quote(name)
	}
	if p == "" {
		return place(name)
	}
	return p + "." + place(name)
}

func (p place) index(i int) place { return p + "[" + place(strconv.Itoa(i)) + "]" }

func (p place) parent() place { return p[:max(0, strings.LastIndexAny(string(p), ".["))] }

func (p place) within(outer place) bool {
	rest, ok := strings.CutPrefix(string(p), string(outer))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func isBareKey(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

// file is a TOML file under examination, with what has been found wrong in it.
type file struct {
	path, dir        string
	lines            map[place]int
	faults, warnings []remark
	// faulty has the places of faults. What follows from one fault is not reported as a second.
	faulty map[place]bool
}

type remark struct {
	at   place
	text string
}

func (f *file) fault(at place, format string, args ...any) {
	if f.sound(at) {
		f.faulty[at] = true
		f.faults = append(f.faults, remark{at, fmt.Sprintf(format, args...)})
	}
}

func (f *file) warn(at place, format string, args ...any) {
	f.warnings = append(f.warnings, remark{at, fmt.Sprintf(format, args...)})
}

// sound reports that no fault is known at a place or in a table around it.
func (f *file) sound(at place) bool {
	for ; at != ""; at = at.parent() {
		if f.faulty[at] {
			return false
		}
	}
	return true
}

// has reports whether the file sets something.
func (f *file) has(at place) bool { return f.lines[at] > 0 }

// require reports whether a setting is there and sound. A missing one is a fault.
func (f *file) require(at place, advice string) bool {
	if !f.has(at) {
		f.fault(at, "is missing: %s", advice)
	}
	return f.sound(at)
}

// line is that of a setting or, if it is missing, of the table where it belongs.
func (f *file) line(at place) int {
	for ; at != ""; at = at.parent() {
		if f.has(at) {
			return f.lines[at]
		}
	}
	return 1
}

func (f *file) describe(remarks []remark) []string {
	slices.SortStableFunc(remarks, func(a, b remark) int { return cmp.Compare(f.line(a.at), f.line(b.at)) })
	var lines []string
	for _, r := range remarks {
		if r.at == "" {
			lines = append(lines, f.path+": "+r.text)
		} else {
			lines = append(lines, fmt.Sprintf("%s:%d: %s: %s", f.path, f.line(r.at), r.at, r.text))
		}
	}
	return lines
}

// err lists the faults, one a line. If places are given, it lists only the faults within them.
func (f *file) err(places ...place) error {
	faults := slices.DeleteFunc(slices.Clone(f.faults), func(r remark) bool {
		return len(places) > 0 && !slices.ContainsFunc(places, r.at.within)
	})
	switch lines := f.describe(faults); len(lines) {
	case 0:
		return nil
	case 1:
		return errors.New(lines[0])
	default:
		return fmt.Errorf("%d faults in the settings:\n%s", len(lines), strings.Join(lines, "\n"))
	}
}

// resolve makes a path from the file absolute.
func (f *file) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.dir, path)
}

// readText returns a file's text in UTF-8, without a byte-order mark.
func readText(path string) ([]byte, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return text, err
}
