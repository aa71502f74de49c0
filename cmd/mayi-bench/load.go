//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mayi/mayi/cmd/internal/rig"
)

const connections = 64

// call is an HTTP request as bytes, and the status that it must get. A full
// HTTP client would cost more than /healthz does, and flatter every ratio to it.
type call struct {
	request []byte
	status  int
}

func rawCall(method, path, key, body string, status int) call {
	return call{fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", method, path, key, len(body), body), status}
}

const toolCall = `{"summary":"Run go test ./...","kind":"command","tool":"Bash","command":"go test ./...","cwd":"/srv/shop","session_id":"nightly","project_id":"shop"}`

func settledByTier() call {
	return rawCall("POST", "/api/v1/approvals", rig.FullKey, toolCall, http.StatusCreated)
}

// load makes up to count calls for up to the time, on 64 connections spread over the daemons, and returns their rate.
func load(r *run, c call, count int64, longest time.Duration, daemons ...*rig.Daemon) float64 {
	var group errgroup.Group
	var begun, done atomic.Int64
	start := time.Now()
	for i := range connections {
		group.Go(func() error {
			conn, err := net.Dial("tcp", daemons[i%len(daemons)].Address)
			if err != nil {
				return err
			}
			defer conn.Close()
			if err := conn.SetDeadline(start.Add(longest + rig.Patience)); err != nil {
				return err
			}
			for reader := bufio.NewReader(conn); time.Since(start) < longest && begun.Add(1) <= count; done.Add(1) {
				if _, err := conn.Write(c.request); err != nil {
					return err
				}
				if err := expect(reader, c.status); err != nil {
					return err
				}
			}
			return nil
		})
	}
	rig.Must(r, group.Wait())
	return float64(done.Load()) / time.Since(start).Seconds()
}

func expect(reader *bufio.Reader, status int) error {
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode == status {
		return err
	}
	return fmt.Errorf("the daemon answered %s", response.Status)
}

// rate is the rate of one burst.
func rate(r *run, c call, daemons ...*rig.Daemon) float64 {
	return load(r, c, 1_000_000, 2*time.Second, daemons...)
}

func tierRate(r *run) []row {
	d := rig.Start(r, rig.Setup{Mail: rig.StartLoopback(r)})
	var settled, healthy []float64
	for range 5 {
		healthy = append(healthy, rate(r, rawCall("GET", "/healthz", "", "", http.StatusOK), d))
		settled = append(settled, rate(r, settledByTier(), d))
	}
	return []row{{
		measure: "Settled by tier, against /healthz", figures: fmt.Sprintf("%.0f/s against %.0f/s", median(settled), median(healthy)),
		value: median(settled) / median(healthy), unit: "×", atLeast: 0.14,
	}}
}
