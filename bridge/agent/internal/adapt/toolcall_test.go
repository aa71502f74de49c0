package adapt

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/wire"
)

// newProject makes a folder with these files.
func newProject(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func translate(t *testing.T, tool, input, cwd string) wire.Request {
	t.Helper()
	var fields Fields
	if err := json.Unmarshal([]byte(input), &fields); err != nil {
		t.Fatal(err)
	}
	request, err := ToolCall(tool, fields, cwd)
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func detail(request wire.Request) string {
	var text string
	_ = json.Unmarshal(request.Detail, &text)
	return text
}

// spelt writes a phrase as its codes and arguments.
func spelt(phrase wire.Phrase) string {
	_, name, _ := strings.Cut(phrase.Code, ".")
	words := []string{name, phrase.Text}
	for _, item := range phrase.Items {
		words = append(words, spelt(item))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func factsOf(request wire.Request) string {
	var all []string
	for _, fact := range request.Facts {
		all = append(all, spelt(fact.Phrase))
	}
	return strings.Join(all, ", ")
}

func TestToolCall(t *testing.T) {
	dir := newProject(t, map[string]string{"a.txt": "one\ntwo\nthree\ntwo\n", "blob": "\xff\xfe"})
	const patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: ../b.txt\n@@\n-one\n+1\n  *** Delete File: /etc/hosts\n*** End Patch"
	type shown struct{ summary, command, cwd, paths, content, detail, facts, why string }
	for _, c := range []struct {
		tool, input string
		want        shown
	}{
		{"Bash", `{"command":"make test","description":"a\nb: c","dangerouslyDisableSandbox":true,"timeout":90000,"run_in_background":false}`,
			shown{summary: "run", command: "make test", facts: "no_sandbox, timeout 1m30s", why: "a\nb: c"}},
		{"Bash", `{"command":"ls","run_in_background":"a\nb: c"}`, shown{summary: "run", command: "ls", detail: "run_in_background: a\n  b: c"}},
		{"Bash", `{"command":"rm -r x\nls","Command":"ls"}`, shown{summary: "run", command: "rm -r x\nls", detail: "Command: ls"}},
		{"Monitor", `{"command":"tail -f x"}`, shown{summary: "run", command: "tail -f x"}},
		{"Monitor", `{"ws":{"url":"wss://x"}}`, shown{summary: "use", detail: "ws: {\n    \"url\": \"wss://x\"\n  }"}},
		{"run_shell_command", `{"command":"ls","dir_path":"sub"}`, shown{summary: "run", command: "ls", cwd: "DIR/sub"}},
		{"write_file", `{"file_path":"new.txt","content":"hi\n"}`, shown{summary: "create DIR/new.txt", paths: "DIR/new.txt", content: "hi\n"}},
		{"Write", `{"file_path":"a.txt","content":"one\n"}`,
			shown{summary: "overwrite DIR/a.txt", paths: "DIR/a.txt", content: "--- DIR/a.txt\n+++ DIR/a.txt\n@@ -1,4 +1 @@\n one\n-two\n-three\n-two\n"}},
		{"Write", `{"file_path":"blob","content":"x"}`, shown{summary: "overwrite DIR/blob", paths: "DIR/blob", content: "x"}},
		{"Edit", `{"file_path":"a.txt","old_string":"two","new_string":"2","replace_all":true}`,
			shown{summary: "edit DIR/a.txt", paths: "DIR/a.txt", content: "--- DIR/a.txt\n+++ DIR/a.txt\n@@ -1,4 +1,4 @@\n one\n-two\n+2\n three\n-two\n+2\n", facts: "replace_all"}},
		{"Edit", `{"file_path":"a.txt","old_string":"ne","new_string":""}`,
			shown{summary: "edit DIR/a.txt", paths: "DIR/a.txt", content: "--- DIR/a.txt\n+++ DIR/a.txt\n@@ -1,4 +1,3 @@\n-one\n-two\n+otwo\n three\n two\n"}},
		{"replace", `{"file_path":"/no/file","old_string":"a","new_string":"b"}`,
			shown{summary: "edit /no/file", paths: "/no/file", content: "--- /no/file\n+++ /no/file\n@@ -1 +1 @@\n-a\n+b\n"}},
		{"NotebookEdit", `{"notebook_path":"n.ipynb","new_source":"x = 1","cell_id":"c"}`,
			shown{summary: "edit DIR/n.ipynb", paths: "DIR/n.ipynb", content: "x = 1", detail: "cell_id: c"}},
		{"apply_patch", fmt.Sprintf(`{"command":%q}`, patch),
			shown{summary: "change_files item_edit DIR/a.txt item_delete /etc/hosts", paths: "DIR/a.txt " + filepath.Dir(dir) + "/b.txt /etc/hosts", content: patch}},
		{"apply_patch", `{"command":"*** Add File: a.txt\n+x"}`, shown{summary: "overwrite DIR/a.txt", paths: "DIR/a.txt", content: "*** Add File: a.txt\n+x"}},
		{"Write", `{"file_path":"run.sh","content":"@@ -1 +0,0 @@\n-x; rm -r y\n"}`,
			shown{summary: "create DIR/run.sh", paths: "DIR/run.sh", content: "--- /dev/null\n+++ DIR/run.sh\n@@ -0,0 +1,2 @@\n+@@ -1 +0,0 @@\n+-x; rm -r y\n"}},
		{"Read", `{"file_path":"/no/secret"}`, shown{summary: "read /no/secret", paths: "/no/secret"}},
		{"WebFetch", `{"url":"https://example.com","prompt":"p"}`, shown{summary: "use https://example.com", detail: "prompt: p\nurl: https://example.com"}},
		{"mcp__db__run", `{"command":"ls","path":"x","id":12345678901234567890}`, shown{summary: "use", detail: "command: ls\nid: 12345678901234567890\npath: x"}},
	} {
		r := translate(t, c.tool, c.input, dir)
		anon := strings.NewReplacer(dir, "DIR").Replace
		got := shown{anon(spelt(*r.Phrase)), r.Command, anon(r.Cwd), anon(strings.Join(r.Paths, " ")), anon(r.Content), detail(r), factsOf(r), r.Why}
		if c.want.cwd == "" {
			c.want.cwd = "DIR"
		}
		if got != c.want || r.Tool != c.tool {
			t.Errorf("%s %s\n got %q\nwant %q", c.tool, c.input, got, c.want)
		}
	}
}

func TestACallThatCannotBeShownFails(t *testing.T) {
	for _, c := range [][2]string{
		{"Bash", `{}`}, {"Bash", `{"command":["rm","x"]}`}, {"Bash", `{"command":" "}`}, {"Write", `{"file_path":"a"}`},
		{"Write", `{"file_path":"a","content":null}`}, {"Edit", `{"file_path":"a","new_string":"b"}`}, {"apply_patch", `{"command":"rm x"}`},
		{"apply_patch", `{"command":"*** Add File: src/.\t./.env\n+x"}`}, {"apply_patch", `{"command":"*** Update File: a\n*** Move to: .\r./a"}`},
	} {
		var fields Fields
		_ = json.Unmarshal([]byte(c[1]), &fields)
		if request, err := ToolCall(c[0], fields, "/"); err == nil {
			t.Errorf("%s became %+v", c, request)
		}
	}
}

func TestAFileOfOneMiBAlwaysFits(t *testing.T) {
	const size = 1 << 20
	lines := func(format string) string {
		var text strings.Builder
		for i := 0; text.Len() < size; i++ {
			fmt.Fprintf(&text, format, i, strings.Repeat("文", 60))
		}
		return strings.ToValidUTF8(text.String()[:size], "")
	}
	old := lines("old %d %s\n")
	dir := newProject(t, map[string]string{"old": old})
	path := filepath.Join(dir, "old")
	for name, text := range map[string]string{
		"lines": lines("<new> \"%d\" %.0s and so on, and so forth\n"), "controls": strings.Repeat("\x00", size),
	} {
		for how, change := range map[string]Change{
			"create": Write(dir, path+"2", text), "overwrite": Write(dir, path, text), "edit": edit("Edit", dir, path, old, text),
			"add": Added(path, text), "patch": Patched(path, "", hunks(old, text)),
		} {
			request := FileChanges(dir, []Change{change})
			if !fits(request) {
				t.Errorf("%s of %s does not fit", how, name)
			}
			if strings.HasPrefix(request.Content, "--- ") {
				continue
			}
			if !strings.HasPrefix(pictured(text), pictured(request.Content)) || utf8.RuneCountInString(request.Content) < utf8.RuneCountInString(text)-1 {
				t.Errorf("%s of %s shows neither a diff nor the new text", how, name)
			}
			if change.Verb != Create && !strings.Contains(factsOf(request), "new_text_only") {
				t.Errorf("%s of %s leaves the old text out without saying so", how, name)
			}
		}
	}
	if request := FileChanges(dir, []Change{edit("Edit", dir, path, "old 777 ", "new ")}); len(request.Content) > 3000 {
		t.Errorf("a one-line edit of a big file takes %d bytes", len(request.Content))
	}
}

func TestLongArgumentsMoveToTheContent(t *testing.T) {
	long := strings.Repeat("x", wire.MaxDetail) + "END"
	request := translate(t, "mcp__db__run", `{"a":"`+long+`","b":"`+long+`"}`, "/")
	if request.Detail != nil || request.Content != "b: "+long+"\n\n"+long {
		t.Errorf("%d bytes of detail and %d of content", len(request.Detail), len(request.Content))
	}
	file := strings.Repeat("abc\n", 1<<18)
	request = translate(t, "mcp__fs__write", fmt.Sprintf(`{"path":"p","text":%q}`, file), "/")
	if !fits(request) || request.Content != file || detail(request) != "path: p" || factsOf(request) != "shown_as_content text" {
		t.Errorf("a file of 1 MiB gives %d bytes of content and the detail %.100q", len(request.Content), detail(request))
	}
}

func TestLinksAreFollowed(t *testing.T) {
	outside, _ := filepath.EvalSymlinks(t.TempDir())
	dir := t.TempDir()
	alias := filepath.Join(t.TempDir(), "alias")
	for link, target := range map[string]string{dir + "/folder": outside, dir + "/dangling": outside + "/new", dir + "/loop": "loop/x", alias: dir} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	for name, also := range map[string][]string{"folder/a/b": {outside + "/a/b"}, "dangling": {outside + "/new"}, "plain": nil} {
		got := translate(t, "Write", `{"file_path":"`+name+`","content":""}`, alias).Paths
		if want := append([]string{filepath.Join(alias, name)}, also...); !slices.Equal(got, want) {
			t.Errorf("%s: %q, not %q", name, got, want)
		}
	}
	if got := translate(t, "Write", `{"file_path":"loop","content":""}`, dir).Paths; got[0] != dir+"/loop" {
		t.Errorf("a loop of links gives %q", got)
	}
}

func TestAPathThatTheHostWouldRewriteIsRefused(t *testing.T) {
	cwd := t.TempDir()
	for _, name := range []string{"@types", "prod"} {
		if err := os.Mkdir(filepath.Join(cwd, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(cwd, "prod", "db.yaml"), []byte("a"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ tool, path, before, refusal string }{
		{"replace", "db.yaml", "a", "searched for"},
		{"replace", "prod/db.yaml", "a", ""},
		{"replace", "new.yaml", "", ""},
		{"replace", filepath.Join(cwd, "db.yaml"), "a", ""},
		{"write_file", "@prod/x", "", "lose its @"},
		{"write_file", "@/prod/x", "", "lose its @"},
		{"write_file", "@types/x", "", ""},
		{"write_file", "%70rod/x", "", "percent-decoded"},
		{"write_file", "100%.txt", "", ""},
		{"write_file", "pr\x00od/x", "", "dropped"},
		{"Write", "%70rod/x", "", ""},
		{"Write", "~/.bashrc", "", "home folder"},
		{"Write", "~notes.txt", "", ""},
		{"Edit", " /etc/hosts", "a", "dropped"},
		{"mcp__files__put", "~/x", "", ""},
	} {
		input := Fields{"file_path": wire.Text(c.path), "content": wire.Text("b"), "old_string": json.RawMessage(`"` + c.before + `"`), "new_string": wire.Text("b")}
		if _, err := ToolCall(c.tool, input, cwd); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s %q: got %v, want %q", c.tool, c.path, err, c.refusal)
		}
	}
}

func TestADiffShowsOnlyWhatChanged(t *testing.T) {
	var before, after strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&before, "line %d\n}\n", i)
		if i%25 == 0 {
			after.WriteString("new ")
		}
		fmt.Fprintf(&after, "line %d\n}\n", i)
	}
	if diff := hunks(before.String(), after.String()); strings.Count(diff, "\n-") != 80 || strings.Count(diff, "\n+") != 80 {
		t.Errorf("%d removed, %d added", strings.Count(diff, "\n-"), strings.Count(diff, "\n+"))
	}
}

func TestADiffsLinesStandWhereItSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var before []string
		for range 1 + random.IntN(30) {
			before = append(before, fmt.Sprintln(random.IntN(4)))
		}
		after := slices.Clone(before)
		for range 1 + random.IntN(2) {
			at := random.IntN(len(after))
			after = slices.Replace(after, at, at+random.IntN(2), "new\n")
		}
		diff := hunks(strings.Join(before, ""), strings.Join(after, ""))
		var patched []string
		taken := 0
		for line := range strings.Lines(diff) {
			var first int
			if n, _ := fmt.Sscanf(line, "@@ -%d", &first); n == 1 {
				patched, taken = append(patched, before[taken:first-1]...), first-1
				continue
			}
			if line[0] != '+' {
				if taken++; before[taken-1] != line[1:] {
					t.Fatalf("%q has no %q in line %d:\n%s", before, line, taken, diff)
				}
			}
			if line[0] != '-' {
				patched = append(patched, line[1:])
			}
		}
		if patched = append(patched, before[taken:]...); !slices.Equal(patched, after) {
			t.Fatalf("%q became %q, and not %q, by\n%s", before, patched, after, diff)
		}
	}
	if got := hunks("1\n2\n3\n4\n5\n6\n7\n8\n9\n", "1\n2\n3\n4\nx\n6\n7\n8\n9\n"); got != "@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+x\n 6\n 7\n 8\n" {
		t.Errorf("the context is\n%s", got)
	}
}

func TestAReplacementInALargeFileShowsItsTwoTexts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big")
	for _, text := range []string{strings.Repeat("call oldName with some arguments\n", 22_000), "oldName" + strings.Repeat("\n", 4_000_000) + "oldName"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		request, err := ToolCall("Edit", Fields{"file_path": wire.Text(path), "old_string": wire.Text("oldName"), "new_string": wire.Text("newName")}, "/")
		if err != nil || !strings.Contains(request.Content, "-oldName\n+newName") || request.Facts[0].Count != strings.Count(text, "oldName") {
			t.Errorf("%.200q, %s, %v", request.Content, request.Detail, err)
		}
	}
}
