package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/daemon/history"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

func rulesCommand() *cobra.Command {
	return commandGroup("rules", "Try rules on the stored history", rulesTestCommand(), rulesSuggestCommand())
}

func rulesTestCommand() *cobra.Command {
	return adminCommand(&cobra.Command{
		Use:   "test FILE",
		Short: "Judge the stored history by other settings, and list what would change",
		Long: `Judge every stored request by the settings in FILE, and list those that would be treated
differently. Grants are left aside: a call that "always" let through counts as asked.`,
		Example: "  mayi rules test draft.toml",
		Args:    cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, daemon *client.Client, args []string) (history.Trial, error) {
		settings, err := config.LoadRules(args[0])
		if err != nil {
			return history.Trial{}, err
		}
		printWarnings(cmd, grants.Warnings(settings))
		return history.Try(cmd.Context(), daemon, settings)
	}, printTrial)
}

func printTrial(w io.Writer, t history.Trial) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(t.Changes) > 0 {
		fmt.Fprintln(table, "ID\tWAS\tWOULD BE\tSUMMARY\tRULE")
	}
	overruled := 0
	for _, change := range t.Changes {
		was := string(change.Was)
		if change.PersonRefused {
			was += ", and denied"
		}
		if change.PersonRefused && change.Now == history.Passed {
			overruled++
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", change.ID, was, change.Now, clip(oneLine(change.Summary), 70), oneLine(change.Rule))
	}
	fmt.Fprintf(table, "%d of %d requests would change.\n", len(t.Changes), t.Judged)
	if overruled > 0 {
		fmt.Fprintf(table, "Take care: %d that a person denied would pass unasked.\n", overruled)
	}
	table.Flush()
}

func rulesSuggestCommand() *cobra.Command {
	var atLeast int
	cmd := adminCommand(&cobra.Command{
		Use:   "suggest",
		Short: "Print rules for what people keep allowing",
		Long: `Print allow rules for what people keep allowing. Nothing is written. It never suggests
what was once refused, nor a call with the effect irreversible, secret or control.`,
		Example: "  mayi rules suggest",
		Args:    cobra.NoArgs,
	}, func(cmd *cobra.Command, daemon *client.Client, _ []string) ([]history.Suggestion, error) {
		settings, err := settingsOf(cmd, config.LoadRules)
		if err != nil {
			return nil, err
		}
		return history.Suggest(cmd.Context(), daemon, settings, atLeast)
	}, func(w io.Writer, suggestions []history.Suggestion) {
		if len(suggestions) == 0 {
			fmt.Fprintf(w, "# Nothing that a rule could safely cover was allowed %d times.\n", atLeast)
		}
		for _, suggestion := range suggestions {
			fmt.Fprintln(w, suggestion.TOML())
		}
	})
	cmd.Flags().IntVar(&atLeast, "min", 3, "how many times it must have been allowed")
	return cmd
}
