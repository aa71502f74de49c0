package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/mcp"
)

func mcpCommand() *cobra.Command {
	var flags adapterFlags
	var actions bool
	var proxied string
	cmd := &cobra.Command{
		Use:   "mcp [--proxy NAME -- SERVER…]",
		Short: "Serve approval tools to an agent over MCP, or gate another server's tools",
		Long: `Offers permission_prompt, request_approval and ask_human. With --actions it also
offers run_command and write_file, which act only after approval.
With no session named, the process is one session, and "always" ends with it.

With --proxy it stands before another stdio server instead. Each call of that server's
tools is judged as mcp__NAME__TOOL, and all else passes through.`,
		Example: `  claude -p "ship it" --permission-prompt-tool mcp__mayi__permission_prompt \
    --mcp-config '{"mcpServers":{"mayi":{"command":"mayi","args":["mcp"]}}}'
  mayi mcp --proxy files -- npx @modelcontextprotocol/server-filesystem /srv/data`,
		Args: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("proxy") {
				return cobra.NoArgs(cmd, args)
			} else if proxied == "" || len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
				return errors.New("give --proxy a name, and the server's command after --")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			daemon, err := flags.agent()
			if err != nil {
				return err
			}
			defer daemon.Close()
			outliveReader()
			if proxied != "" {
				return exitAsChild(mcp.Proxy(cmd.Context(), os.Stdin, os.Stdout, mcp.ProxyOptions{Name: proxied, Command: args, Daemon: daemon, Base: flags.base()}))
			}
			return mcp.Serve(cmd.Context(), os.Stdin, os.Stdout, mcp.Options{Daemon: daemon, Base: flags.base(), Actions: actions, Version: version()})
		},
	}
	flags.register(cmd, 0)
	cmd.Flags().BoolVar(&actions, "actions", false, "also offer run_command and write_file")
	cmd.Flags().StringVar(&proxied, "proxy", "", "stand before another server, which rules know by this `name`")
	cmd.MarkFlagsMutuallyExclusive("actions", "proxy")
	return cmd
}
