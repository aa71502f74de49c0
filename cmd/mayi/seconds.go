package main

import (
	"errors"
	"math"
	"strconv"
	"time"
)

// seconds is a flag that takes a duration, or a bare number of seconds.
type seconds int

// Set leaves the default for an empty value, which is what an unset variable in a script gives.
func (s *seconds) Set(text string) error {
	if text == "" {
		return nil
	}
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("it must be a time above zero, such as 90s, 10m or 12h")
	}
	*s = seconds(math.Ceil(duration.Seconds()))
	return nil
}

func (s *seconds) String() string { return strconv.Itoa(int(*s)) }
func (s *seconds) Type() string   { return "time" }
