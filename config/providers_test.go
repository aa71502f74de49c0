package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestProviderTableAgreesWithPresets(t *testing.T) {
	const page = "../docs/mailboxes.md"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(text), "## Providers")
	section, _, _ = strings.Cut(section, "\n## ")

	type entry struct {
		imap, smtp       string
		oauth, oauthOnly bool
	}
	documented := map[entry]bool{}
	quoted := regexp.MustCompile("`([^`]+)`")
	for line := range strings.Lines(section) {
		cells := strings.Split(line, " | ")
		if len(cells) < 4 {
			continue
		}
		imap, smtp := quoted.FindAllStringSubmatch(cells[1], -1), quoted.FindAllStringSubmatch(cells[2], -1)
		if len(imap) != len(smtp) {
			t.Fatalf("%s: the servers of %q do not pair up", page, cells[0])
		}
		for i := range imap {
			documented[entry{imap[i][1], smtp[i][1], strings.Contains(cells[3], "OAuth"), cells[3] == "OAuth only"}] = true
		}
	}

	for _, p := range Providers() {
		imap, smtp := fmt.Sprintf("%s:%d", p.IMAP.Host, p.IMAP.Port), fmt.Sprintf("%s:%d", p.SMTP.Host, p.SMTP.Port)
		preset := entry{strings.TrimSuffix(imap, ":993"), smtp, p.OAuth != "", p.OAuthOnly}
		if !documented[preset] {
			t.Errorf("%s lacks the preset %s: %+v", page, p.Name, preset)
		}
		delete(documented, preset)
	}
	for row := range documented {
		t.Errorf("%s has %+v, which is no preset", page, row)
	}
}
