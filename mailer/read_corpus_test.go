package mailer_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/mailer"
)

type corpusFile struct {
	name, kind, firstLine, returnedID string
	raw                               []byte
}

// loadCorpus reads other projects' test mail, which is not ours to ship. docs/replies.md describes it.
func loadCorpus(t *testing.T) []corpusFile {
	t.Helper()
	named := os.Getenv("MAYI_TEST_CORPUS")
	corpusDir := cmp.Or(named, "../../shared/mail-corpus")
	labels, err := os.ReadFile(filepath.Join(corpusDir, "labels.tsv"))
	if os.IsNotExist(err) && named == "" {
		t.Skipf("there is no corpus in %s", corpusDir)
	}
	if err != nil {
		t.Fatal(err)
	}
	var files []corpusFile
	for _, row := range strings.Split(strings.TrimRight(string(labels), "\r\n"), "\n")[1:] {
		columns := strings.Split(strings.TrimSuffix(row, "\r"), "\t")
		raw, err := os.ReadFile(filepath.Join(corpusDir, columns[0]))
		if err != nil {
			t.Fatal(err)
		}
		if kind, ok := map[string]string{".txt": "plain", ".html": "html"}[filepath.Ext(columns[0])]; ok {
			raw = append([]byte("From: a@example.com\nSubject: Re: test\nContent-Type: text/"+kind+"; charset=utf-8\n\n"), raw...)
		}
		files = append(files, corpusFile{columns[0], columns[3], columns[5], strings.Trim(columns[7], "<>"), raw})
	}
	return files
}

func TestCorpus(t *testing.T) {
	type score struct{ right, of int }
	scores := map[string]score{}
	for _, file := range loadCorpus(t) {
		got, err := mailer.Read(file.raw, nil)
		if err != nil {
			t.Errorf("%s: %v", file.name, err)
		}
		count := func(measure string, right bool) {
			s := scores[measure]
			if s.of++; right {
				s.right++
			} else {
				t.Logf("%s misses %q: %s (%s), typed %.80q, refers to %q", file.name, measure, got.Class, got.Why, got.Typed, got.Refers)
			}
			scores[measure] = s
		}
		switch file.kind {
		case "reply":
			first, _, _ := strings.Cut(got.Typed, "\n")
			count("replies read as replies", got.Class == mailer.ClassReply)
			count("first lines in the free text", got.Doubts.OfText.Code == "" && strings.Contains(strings.Join(strings.Fields(got.Text), " "), file.firstLine))
			count("first lines right", strings.Join(strings.Fields(first), " ") == file.firstLine)
		case "bounce-permanent":
			count("final bounces recognised", got.Class == mailer.ClassBounce)
		case "bounce-temporary":
			count("delays read as delays", got.Class == mailer.ClassDelay)
		default:
			count("other automatic mail read as such", got.Class == mailer.ClassAutomatic)
		}
		if file.kind != "reply" {
			count("automatic mail not read as a reply", got.Class != mailer.ClassReply)
		}
		if file.returnedID != "" {
			count("returned ids found", slices.Contains(got.Refers, file.returnedID))
		}
	}
	for measure, percent := range map[string]int{
		"replies read as replies": 100, "first lines right": 98, "first lines in the free text": 100, "final bounces recognised": 95, "delays read as delays": 100,
		"other automatic mail read as such": 100, "automatic mail not read as a reply": 100, "returned ids found": 95,
	} {
		s := scores[measure]
		t.Logf("%s: %d of %d", measure, s.right, s.of)
		if s.of == 0 || 100*s.right < percent*s.of {
			t.Errorf("%s: want at least %d%%", measure, percent)
		}
	}
}
