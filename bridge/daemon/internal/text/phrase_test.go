package text

import (
	"testing"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

func TestASummaryIsReadFromTheRequest(t *testing.T) {
	edit := wire.Phrase{Code: "summary.edit", Text: "/p/a.go"}
	for _, c := range []struct {
		action           store.Action
		english, chinese string
	}{
		{store.Action{Phrase: &wire.Phrase{Code: "summary.run", Text: "ls"}, Command: "rm -r x\nls"}, "Run rm -r x …", "运行 rm -r x …"},
		{store.Action{Phrase: &wire.Phrase{Code: "summary.run"}, Command: "/bin/bash -lc 'make test'"}, "Run make test", "运行 make test"},
		{store.Action{Phrase: &edit, Paths: []string{"/p/a.go"}, Cwd: "/p"}, "Edit a.go", "修改 a.go"},
		{store.Action{Phrase: &edit, Paths: []string{"/p/a.go"}, Cwd: "/p/a"}, "Edit /p/a.go", "修改 /p/a.go"},
		{store.Action{Phrase: &wire.Phrase{Code: "summary.use", Text: "{{.Tool}}"}, Tool: "WebSearch"}, "Use WebSearch: {{.Tool}}", "使用 WebSearch：{{.Tool}}"},
		{store.Action{Summary: "Run make", Command: "make"}, "Run make", "Run make"},
	} {
		if err := WordPhrases(&c.action); err != nil || c.action.Summary != c.english {
			t.Errorf("got %q and %v, want %q", c.action.Summary, err, c.english)
		}
		if got := In("zh").Summary(lifecycle.SnapshotOf(store.Request{Action: c.action})); got != c.chinese {
			t.Errorf("got %q, want %q", got, c.chinese)
		}
	}
}

func TestACodeCannotMisstateARequest(t *testing.T) {
	for name, action := range map[string]store.Action{
		"a command as a read":      {Phrase: &wire.Phrase{Code: "summary.read", Text: "/a"}, Paths: []string{"/a"}, Command: "rm /a"},
		"another file":             {Phrase: &wire.Phrase{Code: "summary.edit", Text: "/notes"}, Paths: []string{"/etc/hosts"}},
		"another file, in a list":  {Phrase: &wire.Phrase{Code: "summary.change_files", Items: []wire.Phrase{{Code: "summary.item_edit", Text: "/notes"}}}},
		"no command":               {Phrase: &wire.Phrase{Code: "summary.run", Text: "ls"}, Paths: []string{"/a"}},
		"the words of an outcome":  {Phrase: &wire.Phrase{Code: "reason.full_tier"}},
		"an outcome as a fact":     {Summary: "x", Facts: []wire.Fact{{Phrase: wire.Phrase{Code: "reason.only_reads"}}}},
		"an allow word as an item": {Summary: "x", Facts: []wire.Fact{{Phrase: wire.Phrase{Code: "fact.background", Items: []wire.Phrase{{Code: "letter.word_allow"}}}}}},
		"an unknown code":          {Summary: "x", Facts: []wire.Fact{{Phrase: wire.Phrase{Code: "fact.of_next_year"}}}},
	} {
		if err := WordPhrases(&action); err == nil {
			t.Errorf("%s was taken, as %q", name, action.Summary)
		}
	}
}

func TestAReportThatOnlySaysDoneNamesItsTask(t *testing.T) {
	report := lifecycle.SnapshotOf(store.Request{Action: store.Action{Kind: wire.KindReport, Summary: "Done.", Goal: "Fix the cart"}})
	if got := In("en").Summary(report); got != "Fix the cart: Done." {
		t.Errorf("got %q", got)
	}
}
