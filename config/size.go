package config

import (
	"errors"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Size is a number of bytes.
type Size int64

// ParseSize reads a size such as "500MB" or "2 GiB".
func ParseSize(text string) (Size, error) {
	bytes, err := humanize.ParseBytes(strings.TrimSpace(text))
	// A bare number may have been meant as megabytes, and a comma as a decimal point.
	ambiguous := strings.Trim(text, "0123456789. ") == "" || strings.Contains(text, ",")
	switch {
	case err != nil || ambiguous || bytes > math.MaxInt64:
		return 0, errors.New(`must be a size in quotes, with its unit, such as "500MB" or "2GiB"`)
	case bytes == 0:
		return 0, errors.New("must be more than zero; leave it out for no limit")
	}
	return Size(bytes), nil
}

// String rounds the size for people, as in "1.5 GB".
func (s Size) String() string { return humanize.Bytes(uint64(max(s, 0))) }
