package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

func explainCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "explain [SUMMARY]",
		Short: "Say how the daemon would judge a request, without asking anyone",
		Long: `Say how the daemon would judge a request: each part of it, what that part does,
and which rule or grant covers it. Give --root, or no file is inside the project.`,
		Example: `  mayi explain --root . --command 'go test ./... && git push'
  mayi explain --root . --tool Write --kind file_change --path .env --tier plan`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(strings.Join(args, ""))
			if err != nil {
				return usageError(err)
			}
			request.Summary = cmp.Or(request.Summary, "explain")
			daemon, err := flags.daemon.agent()
			if err != nil {
				return usageError(err)
			}
			explanation, err := daemon.Explain(cmd.Context(), request)
			if err != nil {
				return err
			}
			if flags.json {
				return printJSON(cmd.OutOrStdout(), explanation)
			}
			return printExplanation(cmd.OutOrStdout(), request, explanation)
		},
	}
	flags.register(cmd)
	flags.registerInput(cmd)
	cmd.Flags().BoolVar(&flags.fields.Confined, "confined", false, "judge it as a call of an agent whose sandbox is on")
	cmd.Flags().BoolVar(&flags.fields.Leaves, "leaves", false, "the same, for a call that asks to leave the sandbox")
	return cmd
}

func printExplanation(out io.Writer, request wire.Request, explanation wire.Explanation) error {
	verdict := fmt.Sprintf("%s (%s)", explanation.Status, explanation.Via)
	if explanation.Status == wire.StatusPending {
		verdict = "ask"
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: %s\nLine %d of the judging order applies, in the %s tier.\n",
		oneLine(verdict), oneLine(explanation.Reason), explanation.Line, oneLine(explanation.Tier))
	switch {
	case explanation.Inside:
		fmt.Fprintln(w, "It would run confined, inside the sandbox.")
	case request.Confined && explanation.Status != wire.StatusDenied:
		fmt.Fprintln(w, "Once approved, it would run outside the sandbox.")
	}
	if len(explanation.Parts) > 0 {
		fmt.Fprintln(w, "\nPART\tEFFECTS\tCOVERED BY")
	}
	for _, part := range explanation.Parts {
		fmt.Fprintf(w, "%s\t%s\t%s\n", clip(oneLine(part.Text), 60), oneLine(strings.Join(part.Effects, ", ")), oneLine(coverOf(part)))
	}
	if len(explanation.Always) > 0 {
		fmt.Fprintf(w, "\n\"always\" would cover: %s\n", oneLine(describeReach(request.Tool, explanation.Always)))
	}
	if request.Root == "" && slices.Contains(explanation.Effects, string(config.EffectOutside)) {
		fmt.Fprintln(w, "\nWithout --root, no file is inside the project.")
	}
	return w.Flush()
}

func coverOf(part wire.Part) string {
	cover := strings.TrimSpace(part.Basis + " " + cmp.Or(part.Rule, part.GrantID))
	if part.Basis == string(grants.ByDefault) {
		cover = "nothing"
	}
	if part.NeedsPerson {
		cover += " (needs a person)"
	}
	return cover
}
