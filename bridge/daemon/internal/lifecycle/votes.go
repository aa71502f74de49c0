package lifecycle

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// MaxNote is the most characters of a person's words that go to the agent.
const MaxNote = 200_000

func (t *Transition) kind() Traits { return TraitsOf(t.Request.Kind) }

// voter returns the approver at an address, or nil.
func (t *Transition) voter(address string) *store.Voter {
	if i := slices.IndexFunc(t.Request.Voters, func(v store.Voter) bool { return v.Address == address }); i >= 0 {
		return &t.Request.Voters[i]
	}
	return nil
}

// yesVoters returns the approvers who have said yes.
func yesVoters(voting store.Voting) (voters []store.Voter) {
	for _, voter := range voting.Voters {
		if voter.Vote != nil && voter.Vote.Allow {
			voters = append(voters, voter)
		}
	}
	return voters
}

// recordVote keeps one vote for each approver: a later one replaces the earlier.
func (t *Transition) recordVote(voter *store.Voter, vote store.Vote, receipt store.Receipt) {
	vote.At = t.now
	voter.Vote, voter.Held, t.Changed = &vote, nil, true
	status := store.Denied
	if vote.Allow {
		status = store.Approved
	}
	t.audit(store.Entry{Event: store.EventVote, Actor: voter.Address, Status: status, Detail: display.Shorten(vote.Note, 500), Receipt: receipt})
}

// countYeses approves the request if the yes of lastVoter has completed its quorum.
func (t *Transition) countYeses(lastVoter string, receipt store.Receipt) {
	voters := yesVoters(t.Request.Voting)
	if len(voters) < t.Request.Quorum {
		t.checkQuorumPossible(receipt)
		return
	}
	always, plain := true, true
	var names, notes []string
	var grantors []store.Grantor
	for _, voter := range voters {
		always = always && voter.Vote.Always // a grant outlasts this request, so everyone must have meant it
		plain = plain && voter.Vote.Plain
		note := voter.Vote.Note
		if len(voters) > 1 {
			note = voter.Address + ": " + note
		}
		names, notes, grantors = append(names, voter.Address), append(notes, note), append(grantors, store.Grantor{Approver: voter.Address})
	}
	outcome := byPerson(store.Approved, "reason.approved", lastVoter, strings.Join(notes, "\n\n"), receipt)
	outcome.Cause.Who, outcome.Plain = strings.Join(names, ", "), plain
	t.approve(outcome, always, grantors)
}

// approve is how a yes settles a request, whether it came by mail or from an admin.
func (t *Transition) approve(outcome Outcome, always bool, grantors []store.Grantor) {
	r := t.Request
	outcome.Always = always && mayRemember(r.Voting, r.Gateway)
	t.Settle(outcome)
	if outcome.Always && r.Offer != nil {
		t.Grantors = grantors
	}
}

// mayRemember reports whether "always" would count for more than once.
func mayRemember(voting store.Voting, gateway bool) bool {
	return !voting.OnceOnly && (voting.Offer != nil || gateway)
}

// AdminDecision is the decision of an admin.
type AdminDecision struct {
	Allow, Always bool
	Note          string
	// Chosen holds the indexes of a question's options.
	Chosen []int
	// By is how the audit log names the admin, and KeyHash the hash of their key.
	By, KeyHash string
}

// Decide settles an open request on an admin's word, or returns why it cannot. An
// admin may always deny, but is one person, and so approves only where one is enough.
func (t *Transition) Decide(decision AdminDecision) (refusal *store.Cause) {
	switch {
	case !decision.Allow:
		t.Settle(byPerson(store.Denied, "reason.refused", decision.By, decision.Note, store.Receipt{}))
	case t.kind().Report && grants.IsOnlyStop(grants.Typing(decision.Note)):
		outcome := Stopped(decision.By)
		outcome.Note = decision.Note
		t.audit(store.Entry{Event: store.EventStopped, Actor: decision.By})
		t.Settle(outcome)
		t.StopSession = &outcome
	case t.kind().FreeText:
		answer, valid := AnswerOf(t.Request.Options, t.Request.Multiple, decision.Chosen, decision.Note)
		if !valid {
			return &store.Cause{Code: NeedsAnswer}
		} else if t.Request.TakesOnlyAChoice() && !slices.Contains(t.Request.Options, answer) {
			return &store.Cause{Code: "refusal.needs_choice"}
		}
		t.Settle(byPerson(store.Answered, "reason.answered", decision.By, answer, store.Receipt{}))
	case t.Request.Quorum > 1:
		return &store.Cause{Code: NeedsQuorum, Total: t.Request.Quorum}
	default:
		outcome := byPerson(store.Approved, "reason.approved", decision.By, decision.Note, store.Receipt{})
		t.approve(outcome, decision.Always, []store.Grantor{{KeyHash: decision.KeyHash}})
	}
	return nil
}

// AnswerOf is what the agent gets for an admin's answer: the labels of the chosen options, and all that was typed.
func AnswerOf(options []string, multiple bool, chosen []int, note string) (answer string, valid bool) {
	var labels []string
	for i, label := range options {
		if slices.Contains(chosen, i) {
			labels = append(labels, label)
		}
	}
	answer = strings.TrimSpace(strings.Join(labels, ", ") + "\n\n" + note)
	if len(chosen) == 0 && !strings.Contains(note, "\n") { // a form adds no signature, so later lines are never passed over
		answer, _ = grants.ReadChoice(grants.Typing(note), options, multiple)
	}
	return answer, answer != "" && len(labels) == len(chosen) && (multiple || len(chosen) < 2)
}

// The codes of the refusals of Decide.
const (
	NeedsAnswer = "refusal.needs_answer"
	NeedsQuorum = "refusal.needs_quorum"
)
