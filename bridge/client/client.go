// Package client talks to a mayi daemon. Most programs need only [New] and
// [Client.Ask], and act only when the result's Allowed field is true.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/bridge/wire"
)

const (
	// connectTimeout bounds dialling and the TLS handshake.
	connectTimeout = 3 * time.Second
	// answerTimeout bounds a call that the daemon should answer at once.
	answerTimeout = 10 * time.Second
)

// Config says where the daemon is and how to prove who asks.
type Config struct {
	// URL is the daemon's address, or those of its replicas separated by commas.
	URL string
	Key string
	// RootCAs, if set, replaces the system's roots.
	RootCAs *x509.CertPool
	// Patience is how long Ask tries to reach a daemon that has not yet taken
	// the request. Zero means two seconds.
	Patience time.Duration
	// OnPending, if set, is called by Ask once the request waits for a person.
	OnPending func(wire.Approval)
	// ParkAfter, if set, is how long Ask waits in a runner's session before it parks the request. It then returns
	// the approval still pending, with Parked set, and the outcome comes to the runner as a message.
	ParkAfter time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	config  Config
	daemons []string
	// current indexes the daemon to try first: the last one that answered.
	current atomic.Int32
	http    *http.Client
}

// New checks the configuration. It does not contact the daemon.
func New(config Config) (*Client, error) {
	config.Key = strings.TrimSpace(config.Key)
	if config.Key == "" {
		return nil, errors.New("no key is given")
	}
	if strings.ContainsFunc(config.Key, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return nil, errors.New("the key has a line break or a control character in it")
	}
	if config.Patience == 0 {
		config.Patience = 2 * time.Second
	}
	daemons, err := parseAddresses(config.URL)
	if err != nil {
		return nil, err
	}
	return &Client{config: config, daemons: daemons, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:     &tls.Config{RootCAs: config.RootCAs, MinVersion: tls.VersionTLS12},
			TLSHandshakeTimeout: connectTimeout,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     30 * time.Second,
		},
		// Only the configured daemon may answer.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func parseAddresses(list string) ([]string, error) {
	addresses := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	if len(addresses) == 0 {
		return nil, errors.New("no address of a daemon is given")
	}
	for i, address := range addresses {
		u, err := url.Parse(address)
		if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil {
			return nil, errors.New("a daemon's address must look like http://127.0.0.1:8470 or https://host")
		}
		addresses[i] = strings.TrimRight(address, "/")
	}
	return addresses, nil
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// call is one HTTP exchange with whichever daemon answers.
type call struct {
	method, path string
	body         []byte
	// timeout bounds the exchange with each daemon; zero leaves it to the context.
	timeout time.Duration
	read    func(*http.Response) error
}

// do offers the call to each daemon in turn, until one gives an answer that trying elsewhere would not change.
func (c *Client) do(ctx context.Context, call call) error {
	var err error
	first := int(c.current.Load())
	for i := range c.daemons {
		index := (first + i) % len(c.daemons)
		err = c.exchange(ctx, c.daemons[index], call)
		if !isTemporary(err) {
			c.current.Store(int32(index))
			return err
		}
		if ctx.Err() != nil {
			// This one may be frozen, and the withdrawal that follows has time for only one try.
			c.current.Store(int32((index + 1) % len(c.daemons)))
			break
		}
	}
	return err
}

func (c *Client) exchange(ctx context.Context, daemon string, call call) error {
	if call.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, call.timeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, call.method, daemon+call.path, bytes.NewReader(call.body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.config.Key)
	if call.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		refusal := new(wire.Error)
		if json.NewDecoder(response.Body).Decode(refusal) != nil || refusal.Code == "" {
			return fmt.Errorf("%s answered %q, which is not a mayi daemon's answer", daemon, response.Status)
		}
		return refusal
	}
	if call.read == nil {
		return nil
	}
	return call.read(response)
}

// isTemporary reports whether the same call may succeed later or on another replica.
func isTemporary(err error) bool {
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return refusal.Code == wire.CodeUnavailable || refusal.Code == wire.CodeTooManyRequests
	}
	return err != nil && !errors.Is(err, errCopyBroken)
}

// fetch makes a call whose answer is one JSON value.
func fetch[T any](ctx context.Context, c *Client, call call) (T, error) {
	var result T
	if call.timeout == 0 {
		call.timeout = answerTimeout
	}
	call.read = func(response *http.Response) error {
		var decoded T
		if err := json.NewDecoder(response.Body).Decode(&decoded); err != nil {
			return fmt.Errorf("reading the daemon's answer: %w", err)
		}
		result = decoded
		return nil
	}
	err := c.do(ctx, call)
	return result, err
}

// post sends body as JSON and decodes the answer.
func post[T, Body any](ctx context.Context, c *Client, path string, body Body) (answer T, err error) {
	encoded, err := encode(body)
	if err != nil {
		return answer, err
	}
	return fetch[T](ctx, c, call{method: http.MethodPost, path: path, body: encoded})
}

func encode[Body any](body Body) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // escapes would take six bytes of the body's limit for each "<"
	if err := encoder.Encode(body); err != nil {
		return nil, &wire.Error{Code: wire.CodeInvalidRequest, Message: "the request cannot be encoded", Detail: err.Error()}
	}
	return encoded.Bytes(), nil
}

var errCopyBroken = errors.New("the download broke off")

// download copies a response to w. It is not tried elsewhere once bytes may have been written.
func (c *Client) download(ctx context.Context, path string, w io.Writer) error {
	return c.do(ctx, call{method: http.MethodGet, path: path, read: func(response *http.Response) error {
		if _, err := io.Copy(w, response.Body); err != nil {
			return fmt.Errorf("%w: %w", errCopyBroken, err)
		}
		return nil
	}})
}
