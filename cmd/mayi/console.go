package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

func consoleCommand() *cobra.Command {
	return adminCommand(&cobra.Command{
		Use:   "console",
		Short: "Print a one-time link to the web console",
		Long: `Print a link that signs a browser in to the web console. It needs the admin key,
and works once, within five minutes. Whoever opens it first can approve requests.`,
		Example: `  mayi console
  xdg-open "$(mayi console)"`,
		Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, daemon *client.Client, _ []string) (wire.ConsoleLink, error) {
		return daemon.ConsoleLink(cmd.Context())
	}, func(w io.Writer, link wire.ConsoleLink) { fmt.Fprintln(w, oneLine(link.URL)) })
}
