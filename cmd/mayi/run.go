package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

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
			program, err := approveRun(cmd, &flags, summary, argv)
			if err != nil || program == "" {
				return exitError{exitNotRun, err}
			}
			if report {
				return runAndReport(cmd, &flags, program, argv)
			}
			return become(program, argv)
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

// approveRun returns the path of the program if it may run, and otherwise nothing.
func approveRun(cmd *cobra.Command, flags *requestFlags, summary string, argv []string) (string, error) {
	program, err := exec.LookPath(argv[0]) // before asking, so that nobody approves what cannot run
	if err != nil {
		return "", err
	}
	words := make([]string, len(argv))
	for i, argument := range argv {
		words[i], err = syntax.Quote(argument, syntax.LangBash)
		if err != nil {
			return "", err
		}
	}
	flags.fields.Command = strings.Join(words, " ")
	request, err := flags.request(cmp.Or(summary, "Run "+clip(flags.fields.Command, 200)))
	if err != nil {
		return "", err
	}
	approval, err := askAndWait(cmd.Context(), &flags.daemon, request)
	if err != nil {
		return "", err
	}
	if err := printOutcome(os.Stderr, approval, flags.json); err != nil || !approval.Allowed {
		return "", err
	}
	return program, nil
}
