// Package duration reads lengths of time as people write them in settings and flags.
package duration

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

var days = regexp.MustCompile(`[0-9.]+d`)

// Parse is time.ParseDuration with one more unit: "d", which is 24 hours.
func Parse(text string) (time.Duration, error) {
	return time.ParseDuration(days.ReplaceAllStringFunc(text, func(written string) string {
		count, err := strconv.ParseFloat(written[:len(written)-1], 64)
		if err != nil {
			return written
		}
		return fmt.Sprintf("%fh", 24*count)
	}))
}
