//go:build integration

package e2e

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// browser is a tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*rig.Patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	rig.Must(b.t, chromedp.Do(b.ctx, steps...))
}

// follow clicks something that leads to another page, and waits for that page.
func (b browser) follow(selector string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	rig.Must(b.t, err)
}

// read returns the value of a script's expression as text, or "" between two pages.
func (b browser) read(expression string) string {
	value, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	return value
}

func (b browser) await(condition string) {
	b.t.Helper()
	met := false
	defer func() {
		if !met {
			b.t.Logf("the browser is on:\n%s", b.page())
		}
	}()
	rig.Eventually(b.t, condition, func() bool { return b.read(condition) == "true" })
	met = true
}

// toFront shows the tab. One that is out of sight does not update itself.
func (b browser) toFront() {
	_, err := chromedp.Call(b.ctx, page.BringToFront, struct{}{})
	rig.Must(b.t, err)
}

// page is the address and the text of what the tab shows.
func (b browser) page() string { return b.read(`location + "\n" + document.body.innerText`) }

func (b browser) awaitText(text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

func TestConsoleInChromium(t *testing.T) {
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail, Tables: "[grants]\ncovers = 'tool'"})
	b := startBrowser(t)

	b.do(chromedp.Navigate(d.URL), chromedp.SendKeys(chromedp.CSS("#key"), rig.AdminKey+kb.Enter))
	b.awaitText("Nothing is waiting")

	// A request appears by itself, its markup as text. Approving it lets the agent go on.
	const markup = `<script>document.title="owned"</script><img src=x>`
	asking := ask(t, d, markup, "--tool", "Bash", "--session", "s1", "--command", "make deploy")
	b.awaitText(markup)
	b.follow("#queue a")
	b.awaitText(markup)
	if got := b.read(`document.querySelectorAll("main script, main img").length`); got != "0" {
		t.Fatalf("%s elements came from the summary", got)
	}
	b.follow("button[value=always]")
	wantOutcome(t, asking, 0, wire.ViaHuman)
	wantOutcome(t, ask(t, d, "again", "--tool", "Bash", "--session", "s1"), 0, wire.ViaGrant)

	// Once the grant is revoked, the agent must ask.
	b.follow(`nav a[href$="/grants"]`)
	b.follow("main button")
	b.awaitText("No grants")
	b.follow(`nav a[href$="/"]`)
	first := ask(t, d, "first", "--tool", "Bash", "--session", "s1")
	b.awaitText("first")

	// Rows keep their place while others come and go.
	second := ask(t, d, "second")
	b.awaitText("second")
	const place = `document.querySelectorAll("#queue li")[1].getBoundingClientRect().top`
	before := b.read(place)
	ask(t, d, "third")
	rig.Answer(t, mail, rig.Alice, "first", "deny")
	wantOutcome(t, first, 1, wire.ViaHuman)
	b.awaitText("third")
	b.awaitText("Settled")
	if after := b.read(place); before == "" || after != before {
		t.Errorf("a row moved from %q to %q", before, after)
	}

	// A note that is being typed outlives a restart of the daemon, and a decision by mail.
	b.follow("#queue li:nth-child(2) a")
	b.do(chromedp.SendKeys(chromedp.CSS("#note"), "half a thought"))
	rig.Await(t, mail, rig.Alice, "request", "second")
	d.Stop()
	b.awaitText("Not connected")
	d.Up()
	rig.Answer(t, mail, rig.Alice, "second", "allow")
	wantOutcome(t, second, 0, wire.ViaHuman)
	b.awaitText("approved by " + rig.Alice)
	b.await(`note.value === "half a thought" && note.checkVisibility() && !document.querySelector("main button") && offline.hidden`)

	// A one-time link also works when it is followed from another site.
	b.follow(`form[action$="/logout"] button`)
	b.awaitText("Admin key")
	link := strings.TrimSpace(d.Admin("console").Stdout)
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<html><a href="%s">console</a>`, html.EscapeString(link))
	}))
	defer chat.Close()
	b.do(chromedp.Navigate(strings.Replace(chat.URL, "127.0.0.1", "localhost", 1)), chromedp.Click(chromedp.CSS("a")))
	b.awaitText("third")
}
