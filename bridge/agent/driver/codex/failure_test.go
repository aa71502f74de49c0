package codex

import (
	"encoding/json"
	"testing"
	"time"
)

func TestALimitIsToldFromOtherFailures(t *testing.T) {
	for info, limit := range map[string]bool{
		`"usageLimitExceeded"`: true, `"rateLimitExceeded"`: true, `{"responseTooManyFailedAttempts":{"httpStatusCode":429}}`: true,
		`"contextWindowExceeded"`: false, `{"httpConnectionFailed":{"httpStatusCode":null}}`: false, `null`: false, ``: false,
	} {
		if got := (turnError{CodexErrorInfo: json.RawMessage(info)}).isLimit(); got != limit {
			t.Errorf("%s is a limit: %t", info, got)
		}
	}
}

func TestWhenALimitIsLifted(t *testing.T) {
	zone := time.FixedZone("east", 8*3600)
	now := time.Date(2026, 12, 31, 10, 0, 0, 0, zone)
	var spent, halfSpent rateLimits
	spent.Primary.UsedPercent, spent.Primary.ResetsAt, spent.Secondary.ResetsAt = 100, now.Unix()+90, now.Unix()+9000
	halfSpent.Primary.UsedPercent, halfSpent.Primary.ResetsAt = 50, now.Unix()+90
	for _, c := range []struct {
		limits  rateLimits
		message string
		want    time.Time
	}{
		{spent, "or try again at 4:37 PM.", now.Add(90 * time.Second)},
		{halfSpent, "or try again at 4:37 PM.", time.Date(2026, 12, 31, 16, 38, 0, 0, zone)},
		{rateLimits{}, "Try again at Jan 2nd, 2027 10:10 AM.", time.Date(2027, 1, 2, 10, 11, 0, 0, zone)},
		{halfSpent, "Try again later.", time.Time{}},
	} {
		if got := c.limits.liftedAt(c.message, now); !got.Equal(c.want) {
			t.Errorf("%q: got %v, want %v", c.message, got, c.want)
		}
	}
}
