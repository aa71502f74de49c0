package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/daemon/stores"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
)

func (e *exam) checkMail(ctx context.Context) {
	if e.settings == nil {
		if e.Reply {
			e.found("reply", Fail, "a round trip needs the daemon's settings", "Run it where the daemon runs, with settings that load.")
		}
		return
	}
	mail := e.settings.Mail
	mail.Poll = min(mail.Poll, probePoll)
	account, err := mailer.NewAccount(mail, stores.Tokens(e.settings))
	if err != nil {
		e.found("config", Fail, err.Error(), "Correct the [mail] table.")
		return
	}
	if !e.checkServers(ctx, account) {
		e.skip("mail to itself", "it needs both servers")
		if e.Reply {
			e.skip("reply", "it needs both servers")
		}
		return
	}
	e.checkMailToItself(ctx, account)
	if e.Reply {
		e.checkReply(ctx, account)
	}
}

// checkServers tries both at once, as a firewall makes each take long.
func (e *exam) checkServers(ctx context.Context, account *mailer.Account) (working bool) {
	var facts mailer.IMAPFacts
	var imapErr error
	var probing sync.WaitGroup
	probing.Go(func() { facts, imapErr = account.ProbeIMAP(ctx) })
	loggedIn, smtpErr := account.ProbeSMTP(ctx)
	e.reportServer("smtp", e.settings.Mail.SMTP, loggedIn, smtpErr)
	probing.Wait()
	e.reportServer("imap", e.settings.Mail.IMAP, true, imapErr)
	if imapErr == nil {
		e.reportFolders(facts)
	}
	return smtpErr == nil && imapErr == nil
}

func (e *exam) reportServer(protocol string, server config.Endpoint, loggedIn bool, err error) {
	if err != nil {
		e.found(protocol, Fail, err.Error(), e.serverFix(protocol, server, err))
		return
	}
	security, login := "TLS with a trusted certificate", "logged in as "+e.settings.Mail.Username
	if server.Security == config.Plaintext {
		security = "no TLS, on loopback"
	}
	if !loggedIn {
		login = "it asks for no login"
	}
	e.ok(protocol, "%s: %s; %s", server.URL(protocol), security, login)
}

func (e *exam) reportFolders(facts mailer.IMAPFacts) {
	if facts.Idle {
		e.ok("idle", "the server takes IDLE, so a reply is seen as it arrives")
	} else {
		e.found("idle", Warn, fmt.Sprintf("the server has no working IDLE, so a reply is seen only at the next poll, within %v", e.settings.Mail.Poll),
			"Lower mail.poll if that is too slow.")
	}
	for _, name := range facts.Missing {
		e.found("folders", Warn, fmt.Sprintf("the mailbox has no folder %q", name), "Correct its name in mail.folders. One that appears later will be read.")
	}
	switch {
	case facts.JunkErr != nil:
		e.found("junk", Warn, "a reply filed as spam would not be seen: "+facts.JunkErr.Error(),
			"Let the account open that folder, or add the approvers to its safe senders.")
	case len(facts.Junk) == 0:
		e.ok("junk", "there is no spam folder; one that appears will be read")
	default:
		e.ok("junk", "replies are also looked for in %s", strings.Join(facts.Junk, ", "))
	}
}

func (e *exam) serverFix(protocol string, server config.Endpoint, err error) string {
	setting := "mail." + protocol
	implicit := fmt.Sprintf("%ss://", protocol)
	var timeout net.Error
	switch {
	case errors.Is(err, mailer.ErrLoginRefused):
		return e.loginFix()
	case is[x509.HostnameError](err):
		return fmt.Sprintf("The TLS certificate is for another name. Put that name in %s.", setting)
	case is[x509.CertificateInvalidError](err):
		return "Check this machine's clock. If it is right, the server needs a new TLS certificate."
	case is[*tls.CertificateVerificationError](err):
		return "If the server has a private TLS certificate, set mail.ca_file to its authority's PEM file. Otherwise something is intercepting the connection."
	case is[tls.RecordHeaderError](err):
		return fmt.Sprintf("The port does not begin with TLS. Write %s:// in %s, for STARTTLS, or use the port for %s.", protocol, setting, implicit)
	case is[*net.DNSError](err):
		return fmt.Sprintf("Check the host name in %s, and this machine's DNS.", setting)
	case errors.As(err, &timeout) && timeout.Timeout() && server.Security != config.ImplicitTLS:
		return fmt.Sprintf("A port that expects TLS at once stays silent: try %s in %s. Otherwise a firewall may block port %d.", implicit, setting, server.Port)
	case is[*net.OpError](err) || timeout != nil && timeout.Timeout():
		return fmt.Sprintf("Check the host and port in %s, that the server is running, and that no firewall blocks port %d.", setting, server.Port)
	case strings.Contains(err.Error(), "STARTTLS"):
		return fmt.Sprintf("The password is never sent without TLS. Use the server's %s port in %s.", implicit, setting)
	}
	return fmt.Sprintf("Check the scheme and port in %s, and that %s is turned on for the mailbox. A busy server may only need another try.", setting, strings.ToUpper(protocol))
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (e *exam) loginFix() string {
	mail := e.settings.Mail
	if mail.OAuth != nil {
		return fmt.Sprintf("Run 'mayi login' and sign in as %s. If that does not help, IMAP or authenticated SMTP is turned off for the mailbox.", mail.Address)
	}
	provider, known := mail.Provider()
	switch {
	case !known:
		return "Check the password and mail.username. Many providers take only an app password, and have IMAP and SMTP off until you turn them on."
	case e.settings.Language == config.Chinese:
		return provider.HelpChinese
	}
	return provider.Help
}
