//go:build integration && linux

package e2e

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// point is a place on the screen.
type point struct{ x, y float64 }

func (o operator) middleOf(selector string) (p point) {
	o.t.Helper()
	_, err := fmt.Sscan(o.read(fmt.Sprintf(`(r => r.x + r.width/2 + " " + (r.y + r.height/2))(document.querySelector(%q).getBoundingClientRect())`, selector)), &p.x, &p.y)
	rig.Must(o.t, err)
	return p
}

// tap tells the browser when the tap was made, so that a slow test run does not change the gesture.
func (o operator) tap(p point, at time.Time) {
	o.t.Helper()
	stamp := input.TimeSinceEpoch(float64(at.UnixMicro()) / 1e6)
	// Chromium may never acknowledge a touch on a page that is just being replaced. What the tap did is checked afterwards.
	ctx, cancel := context.WithTimeout(o.ctx, 20*time.Second)
	defer cancel()
	_, err := chromedp.Call(ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{
		Type: input.DispatchTouchEventTypeTouchStart, Timestamp: stamp, TouchPoints: []*input.TouchPoint{{X: p.x, Y: p.y}},
	})
	if err == nil {
		_, err = chromedp.Call(ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{
			Type: input.DispatchTouchEventTypeTouchEnd, Timestamp: stamp, TouchPoints: []*input.TouchPoint{},
		})
	}
	if ctx.Err() == nil {
		rig.Must(o.t, err)
	}
}

// The pauses are the gesture itself: the first tap's page loads during them.
func (o operator) tapTwice(p point) {
	o.t.Helper()
	const gap = 250 * time.Millisecond
	time.Sleep(time.Second) // a person reads first
	first := time.Now()
	o.tap(p, first)
	time.Sleep(gap)
	o.tap(p, first.Add(gap))
	time.Sleep(2 * gap)
}

// pretendVisible has the tab's pages go on as if each had a window of its own.
func (o operator) pretendVisible() {
	o.onNewPages(`Object.defineProperty(document, "hidden", {value: false})`)
}

// stallNewPages keeps each page that loads from handling input for a while, as on a slow phone.
func (o operator) stallNewPages(busy time.Duration) {
	script := fmt.Sprintf(`addEventListener("pageshow", () => requestAnimationFrame(() => setTimeout(() => {
		for (const end = performance.now() + %d; performance.now() < end;);
	})))`, busy.Milliseconds())
	o.onNewPages(script)
}

func (o operator) onNewPages(script string) {
	o.do()
	_, err := chromedp.Call(o.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	rig.Must(o.t, err)
}
