package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/driver"
)

// promptFlags are those of the commands that run an agent in the foreground.
type promptFlags struct {
	adapterFlags
	prompt   string
	followUp bool
}

func (f *promptFlags) register(cmd *cobra.Command) {
	f.adapterFlags.register(cmd, 0)
	f.registerGoal(cmd)
	cmd.Flags().StringVar(&f.prompt, "prompt", "", "the `text` of the task")
	cmd.Flags().BoolVar(&f.followUp, "follow-up", false, "with --prompt, mail the agent's last message, and go on with the reply")
}

// converse runs the agent in this folder, and prints what it says.
func (f *promptFlags) converse(cmd *cobra.Command, agent *driver.Driver, command []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	daemon, err := f.agent()
	if err != nil {
		return err
	}
	defer daemon.Close()
	outliveReader()
	session := driver.Session{
		Driver: agent, Command: command, Dir: dir, Stderr: os.Stderr, Daemon: daemon, Base: f.base(), NoGoal: f.withoutGoal(), Version: version(),
		Tell: func(event driver.Event) {
			switch event.Kind {
			case driver.Said:
				fmt.Fprintln(cmd.OutOrStdout(), printable(event.Text))
			case driver.Decided, driver.Trouble:
				cmd.PrintErrln("mayi: " + oneLine(event.Text))
			default:
			}
		},
	}
	return session.Converse(cmd.Context(), f.prompt, f.followUp)
}
