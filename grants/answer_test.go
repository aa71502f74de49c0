package grants_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

// readTable returns the rows under a file's header. The first column may hold Go escapes such as \n.
func readTable(t testing.TB, name string) (rows [][2]string) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		escaped, want, ok := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		typed, err := strconv.Unquote(`"` + strings.ReplaceAll(escaped, `"`, `\"`) + `"`)
		if !ok || err != nil {
			t.Fatalf("%s: bad row %q", name, line)
		}
		rows = append(rows, [2]string{typed, want})
	}
	if len(rows) < 50 {
		t.Fatalf("%s has only %d rows", name, len(rows))
	}
	return rows[1:]
}

func label(r grants.Reading) string {
	switch {
	case r.Held != nil && r.Answer == grants.Deny:
		return "held"
	case r.Unclear && r.Answer == grants.Deny:
		return "unclear"
	case r.Unclear:
		return "unclear " + r.Answer.String()
	case r.Answer == grants.Deny:
		return "refusal"
	}
	return r.Answer.String()
}

// The tables, which are model-labelled, say of each reply what its writer meant. A yes may be held, and nothing else may allow.
func TestOnlyWhatWasMeantAsAYesAllows(t *testing.T) {
	may := map[string][]string{
		"allow": {"allow", "held"}, "always": {"always", "held"}, "unclear": {"unclear", "held"}, "refusal": {"refusal"}, "stop": {"stop"},
		"deny": {"unclear", "held", "refusal"},
	}
	for _, row := range slices.Concat(readTable(t, "answers.tsv"), readTable(t, "readings.tsv")) {
		// The signature is a second chance for the words to be overlooked.
		first, later, _ := strings.Cut(row[0], "\n")
		for _, reply := range []grants.Reply{fromAlice(row[0]), fromAlice(first + "\n-- \nAlice Wu\n" + later)} {
			if got := grants.ReadReply(reply, config.Replies{}); (first != "" || reply.Signature == "") && !slices.Contains(may[row[1]], label(got)) {
				t.Errorf("%+v: got %s (%s), meant as %s", reply, label(got), got.Cause.Code, row[1])
			}
		}
	}
}

func TestReplySettings(t *testing.T) {
	added := config.Replies{Allow: []string{"OK", "lgtm", "ship it", "可以", "好", "没问题", "👍", "да"}}
	exact := config.Replies{Exact: true, Allow: []string{"ok"}}
	for _, c := range []struct {
		replies config.Replies
		want    string
		typed   []string
	}{
		{added, "allow", []string{"ok", "Ok, thanks", "LGTM!", "Ship  it", "可以", "可以的", "可以执行", "好的，谢谢", "沒問題", "👍🏽", "Да."}},
		{added, "held", []string{"ok?", "ok but later", "ok, let me check", "可以吗", "可以理解", "好像有问题", "好多文件", "没问题再说", "👍👎"}},
		{added, "unclear", []string{"okra", "ship items", "даже"}},
		{added, "refusal", []string{"no", "拒绝"}},
		{exact, "allow", []string{"yes", "Approved.", "同意！", "ok"}},
		{exact, "always", []string{"always", "一直同意。"}},
		{exact, "unclear", []string{"yes please", "同意吧", "yes 👍", "always allow", "yes\nAlice", "yes\nadd the disclaimer first", "yes\n\nStaging, please.", "yes\n\nProduction must stay untouched.", "yes\n\nbut wait"}},
		{exact, "held", []string{"yes?"}},
		{exact, "stop", []string{"stop"}},
	} {
		for _, typed := range c.typed {
			if got := grants.ReadReply(grants.Typing(typed), c.replies); label(got) != c.want {
				t.Errorf("%q with %+v: got %s (%s), want %s", typed, c.replies, label(got), got.Cause.Code, c.want)
			}
		}
	}
}

func TestLongTextNeverAllows(t *testing.T) {
	padding := strings.Repeat("fine and well\n", 10_000)
	for typed, want := range map[string]string{
		"yes " + padding[:1000]:             "held",
		"yes\n\n" + padding[:1000]:          "held",
		"yes\n\n" + padding + "\n\nBut no.": "held",
		"no\n\n" + padding:                  "refusal",
		"stop\n\n" + padding:                "stop",
	} {
		if got := grants.ReadReply(grants.Typing(typed), config.Replies{}); label(got) != want {
			t.Errorf("%.12q… of %d bytes: got %s, want %s", typed, len(typed), label(got), want)
		}
	}
}

func TestBeginsWithAllowWord(t *testing.T) {
	replies := config.Replies{Allow: []string{"ok", ""}}
	for line, want := range map[string]bool{
		"Yesterday": true, "Approval": false, "approve?": true, " \u200bＡllowing": true, "同意不了": true, "一直同意": true, "okra": true,
		"": false, "│ yes": false, "> yes": false, "[allow]": false, "- yes": false, "不同意": false,
	} {
		if got := grants.BeginsWithAllowWord(line, replies); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func FuzzReadAnswer(f *testing.F) {
	for _, row := range readTable(f, "answers.tsv") {
		f.Add(row[0])
	}
	f.Fuzz(func(t *testing.T, typed string) {
		allows := func(text string, replies config.Replies) bool {
			answer := grants.ReadReply(grants.Typing(text), replies).Answer
			return answer == grants.Allow || answer == grants.Always
		}
		switch allowed := allows(typed, config.Replies{}); {
		case allowed && !grants.BeginsWithAllowWord(typed, config.Replies{}):
			t.Error("allowed without an allow word")
		case !allowed && allows(typed, config.Replies{Exact: true}):
			t.Error("exact allowed what the usual reading denies")
		case allows("> "+typed, config.Replies{}):
			t.Error("a quoted line allowed")
		case allowed && allows(typed+"\n\nBut wait.", config.Replies{}):
			t.Error("a retraction was missed")
		}
	})
}
