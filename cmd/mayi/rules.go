package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/daemon/history"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

func rulesCommand() *cobra.Command {
	return commandGroup("rules", "Try rules on the stored history", rulesTestCommand(), rulesSuggestCommand())
}

// eachCall goes through the history of the running daemon.
func eachCall(cmd *cobra.Command, flags *daemonFlags, visit func(wire.Approval)) error {
	daemon, err := flags.admin(cmd)
	if err != nil {
		return err
	}
	for stored, err := range history.Calls(cmd.Context(), daemon) {
		if err != nil {
			return err
		}
		visit(stored)
	}
	return nil
}

type rulesTest struct {
	Judged  int              `json:"judged"`
	Changes []history.Change `json:"changes"`
}

func rulesTestCommand() *cobra.Command {
	var daemon daemonFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "test FILE",
		Short: "Judge the stored history by other settings, and list what would change",
		Long: `Judge every stored request by the settings in FILE, and list those that would be treated
differently. Grants are left aside: a call that "always" let through counts as asked.`,
		Example: "  mayi rules test draft.toml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.LoadRules(args[0])
			if err != nil {
				return err
			}
			printWarnings(cmd, grants.Warnings(settings))
			result := rulesTest{Changes: []history.Change{}}
			err = eachCall(cmd, &daemon, func(stored wire.Approval) {
				result.Judged++
				if change, differs := history.Compare(settings, stored); differs {
					result.Changes = append(result.Changes, change)
				}
			})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), result)
			}
			return result.print(cmd.OutOrStdout())
		},
	}
	daemon.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (t rulesTest) print(w io.Writer) error {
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
	return table.Flush()
}

func rulesSuggestCommand() *cobra.Command {
	var daemon daemonFlags
	var atLeast int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Print rules for what people keep allowing",
		Long: `Print allow rules for what people keep allowing. Nothing is written. It never suggests
what was once refused, nor a call with the effect irreversible, secret or control.`,
		Example: "  mayi rules suggest",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := configPath(cmd)
			if err != nil {
				return err
			}
			settings, err := config.LoadRules(path)
			if err != nil {
				return err
			}
			adviser := history.NewAdviser(settings)
			if err := eachCall(cmd, &daemon, adviser.Learn); err != nil {
				return err
			}
			suggestions := adviser.Suggestions(atLeast)
			if asJSON {
				return printJSON(cmd.OutOrStdout(), suggestions)
			}
			if len(suggestions) == 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "# Nothing that a rule could safely cover was allowed %d times.\n", atLeast)
			}
			for _, suggestion := range suggestions {
				fmt.Fprintln(cmd.OutOrStdout(), suggestion.TOML())
			}
			return nil
		},
	}
	daemon.register(cmd)
	cmd.Flags().IntVar(&atLeast, "min", 3, "how many times it must have been allowed")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
