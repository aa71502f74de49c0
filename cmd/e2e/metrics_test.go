package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// seriesIn returns the value of each series in a scrape, under its name and labels.
func seriesIn(t *testing.T, scraped string) map[string]float64 {
	t.Helper()
	series := map[string]float64{}
	for line := range strings.Lines(scraped) {
		if at := strings.LastIndexByte(line, ' '); line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[at+1:]), 64)
			rig.Must(t, err)
			series[line[:at]] = value
		}
	}
	return series
}

// awaitMetrics waits for a scrape with those values, and returns all of it.
func awaitMetrics(t *testing.T, d *rig.Daemon, want map[string]float64) (series map[string]float64) {
	t.Helper()
	differing := ""
	defer func() {
		if differing != "" {
			t.Logf("%s should be %v in %v", differing, want[differing], series)
		}
	}()
	rig.Eventually(t, "the metrics", func() bool {
		_, scraped := fetch(t, d, rig.AdminKey, "/metrics")
		series, differing = seriesIn(t, scraped), ""
		for name, value := range want {
			if got, found := series[name]; !found || got != value {
				differing = name
			}
		}
		return differing == ""
	})
	return series
}

func TestMetricsFollowRequests(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail})
	want := map[string]float64{
		`mayi_outcomes_total{status="approved",via="human"}`:   1,
		`mayi_outcomes_total{status="approved",via="grant"}`:   2,
		`mayi_outcomes_total{status="denied",via="tier"}`:      1,
		`mayi_outcomes_total{status="denied",via="transport"}`: 0,
		`mayi_api_errors_total{code="unauthorized"}`:           1,
		`mayi_answer_seconds_bucket{le="300"}`:                 1,
		"mayi_answer_seconds_count":                            1,
		"mayi_ignored_replies_total":                           1,
		"mayi_pending_requests":                                1,
		"mayi_grants":                                          1,
		"mayi_mail_queue_depth":                                0,
	}
	atStart := map[string]float64{"mayi_ready": 1, "mayi_oldest_pending_age_seconds": 0}
	for name := range want {
		atStart[name] = 0
	}
	awaitMetrics(t, d, atStart)

	request := wire.Request{Summary: "counted", Tool: "Bash", SessionID: "s"}
	first := submit(t, d, rig.AgentKey, request)
	stranger := rig.Await(t, mail, rig.Alice, "request", "counted").Reply("yes")
	stranger.From = rig.Bob
	rig.Send(t, mail, stranger)
	rig.Answer(t, mail, rig.Alice, "counted", "always")
	wantStanding(t, d, first.ID, wire.StatusApproved, wire.ViaHuman)
	for _, key := range []string{rig.AgentKey, rig.AgentKey, rig.PlanKey, rig.OtherKey} {
		submit(t, d, key, request)
	}
	if status, _ := fetch(t, d, "", "/metrics"); status != http.StatusUnauthorized {
		t.Errorf("without a key, /metrics answers %d", status)
	}
	series := awaitMetrics(t, d, want)
	for _, name := range []string{"mayi_inbox_read_age_seconds", "mayi_oldest_pending_age_seconds", "mayi_answer_seconds_sum"} {
		if value := series[name]; value <= 0 || value > 10*rig.Patience.Seconds() {
			t.Errorf("%s is %v", name, value)
		}
	}
	_, scraped := fetch(t, d, rig.AdminKey, "/metrics")
	if version := strings.Fields(d.Admin("version").Stdout)[1]; !strings.Contains(scraped, `mayi_build_info{version="`+version+`"`) {
		t.Errorf("no mayi_build_info has the version %s", version)
	}
}

func TestAlertsAndManualNameRealMetrics(t *testing.T) {
	t.Parallel()
	d := prepareTLS(t, rig.StartLoopback(t)) // so that every metric is there
	d.Up()
	scraped := scrapeOverTLS(t, d)
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(rig.Root(), path))
		rig.Must(t, err)
		return string(text)
	}
	alerts, manual := read("packaging/alerts.yml"), read("docs/operations.md")

	selectors := regexp.MustCompile(`(mayi_[a-z_]+)(?:\{(\w+)=~?"([^"]*)"\})?`).FindAllStringSubmatch(alerts+manual, -1)
	if len(selectors) < 10 {
		t.Fatalf("found only %q", selectors)
	}
	for _, selector := range selectors {
		for value := range strings.SplitSeq(selector[3], "|") {
			pattern := `(?m)^# TYPE ` + selector[1] + ` `
			if value != "" {
				pattern = `(?m)^` + selector[1] + `\{.*\b` + selector[2] + `="` + value + `"`
			}
			if !regexp.MustCompile(pattern).MatchString(scraped) {
				t.Errorf("%s: no series matches %s", selector[0], pattern)
			}
		}
	}
	for _, family := range regexp.MustCompile(`(?m)^# TYPE (mayi_\w+)`).FindAllStringSubmatch(scraped, -1) {
		if !strings.Contains(manual, "`"+family[1]) {
			t.Errorf("docs/operations.md does not describe %s", family[1])
		}
	}
}
