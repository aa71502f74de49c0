//go:build !unix

package run

import (
	"io"
	"os"
)

// tap returns a writer whose text goes to both kept and to. There is no SIGPIPE here,
// so what the command leaves in the background lives on, and only its output is lost.
func tap(kept io.Writer, to *os.File) (in io.Writer, untap func(), err error) {
	return io.MultiWriter(kept, to), func() {}, nil
}
