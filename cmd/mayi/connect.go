package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/config"
)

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
func (f *daemonFlags) given() (given config.Client, err error) {
	given = config.Client{
		URL:    cmp.Or(f.url, os.Getenv("MAYI_URL")),
		Key:    config.Secret(os.Getenv("MAYI_KEY")),
		CAFile: cmp.Or(f.caFile, os.Getenv("MAYI_CA_FILE")),
	}
	if f.keyFile != "" {
		given.Key, err = config.ReadKey(f.keyFile)
	}
	return given, err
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

func complete(given config.Client) (client.Config, error) {
	whole, err := given.Complete()
	if err != nil {
		return client.Config{}, err
	}
	roots, err := whole.RootCAs()
	return client.Config{URL: whole.URL, Key: whole.Key.Reveal(), RootCAs: roots}, err
}

// sessionFlags say which session asks, and under which tier.
type sessionFlags struct {
	sessionFlag, tierFlag string
}

func (f *sessionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.sessionFlag, "session", "", "the session that \"always\" would cover (default $MAYI_SESSION)")
	f.registerTier(cmd)
}

func (f *sessionFlags) registerTier(cmd *cobra.Command) {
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

// configNamed reports whether that is more than the default.
func configNamed(cmd *cobra.Command) bool {
	return cmd.Flag("config").Value.String() != "" || os.Getenv("MAYI_CONFIG") != ""
}

// settingsOf reads them with one of config's loaders.
func settingsOf(cmd *cobra.Command, load func(path string) (*config.Config, error)) (*config.Config, error) {
	path, err := configPath(cmd)
	if err != nil {
		return nil, err
	}
	return load(path)
}
