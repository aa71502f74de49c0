package mailer_test

import (
	"encoding/asn1"
	"os"
	"strings"
	"testing"

	"github.com/smallstep/pkcs7"

	"github.com/mayi/mayi/mailer"
)

func TestReadSavedReplies(t *testing.T) {
	for name, typed := range map[string]string{
		"allow-html-meta-charset": "同意",
		"allow-qq-english-layout": "allow",
		"allow-smime-opaque":      "allow",
		"allow-suppress-header":   "allow",
	} {
		raw, err := os.ReadFile("testdata/" + name + ".eml")
		if err != nil {
			t.Fatal(err)
		}
		if got := read(t, string(raw)); got.Class != mailer.ClassReply || got.Typed != typed || doubtOf(got) != "" || !strings.Contains(got.Searchable, "mayi-3jfq") {
			t.Errorf("%s: got a %s, typed %q, doubt %q (%s)", name, got.Class, got.Typed, doubtOf(got), got.Layout)
		}
	}
}

func opaquelySigned(t testing.TB, entity string) string {
	t.Helper()
	data, err := pkcs7.NewSignedData([]byte(entity))
	if err != nil {
		t.Fatal(err)
	}
	der, err := data.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return string(der)
}

// streamed signs as a streaming writer does: with indefinite lengths, and the content in pieces.
func streamed(t testing.TB, pieces ...string) string {
	t.Helper()
	der := func(value any) string {
		data, err := asn1.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	open := func(tag, content string) string { return tag + "\x80" + content + "\x00\x00" }
	content := ""
	for _, piece := range pieces {
		content += der([]byte(piece))
	}
	inner := open("\x30", der(pkcs7.OIDData)+open("\xa0", open("\x24", content)))
	return open("\x30", der(pkcs7.OIDSignedData)+open("\xa0", open("\x30", der(1)+"\x31\x00"+inner+"\x31\x00")))
}

func TestReadOpensSignedWrappers(t *testing.T) {
	const smime = "application/pkcs7-mime; smime-type=signed-data; name=smime.p7m"
	signed := opaquelySigned(t, both("yes\n\n"+marked, "<p>yes</p>"+htmlQuote))
	armoured := func(text string) string {
		return "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n" + text + "\n-----BEGIN PGP SIGNATURE-----\n\n" + strings.Repeat("iQEz", 16) + "\nno9a\n=AbCd\n-----END PGP SIGNATURE-----\n"
	}
	checkBodies(t, []bodyCase{
		{"S/MIME", base64Part(smime, signed), "yes", ""},
		{"the older type", base64Part("application/x-pkcs7-mime", signed), "yes", ""},
		{"known by its name", base64Part("application/octet-stream; name=smime.p7m", signed), "yes", ""},
		{"in pieces", base64Part(smime, streamed(t, textPart("yes"), ", but not today")), "yes, but not today", ""},
		{"above a gateway's footer", multipart("mixed", base64Part(smime, opaquelySigned(t, textPart("no\n"))), textPart("Scanned")), "no\n\nScanned", ""},
		{"attached to a reply", multipart("mixed", textPart("no"), base64Part(smime, signed)), "no", ""},
		{"detached", multipart("signed", textPart("yes"), base64Part("application/pkcs7-signature; name=smime.p7s", "x")), "yes", ""},
		{"inline PGP", textPart(armoured("yes\n- -- \nAlice\n\n" + marked)), "yes", ""},
		{"inline PGP in HTML", htmlPart(strings.ReplaceAll(armoured("yes"), "\n", "<br>")), "yes", ""},
		{"words under PGP's armour", textPart(armoured("yes") + "\nNot today."), "yes\n\nNot today.", ""},
	})
}

func TestReadNamesAFormatThatItCannotOpen(t *testing.T) {
	const smime = "application/pkcs7-mime; name=smime.p7m"
	saved, err := os.ReadFile("testdata/allow-winmail-dat.eml")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, raw, format string }{
		{"winmail.dat alone", string(saved), "winmail.dat"},
		{"winmail.dat beside no text", replyHead + multipart("mixed", textPart(""), base64Part("application/ms-tnef", "x")), "winmail.dat"},
		{"damaged", replyHead + base64Part(smime, opaquelySigned(t, textPart("yes"))[:60]), "S/MIME"},
		{"nested without end", replyHead + base64Part(smime, strings.Repeat("\x30\x80", 1<<20)), "S/MIME"},
		{"a value longer than its parent", replyHead + base64Part(smime, "\x30\x02\x30\x04\x04\x02ab"), "S/MIME"},
		{"PGP/MIME", replyHead + multipart("encrypted", "Content-Type: application/pgp-encrypted\n\nVersion: 1", base64Part("application/octet-stream", "x")), "PGP"},
		{"a PGP message", replyHead + textPart("-----BEGIN PGP MESSAGE-----\n\nAAAA\n-----END PGP MESSAGE-----"), "PGP"},
		{"Microsoft's protection", replyHead + multipart("mixed", textPart("Alice has sent you a protected message."), base64Part("application/x-microsoft-rpmsg-message", "x")), "rpmsg"},
	} {
		got := read(t, c.raw)
		if got.Typed != "" || got.Doubts.OfYes.Code != "doubt.format" || got.Doubts.OfText != got.Doubts.OfYes || !strings.Contains(got.Doubts.OfYes.Text, c.format) {
			t.Errorf("%s: typed %q, doubt %+v", c.name, got.Typed, got.Doubts.OfYes)
		}
	}
	checkBodies(t, []bodyCase{{"winmail.dat beside its text", multipart("mixed", textPart("yes"), base64Part("application/ms-tnef", "x")), "yes", ""}})
}

