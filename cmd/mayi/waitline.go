package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/wire"
)

// waitLine shows whom a request waits for: on a terminal with a countdown, elsewhere once.
type waitLine struct {
	out     *os.File
	done    chan struct{}
	running sync.WaitGroup
}

func newWaitLine(out *os.File) *waitLine { return &waitLine{out: out, done: make(chan struct{})} }

func (l *waitLine) start(pending wire.Approval) {
	who := strings.Join(pending.Approvers, ", ")
	if pending.Quorum > 1 {
		who = fmt.Sprintf("%d of %s", pending.Quorum, who)
	}
	timeout := pending.ExpiresAt.Sub(pending.CreatedAt)
	if !isTerminal(l.out) {
		fmt.Fprintf(l.out, "Waiting up to %s for %s (request %s).\n", timeout, oneLine(who), oneLine(pending.ID))
		return
	}
	fmt.Fprintf(l.out, "Waiting for %s (request %s).\n", oneLine(who), oneLine(pending.ID))
	deadline := time.Now().Add(timeout)
	l.running.Go(func() {
		const width = 48 // overwritten with spaces, which needs no escape codes
		defer fmt.Fprintf(l.out, "\r%*s\r", width, "")
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			fmt.Fprintf(l.out, "\r%-*s", width, max(time.Until(deadline), 0).Round(time.Second).String()+" left; Ctrl-C withdraws the request")
			select {
			case <-ticker.C:
			case <-l.done:
				return
			}
		}
	})
}

func (l *waitLine) stop() {
	close(l.done)
	l.running.Wait()
}
