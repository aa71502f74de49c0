package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
)

// showWait says whom a request waits for. On a terminal it then counts down, until ctx ends.
func showWait(ctx context.Context, out *os.File, pending wire.Approval) {
	who := strings.Join(pending.Approvers, ", ")
	if pending.Quorum > 1 {
		who = fmt.Sprintf("%d of %s", pending.Quorum, who)
	}
	timeout := pending.ExpiresAt.Sub(pending.CreatedAt)
	if !isTerminal(out) {
		fmt.Fprintf(out, "Waiting up to %s for %s (request %s).\n", timeout, oneLine(who), oneLine(pending.ID))
		return
	}
	fmt.Fprintf(out, "Waiting for %s (request %s).\n", oneLine(who), oneLine(pending.ID))
	const width = 48 // overwritten with spaces, which needs no escape codes
	defer fmt.Fprintf(out, "\r%*s\r", width, "")
	for deadline, tick := time.Now().Add(timeout), time.Tick(time.Second); ; {
		fmt.Fprintf(out, "\r%-*s", width, timeLeft(deadline)+"; Ctrl-C withdraws the request")
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
