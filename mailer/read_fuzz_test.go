package mailer_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mayi/mayi/mailer"
)

// addSeeds leaves out the cases that are about size, and fails if too few remain.
func addSeeds(f *testing.F, atLeast int, seeds []string) {
	seeds = slices.DeleteFunc(seeds, func(seed string) bool { return len(seed) > 4096 })
	if len(seeds) < atLeast {
		f.Fatalf("only %d seeds", len(seeds))
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
}

// FuzzRead covers the MIME splitter, the decoders, and the reading of reports.
func FuzzRead(f *testing.F) {
	var seeds []string
	for _, c := range slices.Concat(encodingCases(), markupCases()) {
		seeds = append(seeds, replyHead+c.body)
	}
	for _, c := range kindCases() {
		seeds = append(seeds, c.raw)
	}
	addSeeds(f, 80, seeds)
	f.Fuzz(func(t *testing.T, raw string) {
		got, err := mailer.Read([]byte(raw), nil)
		if err != nil {
			if got.Why != "" || got.Typed != "" {
				t.Fatalf("%v, and yet %+v", err, got)
			}
			return
		}
		for _, text := range slices.Concat(got.From, got.Refers, []string{got.Why, got.MessageID, got.Subject, got.Typed, doubtOf(got), got.Layout, got.Searchable}) {
			if !utf8.ValidString(text) {
				t.Fatalf("not UTF-8: %q", text)
			}
		}
		if got.Why == "" || strings.Contains(got.Typed, "\r") || got.Own && got.Class != mailer.ClassAutomatic {
			t.Fatalf("%+v", got)
		}
	})
}

// FuzzTyped covers the reading of text and HTML. Whatever a body holds, none of it is
// typed once it is quoted, and a refusal above it stays first.
func FuzzTyped(f *testing.F) {
	var seeds []string
	for _, c := range slices.Concat(signatureCases(), qualifierCases(), markupCases()) {
		_, body, _ := strings.Cut(c.body, "\n\n")
		seeds = append(seeds, body)
	}
	addSeeds(f, 60, seeds)
	f.Fuzz(func(t *testing.T, body string) {
		if strings.Contains(body, "--=_alt") {
			t.Skip("it would end its own part, and begin an alternative without the refusal")
		}
		quoted := "> " + strings.NewReplacer("\n", "\n> ", "\r", "\n> ").Replace(body)
		if got := read(t, replyHead+textPart(onWrote+quoted)); got.Typed != "" {
			t.Fatalf("typed %q in a quote", got.Typed)
		}
		for _, raw := range []string{textPart("no\n" + body), htmlPart("<div>no</div>" + body), both("no\n"+body, "<div>no</div>"+body)} {
			for _, letter := range [][]string{nil, strings.Split(body, "\n")} {
				got, err := mailer.Read([]byte(replyHead+raw), nil, letter...)
				if err == nil && got.Class == mailer.ClassReply && doubtOf(got) == "" && got.Typed != "" && !strings.HasPrefix(got.Typed, "no") {
					t.Fatalf("typed %q under a refusal", got.Typed)
				}
			}
		}
	})
}

// FuzzCheck covers From and Authentication-Results. Nothing below a receiver's verdict may change it.
func FuzzCheck(f *testing.F) {
	seeds := []string{signedBy(f, "example.net", yesFrom("alice@example.com"))}
	for _, c := range receiverCases() {
		seeds = append(seeds, c.raw)
	}
	addSeeds(f, 10, seeds)
	f.Fuzz(func(t *testing.T, raw string) {
		if _, err := strictVerifier().Check(t.Context(), []byte(raw)); err == nil && len(read(t, raw).From) != 1 {
			t.Fatal("passed without exactly one sender")
		}
		how, _ := strictVerifier().Check(t.Context(), []byte("Authentication-Results: mx.google.com; spf=none\nX: y\n"+raw))
		if how.Code == "verify.by_receiver" {
			t.Fatal(how)
		}
	})
}
