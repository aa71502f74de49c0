package text

import (
	"strings"
	"time"
)

// Duration gives d in its two largest units, rounded to the smaller.
func (w Words) Duration(d time.Duration) string {
	const day = 24 * time.Hour
	units := []struct {
		size time.Duration
		code string
	}{{day, "time.days"}, {time.Hour, "time.hours"}, {time.Minute, "time.minutes"}, {time.Second, "time.seconds"}}
	switch {
	case d >= 2*day:
		d = d.Round(time.Hour)
	case d >= 5*time.Minute:
		d, units = d.Round(time.Minute), units[1:]
	default:
		d = max(d.Round(time.Second), time.Second)
	}
	var parts []string
	for _, unit := range units {
		if count := int(d / unit.size); count > 0 {
			parts = append(parts, w.With(unit.code, Args{Count: count}))
		}
		d %= unit.size
	}
	return strings.Join(parts, " ")
}

// Time gives t in the zone of now, and names the day unless it is today's.
func (w Words) Time(t, now time.Time) string { return w.dated("15:04 MST", t, now) }

// Moment is Time to the second.
func (w Words) Moment(t, now time.Time) string { return w.dated("15:04:05 MST", t, now) }

func (w Words) dated(layout string, t, now time.Time) string {
	t = t.In(now.Location())
	if t.Year() != now.Year() {
		layout = w.Say("time.layout_with_year") + layout
	} else if t.YearDay() != now.YearDay() {
		layout = w.Say("time.layout_with_day") + layout
	}
	return t.Format(layout)
}
