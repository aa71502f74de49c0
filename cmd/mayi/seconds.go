package main

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/mayi/mayi/config/duration"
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
	length, err := duration.Parse(text)
	if err != nil || length <= 0 {
		return errors.New("it must be a time above zero, such as 90s, 12h or 7d")
	}
	*s = seconds(math.Ceil(length.Seconds()))
	return nil
}

func (s seconds) duration() time.Duration { return time.Duration(s) * time.Second }

func (s *seconds) String() string { return strconv.Itoa(int(*s)) }
func (s *seconds) Type() string   { return "time" }
