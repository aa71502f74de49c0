package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/run"
	"github.com/mayi/mayi/bridge/wire"
)

func runCommand() *cobra.Command {
	flags := requestFlags{fields: wire.Request{Tool: "Bash"}}
	var summary string
	var report bool
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Ask for approval, then run exactly that command",
		Long: `Ask for approval, then run exactly that command, with no shell in between.

Standard input and output belong to the command; the outcome goes to standard
error. The exit code is the command's, or 126 if it was not run.

With --report, the exit status and the end of the output are mailed afterwards.`,
		Example: `  mayi run -- terraform apply plan.tfplan
  mayi run --project shop --timeout 2h --detail "$(git log -1)" -- ./deploy production`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, argv []string) error {
			if flags.fields.Command != "" || flags.fields.Cwd != "" {
				return usageError(errors.New("run shows the command and folder that it will really use; leave out --command and --cwd"))
			}
			code, err := approveAndRun(cmd, &flags, summary, argv, report)
			if err != nil {
				return exitError{exitNotRun, err}
			}
			return exitError{code: code}
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&summary, "summary", "", "the question in the mail (default: the command)")
	cmd.Flags().BoolVar(&report, "report", false, "afterwards, mail the exit status and the end of the output")
	cmd.Flags().SetInterspersed(false)
	_ = cmd.Flags().MarkHidden("command")
	_ = cmd.Flags().MarkHidden("cwd")
	return cmd
}

// approveAndRun returns the command's exit code, whether or not a report could be mailed.
func approveAndRun(cmd *cobra.Command, flags *requestFlags, summary string, argv []string, report bool) (int, error) {
	command, err := run.Find(argv)
	if err != nil {
		return 0, err
	}
	flags.fields.Command = command.Line
	request, err := flags.request(summary)
	if err != nil {
		return 0, err
	}
	request.Phrase = &wire.Phrase{Code: "summary.run"} // for want of a summary
	approval, err := askAndWait(cmd.Context(), &flags.daemon, request)
	if err != nil {
		return 0, err
	}
	if err := printOutcome(os.Stderr, approval, flags.json); err != nil || !approval.Allowed {
		return exitNotRun, err
	}
	if !report {
		return command.Become()
	}
	daemon, err := flags.daemon.agent()
	if err != nil {
		return 0, err
	}
	defer daemon.Close()
	outliveReader()
	ending, err := command.Watch(cmd.Context())
	if err != nil {
		return 0, err
	}
	if err := ending.Mail(cmd.Context(), daemon, request); err != nil {
		cmd.PrintErrln("mayi: the report was not mailed: " + oneLine(err.Error()))
	}
	return ending.Code, nil
}
