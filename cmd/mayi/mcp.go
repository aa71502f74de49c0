package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/mcp"
)

func mcpCommand() *cobra.Command {
	var flags adapterFlags
	var actions bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve approval tools to an agent over MCP, on stdio",
		Long: `Offers permission_prompt, request_approval and ask_human. With --actions it also
offers run_command and write_file, which act only after approval.
With no session named, the process is one session, and "always" ends with it.`,
		Example: `  claude -p "ship it" --permission-prompt-tool mcp__mayi__permission_prompt \
    --mcp-config '{"mcpServers":{"mayi":{"command":"mayi","args":["mcp"]}}}'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			daemon, err := flags.agent()
			if err != nil {
				return err
			}
			defer daemon.Close()
			outliveReader()
			return mcp.Serve(cmd.Context(), os.Stdin, os.Stdout, mcp.Options{Daemon: daemon, Base: flags.base(), Actions: actions, Version: version()})
		},
	}
	flags.register(cmd, 0)
	cmd.Flags().BoolVar(&actions, "actions", false, "also offer run_command and write_file")
	return cmd
}
