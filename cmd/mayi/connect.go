package main

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/config"
)

const defaultURL = "http://127.0.0.1:8470"

// daemonFlags find the daemon and a key: by flag, else environment, else file.
type daemonFlags struct {
	url, keyFile, caFile string
}

func (f *daemonFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.url, "url", "", "the daemon's `address`, or several with commas (default $MAYI_URL, else the client file's)")
	cmd.Flags().StringVar(&f.keyFile, "key-file", "", "a `file` that holds the key (default $MAYI_KEY, else the one that init wrote)")
	cmd.Flags().StringVar(&f.caFile, "ca-file", "", "a PEM `file` of authorities to trust for the daemon's TLS (default $MAYI_CA_FILE)")
}

// given returns what flags and the environment say. Its fields may be empty.
func (f *daemonFlags) given() (config.Client, error) {
	key := os.Getenv("MAYI_KEY")
	if f.keyFile != "" {
		var err error
		key, err = readKey(f.keyFile)
		if err != nil {
			return config.Client{}, err
		}
	}
	return config.Client{
		URL:    cmp.Or(f.url, os.Getenv("MAYI_URL")),
		Key:    config.Secret(key),
		CAFile: cmp.Or(f.caFile, os.Getenv("MAYI_CA_FILE")),
	}, nil
}

// agentConfig is the connection of a command that asks.
func (f *daemonFlags) agentConfig() (client.Config, error) {
	given, err := f.given()
	if err != nil {
		return client.Config{}, err
	}
	return complete(given)
}

// agent returns a client with the agent's key.
func (f *daemonFlags) agent() (*client.Client, error) {
	connection, err := f.agentConfig()
	if err != nil {
		return nil, err
	}
	return client.New(connection)
}

// complete fills what is missing from the client file.
func complete(given config.Client) (client.Config, error) {
	var file config.Client
	if given.URL == "" || given.Key == "" {
		if path, err := config.ClientPath(); err == nil {
			file, err = config.LoadClient(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return client.Config{}, err
			}
		}
	}
	connection := client.Config{URL: cmp.Or(given.URL, file.URL, defaultURL), Key: cmp.Or(given.Key, file.Key).Reveal()}
	if connection.Key == "" {
		return client.Config{}, errors.New("no key for the daemon: run 'mayi init', set MAYI_KEY or pass --key-file")
	}
	if caFile := cmp.Or(given.CAFile, file.CAFile); caFile != "" {
		pem, err := os.ReadFile(caFile)
		if err != nil {
			return client.Config{}, err
		}
		connection.RootCAs = x509.NewCertPool()
		if !connection.RootCAs.AppendCertsFromPEM(pem) {
			return client.Config{}, fmt.Errorf("%s holds no PEM certificate", caFile)
		}
	}
	return connection, nil
}

func readKey(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("reading the key: %w", err)
	}
	key := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if key == "" {
		return "", fmt.Errorf("the key file %s is empty", path)
	}
	return key, nil
}

// sessionFlags say which session asks, and under which tier.
type sessionFlags struct {
	sessionFlag, tierFlag string
}

func (f *sessionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.sessionFlag, "session", "", "the session that \"always\" would cover (default $MAYI_SESSION)")
	cmd.Flags().StringVar(&f.tierFlag, "tier", "", "lower the key's tier: plan, workspace or full (default $MAYI_TIER)")
	_ = cmd.RegisterFlagCompletionFunc("tier", cobra.FixedCompletions([]string{"plan", "workspace", "full"}, cobra.ShellCompDirectiveNoFileComp))
}

// session is empty when neither a flag nor the environment names one.
func (f *sessionFlags) session() string {
	return cmp.Or(f.sessionFlag, os.Getenv("MAYI_SESSION"), os.Getenv("AGENTMAIL_SESSION_ID"))
}

func (f *sessionFlags) tier() string {
	return cmp.Or(f.tierFlag, os.Getenv("MAYI_TIER"), os.Getenv("AGENTMAIL_PERMISSION_MODE"))
}

// configPath is where the daemon's settings are, for any command.
func configPath(cmd *cobra.Command) (string, error) {
	return config.Path(cmd.Flag("config").Value.String())
}
