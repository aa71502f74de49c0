// Package mailer sends and receives the mail of one mailbox, and reads what a person typed in a reply.
// It knows nothing of requests.
//
// An [Account] makes a [Sender] and a [Watcher]. [Read] turns a message into its kind and its typed text,
// and a [Verifier] checks who sent it. The work is done by the packages under internal:
//
//   - smtp, imap: one session with each server, over link (a socket with a watchdog) and login (SASL)
//   - oauth: signing in, and keeping the token fresh
//   - mimetree: a message's parts as text
//   - automatic: bounces, vacation notices and other mail that no person wrote
//   - typed: the person's own words, without quote, signature and banners
//   - verify: DKIM and Authentication-Results
package mailer
