package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/runner"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

func sessionsSayCommand() *cobra.Command {
	var key string
	cmd := adminCommand(&cobra.Command{
		Use:     "say SESSION TEXT",
		Short:   "Send a session a message; to stop it, use 'sessions stop'",
		Example: `  mayi sessions say claude-k3fq7x2mwa "leave the lock file alone"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || strings.TrimSpace(args[1]) == "" {
				return errors.New("give the session, and the message as one argument in quotes")
			}
			return nil
		},
	}, func(cmd *cobra.Command, daemon *client.Client, args []string) (wire.Session, error) {
		return daemon.Say(cmd.Context(), key, args[0], args[1])
	}, func(w io.Writer, _ wire.Session) { fmt.Fprintln(w, "Sent.") })
	registerSessionKey(cmd, &key)
	return cmd
}

func sessionsLogCommand() *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:     "log SESSION",
		Short:   "Print what a started agent has said and done, on the runner's machine",
		Example: "  mayi sessions log claude-k3fq7x2mwa --follow",
		Args:    cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, args []string) error {
			return home.ReadLog(cmd.Context(), args[0], follow, func(entry runner.Entry) {
				lead := fmt.Sprintf("%s  %-9s  ", entry.At.Local().Format(time.Stamp), entry.Kind)
				fmt.Fprintln(cmd.OutOrStdout(), lead+indented(entry.Text, strings.Repeat(" ", len(lead))))
			})
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until Ctrl-C")
	return cmd
}

func sessionsTakeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "take SESSION",
		Short: "Go on with a started session in the agent's own interactive program",
		Long: `Opens the conversation at this terminal, in the session's folder. A turn that is running is
ended first. The agent's own prompts then apply, and replies by mail wait until you leave.`,
		Example: "  mayi sessions take claude-k3fq7x2mwa",
		Args:    cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, args []string) error {
			agent, release, err := home.Take(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer release()
			agent.Stdin, agent.Stdout, agent.Stderr = os.Stdin, os.Stdout, os.Stderr
			return exitAsChild(agent.Run())
		}),
	}
}
