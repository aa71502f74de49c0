//go:build integration

package letter

import (
	"context"
	"flag"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

var pictures = flag.String("pictures", "", "write pictures of every kind of mail to this `folder`")

// The width of a phone, and the height that its mail program leaves for a mail.
const phoneWidth, firstScreen = 390, 700

func fact(code, text string, count int, body string, items ...wire.Phrase) wire.Fact {
	return wire.Fact{Phrase: wire.Phrase{Code: code, Text: text, Count: count, Items: items}, Body: body}
}

// samples has a request of each kind, as the adapters send them. The first is a push.
func samples(t *testing.T) (requests []store.Request) {
	warning := fact("fact.adds_credential", "config/db.py", 0, "")
	warning.Warning = true
	commits := "a1b2c3d Lower the tax rate\n9f8e7d6 Upgrade 14 packages"
	files := fact("fact.files_changed", "", 6, "+1 −1 tax.py\n+2 −0 config/db.py\n+14 −14 package.json\n+20 −15 package-lock.json\n+2 −1 cart.js\n+1 −0 README.md", wire.Phrase{Code: "fact.item_lines", Count: 40, Total: 31})
	for _, action := range []store.Action{
		{Kind: wire.KindCommand, Phrase: &wire.Phrase{Code: "summary.run"}, Command: "npm test && git push -u origin deps", Why: "Push the branch", Facts: []wire.Fact{
			fact("fact.push_to", "github.com:acme/shop", 0, ""), fact("fact.push_branch", "deps", 0, "", wire.Phrase{Code: "fact.item_new"}), fact("fact.commits", "", 2, commits), files, warning,
		}},
		{Kind: wire.KindFileChange, Phrase: &wire.Phrase{Code: "summary.edit", Text: "/home/dev/shop/tax.py"}, Paths: []string{"/home/dev/shop/tax.py"},
			Content: "--- /home/dev/shop/tax.py\n+++ /home/dev/shop/tax.py\n@@ -1,3 +1,3 @@\n import os\n-RATE = 0.2\n+RATE = 0.02\n+DB_PASS = 'hunter2'\n"},
		{Kind: wire.KindElicitation, Phrase: &wire.Phrase{Code: "summary.use"}, Tool: "mcp__db__query", Detail: wire.Text("sql: DELETE FROM carts WHERE updated_at < now() - interval '90 days'"),
			Facts: []wire.Fact{fact("fact.read_only_hint", "", 0, "")}},
		{Kind: wire.KindUserInput, Summary: "Which region should the replica be in?", Options: []string{"eu-west-1", "us-east-1"}},
		{Kind: wire.KindPlan, Phrase: &wire.Phrase{Code: "summary.plan", Text: "Move the cart to Redis"}, Content: "# Move the cart to Redis\n\n1. Add a `CartStore`.\n2. Copy the open carts.\n3. Drop the table."},
		{Kind: wire.KindReport, Summary: "Upgraded 14 packages", Content: "Done.\n\n## Upgraded 14 packages\n\n- The tests pass.\n- `left-pad` is gone: see https://example.com/a/very/long/address/that/does/not/break/anywhere/at/all",
			Facts: []wire.Fact{fact("fact.on_branch", "deps", 0, ""), fact("fact.new_commits", "", 2, commits), files, fact("fact.all_committed", "", 0, ""), fact("fact.check_passed", "npm test", 0, "")}},
		{Kind: wire.KindTask, Phrase: &wire.Phrase{Code: "summary.start_task", Text: "shop"}, Content: "Fix the login bug", Facts: []wire.Fact{fact("fact.task_tier", "workspace", 0, "")}},
	} {
		request := push()
		if action.ProjectID = "shop"; action.Kind != wire.KindTask {
			action.Host, action.Cwd, action.Branch = "Claude Code", "/home/dev/shop", "deps"
			action.SessionID, action.Goal = "6f1c2a9e-4b7d-4e0a-9c55-0d3e8b1f7a42", "Upgrade the dependencies and open a pull request"
		}
		request.ID, request.Action, request.Confirm = "0000000ck3v1m8qa", action, true
		must(t, text.WordPhrases(&request.Action))
		switch action.Kind {
		case wire.KindCommand:
			request.AskedFor, request.Marked = []string{"publish"}, []store.Span{{Start: 12, End: len(action.Command)}}
			request.Offer.Reach = []store.Reach{{Kind: store.ReachCommand, Command: "git push origin deps"}}
		case wire.KindFileChange:
			request.AskedFor, request.Offer.Reach = []string{"edit"}, []store.Reach{{Kind: store.ReachProject, Folder: action.Cwd}}
		case wire.KindPlan, wire.KindTask:
			request.Offer = nil
		case wire.KindReport:
			request.Activity = &store.Activity{Passed: 41, Approved: 1}
		}
		request.Voters[1].Held = &store.HeldYes{Text: "yes, but not to main"}
		requests = append(requests, request)
	}
	return requests
}

func status(requests []store.Request) *lifecycle.Status {
	waiting := lifecycle.SnapshotOf(requests[0])
	waiting.CreatedAt = now
	session := wire.Session{ID: waiting.SessionID, Key: "laptop", State: wire.SessionActive, Task: waiting.Goal, Goal: "Then tag it", ProjectID: "shop", Host: "Claude Code"}
	return &lifecycle.Status{
		Sessions: slices.Repeat([]lifecycle.LiveSession{{Session: session, Last: &waiting, Waiting: []lifecycle.Snapshot{waiting}}}, 2),
		Projects: []lifecycle.Project{{Name: "shop", Tier: "workspace", Machine: "laptop"}},
	}
}

func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestEveryMailFitsAPhone(t *testing.T) {
	browser, requests := startBrowser(t), samples(t)
	for _, language := range languages {
		var mails []string
		for _, request := range requests {
			mails = append(mails, write(settings(language), store.MailRequest, request).HTML)
		}
		mails = append(mails, Write(settings(language), lifecycle.Outgoing{Mail: store.Mail{Kind: store.MailStatus, To: alice}, Status: status(requests)}, now).HTML)
		patch := lifecycle.OutgoingOf(store.Mail{Kind: store.MailPatch, To: alice}, requests[0])
		patch.Patch = &wire.Patch{Text: requests[1].Content, LeftOut: []string{".env"}}
		mails = append(mails, Write(settings(language), patch, now).HTML)
		for _, kind := range kinds[1:] {
			mails = append(mails, write(settings(language), kind, requests[0]).HTML)
		}
		const perSheet = 8
		for sheet, some := range slices.Collect(slices.Chunk(mails, perSheet)) {
			page := filepath.Join(t.TempDir(), "sheet.html")
			var frames strings.Builder
			for _, mail := range some {
				fmt.Fprintf(&frames, `<iframe style="border:0;margin:0 6px 6px 0" width="%d" height="900" srcdoc="%s"></iframe>`, phoneWidth, html.EscapeString(mail))
			}
			must(t, os.WriteFile(page, []byte(`<meta charset="utf-8"><body style="margin:0;background:gray;line-height:0">`+frames.String()), 0o600))
			must(t, chromedp.Do(browser, chromedp.EmulateViewport(4*(phoneWidth+6), 900), chromedp.Navigate("file://"+page)))
			if widest := measure(t, browser, `Math.max(...Array.from(frames, f => f.document.documentElement.scrollWidth))`); widest > phoneWidth {
				t.Errorf("%s, sheet %d: a mail is %.0f px wide", language, sheet, widest)
			}
			if sheet == 0 {
				if bottom := measure(t, browser, `frames[0].document.querySelector("a.no").getBoundingClientRect().bottom`); bottom > firstScreen {
					t.Errorf("%s: the buttons of a push end at %.0f px", language, bottom)
				}
			}
			photograph(t, browser, fmt.Sprintf("%s-%d", language, sheet))
		}
	}
}

func measure(t *testing.T, browser context.Context, expression string) float64 {
	value, err := chromedp.Run(browser, chromedp.Evaluate[float64](expression))
	must(t, err)
	return value
}

func photograph(t *testing.T, browser context.Context, name string) {
	if *pictures == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(browser, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(t, err)
		picture, err := chromedp.Run(browser, chromedp.FullScreenshot(100))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(*pictures, name+"-"+scheme+".png"), picture, 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
