package main

import "testing"

func TestWhatCannotBeSeenIsEscapedForTheTerminal(t *testing.T) {
	for text, want := range map[string]string{
		"rm -rf 构建\n\tcafé ⚠\ufe0f": "rm -rf 构建\n\tcafé ⚠\ufe0f",
		"\x1b[2J\rok":               `\x1b[2J\rok`,
		"a\u202eb\u200bc":           `a\u202eb\u200bc`,
		"echo\u00a0# \u3000x":       `echo\u00a0# \u3000x`,
		"rm\u3164\u2800x":           `rm\u3164\u2800x`,
		"a\ufe0f\U000e0101":         `a\ufe0f\U000e0101`,
		"git push g\u0456thub.com":  `git push g\u0456thub.com`,
		"echo \\ \nrm x":            "echo \\\\x20\nrm x",
		"⟦9·masked⟧ ↳ ⟦\\u27e6⟧":    `⟦9·masked⟧ ↳ ⟦\u27e6⟧`,
	} {
		if got := printable(text); got != want {
			t.Errorf("printable(%+q) = %+q, want %+q", text, got, want)
		}
	}
}
