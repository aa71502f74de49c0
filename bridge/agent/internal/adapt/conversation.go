package adapt

import "context"

// Conversation drives an agent that mayi itself has started.
type Conversation struct {
	Cwd string
	// FollowUp mails a report after each turn, and takes the reply for the next prompt.
	// ReportFailure mails one even without it, if the turn fails.
	FollowUp, ReportFailure bool
	// Turn works on a prompt, and returns the agent's last message.
	Turn func(prompt string) (string, error)
	// Alive reports whether the agent could take another prompt.
	Alive func() bool
	Ask   Asker
}

// Run goes on until a report gets no instruction. It returns the error of the last turn.
func (c Conversation) Run(ctx context.Context, prompt string) error {
	for {
		said, err := c.Turn(prompt)
		if ctx.Err() != nil || !c.FollowUp && (err == nil || !c.ReportFailure) {
			return err
		}
		report := Report(said, c.Cwd)
		if err != nil {
			report = Failure(err, said, c.Cwd)
		}
		report.NoReply = !c.FollowUp || !c.Alive()
		prompt = Instruction(c.Ask(report))
		if prompt == "" {
			return err
		}
	}
}
