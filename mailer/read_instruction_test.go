package mailer_test

import "testing"

func TestAnInstructionArrivesWholeOrIsInDoubt(t *testing.T) {
	const (
		header      = "From: alice@example.com\nSubject: Re: Done [mayi-k3v7q2xw5nfa6tzr4hdm]\n"
		attribution = "On Tue, 2 Mar 2027 at 10:00, mayi <bridge@example.com> wrote:"
		quote       = "\n\n" + attribution + "\n> │ Done\n> Keep this code in your reply: mayi-k3v7q2xw5nfa6tzr4hdm\n"
		htmlQuote   = "<div>On Tue, 2 Mar 2027 at 10:00, mayi &lt;bridge@example.com&gt; wrote:</div><blockquote>│ Done</blockquote>"
	)
	for body, want := range map[string]string{
		textPart("See:\n> error: disk full\n\nFix that first." + quote):                             "See:\n> error: disk full\n\nFix that first.",
		textPart("Fix this:\n\n> TypeError: x is not defined" + quote):                              "Fix this:\n\n> TypeError: x is not defined",
		htmlPart("<div>Fix this:</div><blockquote>disk full</blockquote>then push" + htmlQuote):     "Fix this:\ndisk full\nthen push",
		textPart("全角\u3000空格" + quote):                                                              "全角\u3000空格",
		htmlPart("<div>全角\u3000空格</div>" + htmlQuote):                                               "全角\u3000空格",
		textPart("Use this:\n\nFrom: a@b.test\nTo: c@d.test\nSubject: Hi\n\nand then test" + quote): "in doubt",
		textPart("> yes" + quote): "",
	} {
		received := read(t, header+body)
		got := received.Typed
		if received.Doubts.OfText.Code != "" {
			got = "in doubt"
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", body, got, want)
		}
	}
}
