package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/run"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

func askCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "ask SUMMARY",
		Short: "Ask for approval, and wait for the outcome",
		Long: `Ask for approval, and wait for the outcome. With --kind user_input it is a
question, and the answer alone goes to standard output.

Exit codes: 0 approved or answered; 1 refused, by a person, a tier or a rule, or
cancelled; 2 bad usage; 3 nobody answered in time; 4 nobody could be asked.`,
		Example: `  mayi ask "Deploy v2.3 to production" --project shop --timeout 30m && ./deploy
  git diff | mayi ask "Apply this patch" --content-file -
  region=$(mayi ask "Which region?" --kind user_input --option eu-west-1 --option us-east-1)
  echo '{"summary":"Refund order 7","tool":"refund","arguments":{"order":7}}' | mayi ask --input - --json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if flags.inputFile != "" {
				return cobra.MaximumNArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: flags.ask,
	}
	flags.register(cmd)
	flags.registerInput(cmd)
	cmd.Flags().StringArrayVar(&flags.fields.Options, "option", nil, "a choice's `text`, for a question; may be repeated")
	return cmd
}

// ask is the whole of ask and notify.
func (f *requestFlags) ask(cmd *cobra.Command, args []string) error {
	request, err := f.request(cmp.Or(args...))
	if err != nil {
		return usageError(err)
	}
	approval, err := askAndWait(cmd.Context(), &f.daemon, request)
	if err != nil {
		return usageError(err)
	}
	return conclude(cmd.OutOrStdout(), approval, f.json)
}

// askAndWait returns an error only for a request that could never be made. All else is an outcome.
func askAndWait(ctx context.Context, flags *daemonFlags, request wire.Request) (wire.Approval, error) {
	connection, err := flags.agentConfig()
	if err != nil {
		return wire.Approval{}, err
	}
	var showing sync.WaitGroup
	defer showing.Wait()
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	if !request.NoReply {
		connection.OnPending = func(pending wire.Approval) { showing.Go(func() { showWait(waiting, os.Stderr, pending) }) }
	}
	daemon, err := client.New(connection)
	if err != nil {
		return wire.Approval{}, err
	}
	approval, err := run.Ask(ctx, daemon, request)
	if refusal, ok := errors.AsType[*wire.Error](err); ok && (refusal.Code == wire.CodeInvalidRequest || refusal.Code == wire.CodeTooLarge) {
		return wire.Approval{}, refusal
	}
	return approval, nil
}

// conclude prints an outcome, and returns its exit code as an error.
func conclude(w io.Writer, approval wire.Approval, asJSON bool) error {
	if err := printOutcome(w, approval, asJSON); err != nil {
		return err
	}
	switch {
	case approval.Allowed || approval.Status == wire.StatusAnswered || approval.Status == wire.StatusSent:
		return nil
	case approval.Via == wire.ViaTimeout:
		return exitError{code: exitTimeout}
	case approval.Via == wire.ViaTransport || approval.Via == wire.ViaPermanentFailure:
		return exitError{code: exitUnreachable}
	default:
		return exitError{code: exitFailed}
	}
}

func printOutcome(w io.Writer, approval wire.Approval, asJSON bool) error {
	if asJSON {
		return printJSON(w, approval)
	}
	text := fmt.Sprintf("%s (%s): %s\n", approval.Status, approval.Via, oneLine(approval.Reason))
	if approval.Always {
		text += "Always: this is now allowed for the session.\n"
	}
	switch {
	case approval.Status == wire.StatusAnswered:
		text = forReader(w, approval.Note) + "\n"
	case approval.Status == wire.StatusSent:
		text = "The report was mailed.\n"
	case approval.Note != "":
		text += "Note: " + indented(approval.Note, "      ") + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
