package claude

import "testing"

func TestARuleThatEditsBeyondTheProjectWidensTheSandbox(t *testing.T) {
	for rule, want := range map[string]string{
		"Edit(src/**)":      "",
		"Read(~/notes/**)":  "",
		"Edit(//etc/**)":    "the rule Edit(//etc/**)",
		"Write(~/notes/**)": "the rule Write(~/notes/**)",
		"Edit(src/../../x)": "the rule Edit(src/../../x)",
	} {
		if got := widens([]byte(`{"permissions":{"allow":["`+rule+`"]}}`), false); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}
