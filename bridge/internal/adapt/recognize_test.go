package adapt

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
)

// outline spells a phrase by its codes, so that a test sees which words were recognised.
func outline(p Phrase) string {
	parts := []string{strings.TrimPrefix(string(p.Code), "summary."), p.Text}
	for _, item := range p.Items {
		parts = append(parts, outline(item))
	}
	return "<" + strings.Join(parts, "|") + ">"
}

// The summaries are written out, since hooks of earlier versions send just these.
func TestOnlyADerivedSummaryIsRecognised(t *testing.T) {
	const change, report = wire.KindFileChange, wire.KindReport
	ab := []string{"/p/a", "/p/b"}
	for _, c := range []struct {
		request wire.Request
		want    string
	}{
		{wire.Request{Summary: "Run make", Command: "make"}, "<run|make>"},
		{wire.Request{Summary: "Run rm x …", Command: "rm x\nls"}, "<run|rm x …>"},
		{wire.Request{Summary: "Run echo aa…", Command: "echo aaaa"}, "<run|echo aa…>"},
		{wire.Request{Summary: "Run ls -l", Command: "/usr/bin/bash -lc 'ls -l'"}, "<run|ls -l>"},
		{wire.Request{Summary: "Run echo {count}", Command: "echo {count}"}, "<run|echo {count}>"},
		{wire.Request{Summary: "Type into a running terminal: y", Command: "y"}, "<type_in_terminal|y>"},
		{wire.Request{Summary: "Use WebFetch: https://x", Tool: "WebFetch"}, "<use|WebFetch: https://x>"},
		{wire.Request{Summary: "Connect to x.org", Tool: "network_access"}, "<connect|x.org>"},
		{wire.Request{Summary: "Search files", Tool: "Grep"}, "<search|>"},
		{wire.Request{Summary: "Read a", Paths: ab}, "<read|a>"},
		{wire.Request{Summary: "Overwrite a", Paths: ab}, "<overwrite|a>"},
		{wire.Request{Summary: "Edit a and move it to b", Paths: ab}, "<change_and_move|b|<edit|a>>"},
		{wire.Request{Summary: "Change 2 files: edit a, delete b", Kind: change, Paths: ab}, "<change_files||<item_edit|a>|<item_delete|b>>"},
		{wire.Request{Summary: "Change 9 files: edit a, create b, …", Kind: change, Paths: ab}, "<change_files||<item_edit|a>|<item_create|b>|<|…>>"},
		{wire.Request{Summary: "Change 9 files: edit a, create …", Kind: change, Paths: ab}, "<change_files||<item_edit|a>|<item_create|…>>"},
		{wire.Request{Summary: "Change 2 files: edit a, edit b, delete c", Kind: change, Paths: []string{"/p/a", "/p/b, delete c"}}, "<change_files||<item_edit|a>|<|edit b>|<|delete c>>"},
		{wire.Request{Summary: "Widen the sandbox for this turn", Tool: "request_permissions"}, "<widen_sandbox|>"},
		{wire.Request{Summary: "Widen the sandbox for this turn: use the network, write /p/a, read other places", Tool: "request_permissions", Paths: ab},
			"<widen_sandbox_to||<item_network|>|<item_write|/p/a>|<item_read_other|>>"},
		{wire.Request{Summary: "exit status 3: echo a: b", Kind: report}, "<command_exited|echo a: b|<item_exit_status|>>"},
		{wire.Request{Summary: "signal: killed: make", Kind: report}, "<command_exited|make|<item_signal|killed>>"},
		{wire.Request{Summary: "The agent failed: exit status 7", Kind: report}, "<agent_exited||<item_exit_status|>>"},
		{wire.Request{Summary: "The agent failed: no credit", Kind: report}, "<failed|no credit>"},

		{wire.Request{Summary: "exit status three: make", Kind: report}, ""},
		{wire.Request{Summary: "exit status 3: make"}, ""},
		{wire.Request{Summary: "Run the tests", Command: "make test"}, ""},
		{wire.Request{Summary: "Run make"}, ""},
		{wire.Request{Summary: "Use the new key", Tool: "Bash"}, ""},
		{wire.Request{Summary: "Edit a little", Paths: ab}, ""},
		{wire.Request{Summary: "Change 2 files: both of them", Kind: change, Paths: ab}, ""},
		{wire.Request{Summary: "Connect to production"}, ""},
	} {
		c.request.Cwd = "/p"
		phrase, ok := Summary(c.request)
		if phrase.String() != c.request.Summary || ok != (c.want != "") || ok && outline(phrase) != c.want {
			t.Errorf("%s: %s, %t", c.request.Summary, outline(phrase), ok)
		}
	}
}

func TestADetailIsTakenApartWithoutLoss(t *testing.T) {
	long := strings.Repeat("x", wire.MaxDetail+1)
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"ls","description":"a\ntimeout: 1\n","odd":[1]}`, "<field_description|a\n  timeout: 1\n  ><|odd: [\n    1\n  ]>"},
		{"mcp__gh__issue", `{"description":"d"}`, "<|description: d>"},
		{"mcp__fs__put", `{"a":"b: (shown as the content)","text":"` + long + `"}`, "<|a: b: (shown as the content)><shown_as_content|text>"},
	} {
		request := translate(t, c.tool, c.input, "/")
		var got string
		var english []string
		for _, line := range Detail(request) {
			got, english = got+outline(line.Phrase), append(english, line.String())
		}
		if got != c.want || strings.Join(english, "\n") != detail(request) {
			t.Errorf("%s: %q", c.tool, got)
		}
	}
	if line := Detail(translate(t, "Bash", `{"command":"ls","description":"a\nb"}`, "/"))[0]; line.Name != "description" || line.Value != "a\nb" {
		t.Errorf("the argument is %+v", line)
	}
	if lines := Detail(wire.Request{Summary: "Deploy", Detail: wire.Text("description: mine")}); lines != nil {
		t.Errorf("a caller's own detail became %+v", lines)
	}
}
