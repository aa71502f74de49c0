package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/config/setup"
)

func initCommand() *cobra.Command {
	var given setup.Given
	var plan setup.Plan
	cmd := &cobra.Command{
		Use:   "init ADDRESS",
		Short: "Set up the daemon for a mailbox",
		Long: `Write the settings with starter rules, the mailbox's password, an admin key, and
the client file with an agent key. ADDRESS is the mailbox that requests come from.

On a terminal, init asks for whatever the flags leave open. It never overwrites
a file and never uses the network; 'mayi doctor' tries the logins.`,
		Example: `  mayi init bridge@gmail.com
  mayi init bridge@example.com --approver alice@example.com \
    --smtp smtp.example.com:587 --imap imap.example.com --password-stdin < password.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan.Mail.Address, given.Allow = args[0], cmd.Flags().Changed("allow")
			return runInit(cmd, given, plan)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&plan.Preset, "preset", "", "the starter `rules`: careful only reads unasked, and coding also edits and builds (default careful)")
	flags.StringArrayVar(&plan.Approvers, "approver", nil, "an `address` that is asked; may be repeated (default ADDRESS)")
	flags.StringVar(&given.Provider, "provider", "", "who hosts the mailbox, if its domain does not tell: `name` is one of "+strings.Join(setup.ProviderNames(), ", "))
	flags.StringVar(&given.SMTP, "smtp", "", "the outgoing `server`: HOST, HOST:PORT or a URL such as smtps://HOST:465")
	flags.StringVar(&given.IMAP, "imap", "", "the incoming `server`: HOST, HOST:PORT or a URL such as imaps://HOST:993")
	flags.StringVar(&plan.Mail.CAFile, "ca-file", "", "a PEM `file` of authorities to trust for those servers")
	flags.StringVar(&plan.Mail.Username, "username", "", "the `login`, if it is not ADDRESS")
	flags.StringVar(&given.PasswordFile, "password-file", "", "copy the password from this `file`")
	flags.BoolVar(&given.PasswordStdin, "password-stdin", false, "read the password from standard input, as is the default without a terminal")
	flags.StringVar(&plan.Mail.PasswordEnv, "password-env", "", "have the daemon read the password from this `variable`")
	flags.StringVar(&given.OAuth.ClientID, "client-id", "", "sign in by OAuth, as the application with this `ID`")
	flags.StringVar(&given.OAuth.ClientSecretFile, "client-secret-file", "", "a `file` that holds that application's secret")
	flags.StringVar(&given.OAuth.Tenant, "tenant", "", "the Microsoft `tenant` (default common)")
	flags.StringArrayVar(&plan.Allow, "allow", nil, "more `words` that allow, such as ok,lgtm")
	flags.StringVar((*string)(&plan.Language), "language", "", "the `language` of mail: "+config.LanguageNames()+" (default from $LANG)")
	flags.StringVar(&plan.Listen, "listen", config.Default().Listen, "the daemon's `address`; beyond loopback it needs --tls-cert and --tls-key, or --behind-proxy")
	flags.StringVar(&plan.TLSCert, "tls-cert", "", "a PEM `file` with the daemon's certificate chain")
	flags.StringVar(&plan.TLSKey, "tls-key", "", "a PEM `file` with that certificate's key")
	flags.BoolVar(&plan.BehindProxy, "behind-proxy", false, "a proxy in front of the daemon does the TLS")
	flags.StringVar(&plan.PublicURL, "public-url", "", "the `address` at which others reach the daemon")
	flags.StringVar(&plan.KeyName, "key-name", "", "the agent key's `name`, which approvers see (default this machine's)")
	cmd.MarkFlagsMutuallyExclusive("password-file", "password-stdin", "password-env", "client-id")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	_ = cmd.RegisterFlagCompletionFunc("preset", cobra.FixedCompletions(setup.Presets, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("provider", cobra.FixedCompletions(setup.ProviderNames(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runInit(cmd *cobra.Command, given setup.Given, plan setup.Plan) error {
	settings, settingsErr := configPath(cmd)
	clientFile, clientErr := config.ClientPath()
	if err := cmp.Or(settingsErr, clientErr); err != nil {
		return err
	}
	plan.ConfigPath, plan.ClientPath = settings, clientFile
	if err := plan.CheckVacant(); err != nil {
		return err
	}
	if err := setup.Interview(cmd.Context(), cmd.InOrStdin(), cmd.ErrOrStderr(), given, &plan); errors.Is(err, setup.ErrInterrupted) {
		return err
	} else if err != nil {
		return usageError(err)
	}
	files, warnings, err := plan.Write()
	if err != nil {
		return err
	}
	printWarnings(cmd, warnings)
	return printNextSteps(cmd.OutOrStdout(), plan, files, cmd.Flag("config").Changed)
}

// packaged reports whether the package's mayi-admin runs this, as the daemon's own user. A service manager then starts the daemon.
func packaged() bool { return os.Getenv("MAYI_ADMIN") != "" }

func printNextSteps(out io.Writer, plan setup.Plan, files []setup.File, ownPath bool) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "\nRequests will go from %s to %s.\n\nWrote:\n", oneLine(plan.Mail.Address), oneLine(strings.Join(plan.Approvers, ", ")))
	for _, file := range files {
		fmt.Fprintf(w, "  %s\t%s\n", oneLine(file.Path), file.Holds)
	}
	fmt.Fprintln(w, "\nNext:")
	program, start := "mayi", "mayi serve"
	if packaged() {
		program, start = "sudo mayi-admin", "sudo systemctl enable --now mayi"
	} else if ownPath {
		fmt.Fprintf(w, "  export MAYI_CONFIG='%s'\n", strings.ReplaceAll(oneLine(plan.ConfigPath), "'", `'\''`))
	}
	if plan.Mail.OAuth != nil {
		fmt.Fprintf(w, "  %s login\t# sign in to the mailbox\n", program)
	}
	fmt.Fprintf(w, "  %s doctor\t# try the mailbox\n  %s\t# start the daemon\n", program, start)
	if packaged() {
		fmt.Fprintf(w, "  %s key new NAME --add\t# a key for each user whose agent is to ask\n", program)
	}
	fmt.Fprint(w, `  mayi ask "May I say hello?"	# in another terminal; reply to the mail with "allow"
  mayi start "fix the flaky test"	# in a project's folder; runs your agent
`)
	if plan.Preset == "coding" {
		fmt.Fprintln(w, "\nAn agent that may edit and build can write a test and run it. These rules stop mistakes, not a hostile agent.")
	}
	if !packaged() {
		fmt.Fprint(w, `
An agent that runs as this user can read these files, and so approve itself.
The starter rules only discourage that: for real use, run the daemon as another user.
`)
	}
	return w.Flush()
}
