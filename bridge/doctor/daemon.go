package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// checkDaemon goes the way that this user's agents would, to each replica.
func (e *exam) checkDaemon(ctx context.Context) {
	if e.Agent == nil {
		e.skip("daemon", "this user has no agent key to try it with")
		return
	}
	agent, err := e.Agent()
	if err != nil {
		e.found("daemon", Fail, err.Error(), "Correct the client file, or whatever flag or variable names the key.")
		return
	}
	for address := range strings.SplitSeq(agent.URL, ",") {
		replica := agent
		replica.URL = strings.TrimRight(strings.TrimSpace(address), "/")
		e.checkReplica(ctx, replica)
	}
}

func (e *exam) checkReplica(ctx context.Context, replica client.Config) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	daemon, err := client.New(replica)
	if err != nil {
		e.found("daemon", Fail, err.Error(), "Correct the address in MAYI_URL or the client file.")
		return
	}
	defer daemon.Close()
	_, err = daemon.List(ctx, wire.Query{Limit: 1})
	refusal, answered := errors.AsType[*wire.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		e.found("daemon", Fail, err.Error(), "Set ca_file in the client file, or MAYI_CA_FILE, to the authority of the daemon's certificate.")
	case answered && refusal.Code == wire.CodeUnauthorized:
		e.found("daemon", Fail, replica.URL+" does not know the agent key", "Make one with 'mayi key new', add it to the daemon's settings, and reload the daemon.")
	case err != nil && !answered:
		// Beside the settings, doctor is normally run before the daemon's first start.
		status := Fail
		if e.settings != nil {
			status = Warn
		}
		e.found("daemon", status, fmt.Sprintf("nothing answers at %s, so agents are denied: %v", replica.URL, err), "Start it with 'mayi serve', or correct the address in MAYI_URL or the client file.")
	default:
		if err == nil {
			err = daemon.Ready(ctx)
		}
		if err != nil {
			e.found("daemon", Fail, fmt.Sprintf("%s is running, but: %v", replica.URL, err), "See the daemon's log. After a change to [mail], restart it.")
		} else {
			e.ok("daemon", "%s is ready, and takes the agent key", replica.URL)
		}
	}
}
