package config

import (
	"time"
	_ "time/tzdata" // A container or Windows has no zone files.
)

// Location returns the zone in which times are shown. It reads the zone's rules, so keep the result.
func (c *Config) Location() *time.Location {
	location, err := time.LoadLocation(c.Timezone)
	if c.Timezone == "" || err != nil {
		return time.Local
	}
	return location
}

func (f *file) checkTimezone(c *Config) {
	if _, err := time.LoadLocation(c.Timezone); err != nil {
		f.fault("timezone", `%.40q is not a known zone: give its IANA name, with its capitals, such as "Asia/Shanghai", "America/New_York" or "UTC"`, c.Timezone)
	}
}
