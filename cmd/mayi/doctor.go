package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/doctor"
	"github.com/mayi/mayi/config"
)

type doctorFlags struct {
	daemon        daemonFlags
	reply, asJSON bool
	approver      string
	timeout       seconds
}

func doctorCommand() *cobra.Command {
	var flags doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the whole set-up, and say how to fix what fails",
		Long: `Check the settings, file modes, agents' hooks, the daemon, the runner and its agents, both mail servers, and a mail from the mailbox to itself.
It is safe beside a running daemon, and needs none. The exit status is 1 if a check fails; warnings do not count.`,
		Example: "  mayi doctor\n  mayi doctor --reply\n  mayi doctor --json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	flags.daemon.register(cmd)
	cmd.Flags().BoolVar(&flags.reply, "reply", false, "also mail an approver, and show how the reply is read and verified")
	cmd.Flags().StringVar(&flags.approver, "approver", "", "the `address` that --reply mails (default the first approver)")
	cmd.Flags().Var(&flags.timeout, "timeout", "how long to wait for each mail (default 1m for its own, 10m for a reply)")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func (f *doctorFlags) options(cmd *cobra.Command) (options doctor.Options, err error) {
	options = doctor.Options{
		ConfigNamed: configNamed(cmd),
		Packaged:    packaged(),
		Reply:       f.reply || f.approver != "",
		SelfWait:    cmp.Or(f.timeout.duration(), time.Minute),
		ReplyWait:   cmp.Or(f.timeout.duration(), 10*time.Minute),
		Version:     version(),
		Waiting:     func(why string) { fmt.Fprintln(cmd.ErrOrStderr(), "…", oneLine(why)) },
	}
	if f.approver != "" {
		options.ReplyFrom, err = config.ParseAddress(f.approver)
		if err != nil {
			return options, usageError(fmt.Errorf("--approver: %w", err))
		}
	}
	options.Program, err = ownPath()
	if err != nil {
		return options, err
	}
	options.ClientPath, _ = config.ClientPath() // Without a home there is no client file to check.
	if _, err := os.Stat(options.ClientPath); err == nil || f.daemon.keyFile != "" || os.Getenv("MAYI_KEY") != "" {
		options.Agent = f.daemon.agentConfig
	}
	options.ConfigPath, err = configPath(cmd)
	return options, err
}

func (f *doctorFlags) run(cmd *cobra.Command) error {
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	var report struct {
		OK       bool             `json:"ok"`
		Findings []doctor.Finding `json:"findings"`
	}
	options.Found = func(finding doctor.Finding) {
		report.Findings = append(report.Findings, finding)
		if !f.asJSON && cmd.Context().Err() == nil {
			printFinding(cmd.OutOrStdout(), finding)
		}
	}
	report.OK = doctor.Run(cmd.Context(), options)
	if cmd.Context().Err() != nil {
		return errors.New("interrupted")
	}
	if f.asJSON {
		err = printJSON(cmd.OutOrStdout(), report)
	}
	if err == nil && !report.OK {
		return exitError{code: exitFailed}
	}
	return err
}

func printFinding(w io.Writer, finding doctor.Finding) {
	const row = "%-5s %-15s %s\n"
	status := string(finding.Status)
	if finding.Status == doctor.Fail {
		status = strings.ToUpper(status)
	}
	check := finding.Check
	for line := range strings.SplitSeq(printable(finding.Detail), "\n") {
		fmt.Fprintf(w, row, status, check, line)
		status, check = "", ""
	}
	if finding.Fix != "" {
		fmt.Fprintf(w, row, "", "", "Fix: "+oneLine(finding.Fix))
	}
}
