package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/daemon"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
)

func inspectCommand() *cobra.Command {
	return resultCommand(&cobra.Command{
		Use:   "inspect FILE",
		Short: "Show how a saved mail is read, and why",
		Long: `Show how a saved mail is read: its kind, what was typed, the answer, and why.

FILE is a whole message (.eml), or - for stdin. Nothing is sent or decided, and
the token and the sender are not checked. No settings are needed; if there are
any, their [replies] apply.`,
		Example: `  mayi inspect reply.eml
  mayi inspect --json - < bounce.eml`,
		Args: cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, args []string) (none daemon.Inspection, err error) {
		settings, err := replySettings(cmd)
		if err != nil {
			return none, err
		}
		raw, err := readInput(args[0], cmd.InOrStdin(), mailer.MaxMessageSize)
		if err != nil {
			return none, err
		}
		inspection, err := daemon.Inspect(raw, settings.Replies)
		if err != nil {
			return none, fmt.Errorf("%s: %w", args[0], err)
		}
		return inspection, nil
	}, printInspection)
}

// replySettings gives the defaults when no settings were named and there are none in the usual place.
func replySettings(cmd *cobra.Command) (*config.Config, error) {
	settings, err := settingsOf(cmd, config.LoadReplies)
	if path, _ := configPath(cmd); !configNamed(cmd) && (path == "" || errors.Is(err, fs.ErrNotExist)) {
		return config.Default(), nil
	}
	return settings, err
}

func printInspection(w io.Writer, inspection daemon.Inspection) {
	row := func(label string, values ...string) {
		if value := strings.Join(values, ", "); value != "" {
			fmt.Fprintf(w, "%-10s %s\n", label, oneLine(value))
		}
	}
	row("Kind", inspection.Kind)
	row("Answer", inspection.Answer)
	if inspection.Held {
		row("Held", "it says more, so it does not count as it is")
	}
	row("Why", inspection.Why)
	row("From", inspection.From...)
	row("Subject", inspection.Subject)
	row("Refers to", inspection.MessageIDs...)
	row("Read from", inspection.Layout)
	row("Files", inspection.Files...)
	block := func(label, text string) {
		for line := range strings.Lines(text) {
			row(label, "│ "+strings.TrimSuffix(line, "\n"))
			label = ""
		}
	}
	block("Typed", inspection.Typed)
	if inspection.Text != inspection.Typed {
		block("Free text", inspection.Text)
	}
}