func TestReadTakesTheCharsetFromHTML(t *testing.T) {
	const gbk, big5 = "\xcd\xac\xd2\xe2", "\xa6\x50\xb7\x4e"
	checkBodies(t, []bodyCase{
		{"meta charset", base64Part("text/html", `<meta charset="gbk">`+gbk), "同意", ""},
		{"http-equiv", base64Part("text/html", `<META HTTP-EQUIV=content-type CONTENT='text/html;charset=Big5'>`+big5), "同意", ""},
		{"the header wins", base64Part("text/html; charset=utf-8", `<meta charset="gbk">同意`), "同意", ""},
		{"none", base64Part("text/html", "<p>同意"), "同意", ""},
		{"none, and bad bytes", base64Part("text/html", "<p>yes \xff"), "yes \ufffd", "damaged"},
	})
}

func TestReadDoubtsFreeTextWithWordsMissing(t *testing.T) {
	for body, want := range map[string]string{
		htmlPart("<s>eu-west-1</s> us-east-1"):                                           "doubt.hidden",
		both("eu-west-1 us-east-1", "<strike>eu-west-1</strike> us-east-1"):              "doubt.hidden",
		htmlPart(`<p>Use</p><p><span style="text-decoration:line-through">eu</span> us`): "doubt.hidden",
		both("eu-west-1", "us-east-1"):                                                   "doubt.versions_differ",
		textPart("> Which region?\nus-east-1\n> Which size?\nsmall"):                     "",
		htmlPart("us-east-1<blockquote><s>eu-west-1</s></blockquote>"):                   "",
	} {
		if got := read(t, replyHead+body); got.Doubts.OfText.Code != want {
			t.Errorf("%q: typed %q, doubt %q, want %q", body, got.Typed, got.Doubts.OfText.Code, want)
		}
	}
}

func TestReadStartCanRefuseAndNeverAllows(t *testing.T) {
	raw := replyHead + multipart("mixed", textPart("No\n\n"+marked), base64Part("video/mp4", strings.Repeat("v", 1<<16)))
	got, err := mailer.ReadStart([]byte(raw[:4096]), nil)
	if err != nil || got.Typed != "No" || got.Doubts.OfYes.Code != "doubt.too_large" || got.Doubts.OfText.Code == "" {
		t.Errorf("typed %q, doubt %+v, error %v", got.Typed, got.Doubts.OfYes, err)
	}
}

func TestReadKnowsOurOwnLetterWithoutItsHeaders(t *testing.T) {
	const head = "From: alice@example.com\nSubject: [shop] Push [" + code + "]\n"
	for _, letter := range []string{mailer.OwnMark + "Publishes\n\n│ Push\n\nReply “deny” to refuse.\n\n" + code + "\n", request} {
		page := "<div>" + strings.ReplaceAll(letter, "\n", "<br>") + "</div>"
		for _, body := range []string{textPart(letter), htmlPart(page), both(letter, page), textPart(letter + "\nSent with Proton Mail secure email.\n")} {
			if got := read(t, head+body); !got.Own || got.Class != mailer.ClassAutomatic {
				t.Errorf("%q is a %s, typed %q", body, got.Class, got.Typed)
			}
		}
		for _, body := range []string{"no\n\n" + letter, letter + "\nno\n", onWrote + letter, "mayi · no\n\n" + marked, "mayi · no\n\n" + onWrote + mailer.OwnMark + letter} {
			if got := read(t, replyHead+textPart(body)); got.Own || got.Class != mailer.ClassReply {
				t.Errorf("%q is taken for a %s", body, got.Class)
			}
		}
	}
}
