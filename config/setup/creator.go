package setup

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// creator makes private files and folders, and can remove them again. After an error it does nothing.
type creator struct {
	files []File
	made  []string
	err   error
}

func (c *creator) create(file File, text string) {
	c.makeDir(filepath.Dir(file.Path))
	if c.err != nil {
		return
	}
	var out *os.File
	out, c.err = os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if c.err != nil {
		return
	}
	c.made, c.files = append(c.made, file.Path), append(c.files, file)
	_, err := out.WriteString(text)
	c.err = cmp.Or(err, out.Sync(), out.Close())
}

func (c *creator) makeDir(dir string) {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return
	}
	c.makeDir(filepath.Dir(dir))
	if c.err != nil {
		return
	}
	c.err = os.Mkdir(dir, 0o700)
	if c.err == nil {
		c.made = append(c.made, dir)
	}
}

func (c *creator) undo() (err error) {
	for _, path := range slices.Backward(c.made) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
