package token

import (
	"slices"
	"strings"
	"testing"
)

func TestTokensAreFoundOnceInAnyCase(t *testing.T) {
	first, second := New(), New()
	text := "Re: [" + strings.ToUpper(first) + "] mayi-short <" + first + ".ask@example.com> mayi-" + second
	if got, want := In(text, 5), []string{first, second}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
	if got := In(text+New(), 1); len(got) != 2 {
		t.Errorf("found %d tokens, want the search to stop at 2", len(got))
	}
}

func TestNoTokenSurvives(t *testing.T) {
	secret := New()
	all, own := func(string) bool { return true }, func(start string) bool { return strings.HasPrefix(secret, start) }
	for _, c := range []struct{ name, got, want string }{
		{"hidden", Hide("550 <" + strings.ToUpper(secret) + "@example.com>"), "550 <mayi-…@example.com>"},
		{"cut short", Hide("Re: [" + secret[:len(secret)-2]), "Re: [mayi-…"},
		{"behind a look-alike", Hide("mayi-0000000000000000" + secret), "mayi-…-…"},
		{"stripped", Strip("yes ["+secret+"]", own), "yes "},
		{"joined by stripping", Strip(secret[:9]+New()+secret[9:], all), "mayi-…"},
		{"a name of the same shape", Strip("mayi-deploymentcontrollerprod.internal", own), "mayi-deploymentcontrollerprod.internal"},
		{"defused", Defuse("mayi-aaaaaaaaaaaaaaaa"+secret, "_"), "mayi_aaaaaaaaaaaaaaaamayi_" + secret[len(prefix):]},
		{"no token", Defuse(Strip("mayi-admin init", all), "_"), "mayi-admin init"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}
