package wire

// Code names an error for programs.
type Code string

// The codes, each with the HTTP status that carries it.
const (
	CodeInvalidRequest   Code = "invalid_request"    // 400
	CodeUnauthorized     Code = "unauthorized"       // 401
	CodeForbidden        Code = "forbidden"          // 403
	CodeOverQuota        Code = "over_quota"         // 403
	CodeNotFound         Code = "not_found"          // 404
	CodeMethodNotAllowed Code = "method_not_allowed" // 405
	CodeAlreadyDecided   Code = "already_decided"    // 409
	CodeDuplicateRelay   Code = "duplicate_relay"    // 409
	CodePermanentFailure Code = "permanent_failure"  // 409
	CodeFactsWanted      Code = "facts_wanted"       // 409
	CodeTooLarge         Code = "too_large"          // 413
	CodeTooManyPending   Code = "too_many_pending"   // 429
	CodeTooManyRequests  Code = "too_many_requests"  // 429
	CodeUnavailable      Code = "unavailable"        // 503
)

// Error is the body of every response that is not a success.
type Error struct {
	Code       Code   `json:"code"`
	Message    string `json:"error"`
	Detail     string `json:"detail"`
	Suggestion string `json:"suggestion"`
	// Approval is the decision that stands, with CodeAlreadyDecided.
	Approval *Approval `json:"approval,omitempty"`
	// Since is the commit from which a report starts, with CodeFactsWanted.
	Since string `json:"since,omitempty"`
}

func (e *Error) Error() string {
	if e.Detail == "" {
		return e.Message
	}
	return e.Message + ": " + e.Detail
}
