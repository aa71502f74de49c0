package text

import (
	"testing"
	"time"

	"github.com/mayi/mayi/config"
)

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "1 second", 90 * time.Second: "1 minute 30 seconds", time.Hour - time.Second: "1 hour",
		24 * time.Hour: "24 hours", 95 * time.Minute: "1 hour 35 minutes", 73 * time.Hour: "3 days 1 hour",
	} {
		if got := In(config.English).Duration(d); got != want {
			t.Errorf("Duration(%v) = %q, want %q", d, got, want)
		}
	}
}
