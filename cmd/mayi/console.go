package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func consoleCommand() *cobra.Command {
	var daemon daemonFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Print a one-time link to the web console",
		Long: `Print a link that signs a browser in to the web console. It needs the admin key,
and works once, within five minutes. Whoever opens it first can approve requests.`,
		Example: `  mayi console
  xdg-open "$(mayi console)"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			connection, err := daemon.admin(cmd)
			if err != nil {
				return err
			}
			link, err := connection.ConsoleLink(cmd.Context())
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), link)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), oneLine(link.URL))
			return err
		},
	}
	daemon.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
