package codex

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// turnError is why a turn has failed, or is being retried.
type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a word, or an object with one member.
	CodexErrorInfo json.RawMessage
}

func (e turnError) String() string {
	if strings.Contains(e.Message, e.AdditionalDetails) {
		return e.Message
	}
	return e.Message + " (" + e.AdditionalDetails + ")"
}

func (e turnError) isLimit() bool {
	var word string
	if json.Unmarshal(e.CodexErrorInfo, &word) == nil {
		return strings.HasSuffix(word, "LimitExceeded")
	}
	var failed map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(e.CodexErrorInfo, &failed) // what is not known is no limit
	for _, each := range failed {
		return each.HTTPStatusCode == http.StatusTooManyRequests
	}
	return false
}

// rateLimits is what the provider last said of the account's use.
type rateLimits struct {
	Primary, Secondary struct {
		UsedPercent float64
		ResetsAt    int64
	}
}

// liftedAt is when work can go on, or zero. Only some providers send their windows, so failing those it reads Codex's message.
func (l rateLimits) liftedAt(message string, now time.Time) time.Time {
	var latest int64
	if l.Primary.UsedPercent >= 100 {
		latest = l.Primary.ResetsAt
	}
	if l.Secondary.UsedPercent >= 100 {
		latest = max(latest, l.Secondary.ResetsAt)
	}
	if latest > now.Unix() {
		return time.Unix(latest, 0)
	}
	// The time is local and cut to the minute, and has no date if it is today's.
	found := regexp.MustCompile(`[Tt]ry again at (?:(\w+ \d+)\w\w, (\d+) )?(\d+:\d\d [AP]M)`).FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	day := found[1] + " " + found[2]
	if found[1] == "" {
		day = now.Format("Jan 2 2006")
	}
	at, err := time.ParseInLocation("Jan 2 2006 3:04 PM", day+" "+found[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute)
}
