package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/daemon"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
)

func inspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show how a saved mail is read, and why",
		Long: `Show how a saved mail is read: its kind, what was typed, the answer, and why.

FILE is a whole message (.eml), or - for stdin. Nothing is sent or decided, and
the token and the sender are not checked. No settings are needed; if there are
any, their [replies] apply.`,
		Example: `  mayi inspect reply.eml
  mayi inspect --json - < bounce.eml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			replies, err := replySettings(cmd)
			if err != nil {
				return err
			}
			raw, err := readSavedMail(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			inspection, err := daemon.Inspect(raw, replies)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), inspection)
			}
			return printInspection(cmd.OutOrStdout(), inspection)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// replySettings gives the defaults when no settings were named and there are none in the usual place.
func replySettings(cmd *cobra.Command) (replies config.Replies, err error) {
	path, err := configPath(cmd)
	if err == nil {
		replies, err = config.LoadReplies(path)
	}
	named := cmd.Flag("config").Value.String() != "" || os.Getenv("MAYI_CONFIG") != ""
	if !named && (path == "" || errors.Is(err, fs.ErrNotExist)) {
		return config.Default().Replies, nil
	}
	return replies, err
}

// readSavedMail stops one byte past the limit, which is enough to have the message refused.
func readSavedMail(name string, input io.Reader) ([]byte, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	return io.ReadAll(io.LimitReader(input, mailer.MaxMessageSize+1))
}

func printInspection(w io.Writer, inspection daemon.Inspection) error {
	var out strings.Builder
	row := func(label string, values ...string) {
		if value := strings.Join(values, ", "); value != "" {
			fmt.Fprintf(&out, "%-10s %s\n", label, oneLine(value))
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
	_, err := io.WriteString(w, out.String())
	return err
}
